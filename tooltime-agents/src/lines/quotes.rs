//! Finds where a JSON string ends, many bytes at a time.
//!
//! Code and JSON inside a string are full of escaped quotes. `memchr` would start afresh at each of them.

use wide::u8x16;

/// Where the string that begins at `start` ends, after its closing quote.
#[inline(always)]
pub(super) fn string_end(text: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    // Most strings are keys, names and ids, which end before a call to `memchr` would have paid for itself.
    if let Some(head) = text[at..].first_chunk::<48>() {
        for part in head.as_chunks().0 {
            let quotes = places(part, b'"');
            if quotes != 0 {
                at += quotes.trailing_zeros() as usize;
                if text[at - 1] != b'\\' {
                    return Some(at + 1);
                }
                break;
            }
            at += part.len();
        }
    }
    long_string_end(text, at)
}

#[inline(never)]
fn long_string_end(text: &[u8], from: usize) -> Option<usize> {
    let quote = from + memchr::memchr(b'"', &text[from..])?;
    if is_escaped(text, quote) {
        end_after_escaped_quote(text, quote + 1)
    } else {
        Some(quote + 1)
    }
}

/// It has no branch that depends on the text, until it meets a quote that may be the last.
fn end_after_escaped_quote(text: &[u8], mut at: usize) -> Option<usize> {
    let mut earlier_backslashes = 0;
    for block in text[at..].as_chunks().0 {
        let backslashes = places_in_block(block, b'\\');
        let one_before = backslashes << 1 | earlier_backslashes >> 63;
        let two_before = backslashes << 2 | earlier_backslashes >> 62;
        // A quote after exactly one backslash is escaped. After more, they must be counted.
        let mut quotes = places_in_block(block, b'"') & (!one_before | two_before);
        while quotes != 0 {
            let quote = at + quotes.trailing_zeros() as usize;
            if !is_escaped(text, quote) {
                return Some(quote + 1);
            }
            // Clears the lowest bit.
            quotes &= quotes - 1;
        }
        earlier_backslashes = backslashes;
        at += block.len();
    }
    let quotes = memchr::memchr_iter(b'"', &text[at..]);
    let quote = quotes
        .map(|offset| at + offset)
        .find(|&at| !is_escaped(text, at))?;
    Some(quote + 1)
}

/// One bit for each byte, from the lowest up, which is set if the byte is the wanted one.
#[inline(always)]
fn places(bytes: &[u8; 16], wanted: u8) -> u16 {
    u8x16::new(*bytes).cmp_eq(u8x16::splat(wanted)).move_mask() as u16
}

#[inline(always)]
fn places_in_block(block: &[u8; 64], wanted: u8) -> u64 {
    let mut bits = 0;
    for (number, part) in block.as_chunks().0.iter().enumerate() {
        bits |= u64::from(places(part, wanted)) << (16 * number);
    }
    bits
}

/// Whether an odd number of backslashes comes before this byte.
#[inline]
pub(super) fn is_escaped(text: &[u8], at: usize) -> bool {
    let before = text[..at].iter().rev();
    before.take_while(|&&byte| byte == b'\\').count() % 2 == 1
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::string_end;

    proptest! {
        #![proptest_config(testkit::seeded(2_000))]

        #[test]
        fn a_string_ends_where_it_was_written_to(text in r#"a{0,70}["\\a]{0,150}"#, rest in r#"["\\a]{0,80}"#) {
            let written = serde_json::to_string(&text).unwrap();
            let whole = format!("{written}{rest}");
            prop_assert_eq!(string_end(whole.as_bytes(), 0), Some(written.len()));
            prop_assert_eq!(string_end(&written.as_bytes()[..written.len() - 1], 0), None);
        }
    }
}
