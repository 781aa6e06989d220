//! Decodes one JSON string.
//!
//! `serde_json` refuses the lone surrogates that JavaScript writes when it cuts text, and copies each string twice.

use std::borrow::Cow;

/// The text of a JSON string literal, or `None` of anything else. A lone surrogate becomes U+FFFD.
///
/// ```
/// assert_eq!(tooltime_core::json_text(r#""cut \ud83d""#).unwrap(), "cut \u{fffd}");
/// assert_eq!(tooltime_core::json_text("12"), None);
/// ```
pub fn json_text(literal: &str) -> Option<Cow<'_, str>> {
    let inner = literal.strip_prefix('"')?.strip_suffix('"')?;
    let Some(first_escape) = memchr::memchr(b'\\', inner.as_bytes()) else {
        return Some(inner.into());
    };
    // Escapes come too close together for the vector search to pay.
    let backslash = memchr::arch::all::memchr::One::new(b'\\');
    let mut text = String::with_capacity(inner.len());
    let (mut plain, mut rest) = inner.split_at(first_escape);
    while !rest.is_empty() {
        text.push_str(plain);
        let (letter, length) = escaped(rest)?;
        text.push(letter);
        rest = &rest[length..];
        let next = backslash.find(rest.as_bytes());
        (plain, rest) = rest.split_at(next.unwrap_or(rest.len()));
    }
    text.push_str(plain);
    Some(text.into())
}

/// What the escape at the start of the text stands for, and its length.
fn escaped(text: &str) -> Option<(char, usize)> {
    let letter = match *text.as_bytes().get(1)? {
        b'n' => '\n',
        b't' => '\t',
        b'r' => '\r',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        same @ (b'"' | b'\\' | b'/') => same.into(),
        _ => {
            let first = code_unit(text)?;
            let units = [first].into_iter().chain(code_unit(&text[UNIT_BYTES..]));
            let letter = char::decode_utf16(units)
                .next()?
                .unwrap_or(char::REPLACEMENT_CHARACTER);
            return Some((letter, letter.len_utf16() * UNIT_BYTES));
        }
    };
    Some((letter, 2))
}

const UNIT_BYTES: usize = r"\u0000".len();

fn code_unit(text: &str) -> Option<u16> {
    let digits = text.get(..UNIT_BYTES)?.strip_prefix(r"\u")?;
    const_hex::decode_to_array(digits)
        .ok()
        .map(u16::from_be_bytes)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::json_text;

    proptest! {
        #![proptest_config(testkit::seeded(2_000))]

        #[test]
        fn agrees_with_serde_json(inner in r#"(a|é|\\["\\/bfnrtx]|\\u(00e9|001B|d83d\\ude00|0x12|12)){0,6}"#) {
            let literal = format!("\"{inner}\"");
            prop_assert_eq!(json_text(&literal).map(String::from), serde_json::from_str(&literal).ok());
        }
    }

    #[test]
    fn a_lone_surrogate_costs_nothing_that_follows() {
        assert_eq!(
            json_text(r#""\ud83d\u0041\ude00b""#).unwrap(),
            "\u{fffd}A\u{fffd}b"
        );
    }
}
