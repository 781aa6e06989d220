//! One shell word, with its quotes removed.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use super::Dialect;

#[derive(Debug)]
pub(crate) struct Word<'a> {
    pub text: Cow<'a, str>,
    /// Whether it holds a variable or a substitution, which `text` shows unexpanded.
    pub dynamic: bool,
    /// Whether it begins with a quote, which in PowerShell makes it a string and no command.
    pub is_string: bool,
}

// How a word was quoted makes no difference to what runs.
impl Hash for Word<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(self.text.as_bytes());
        // No text holds either byte, so it also marks the word's end.
        state.write_u8(if self.dynamic { 0xfe } else { 0xff });
    }
}

/// A word that is still being read.
#[derive(Clone, Copy, Default)]
pub(super) struct OpenWord {
    pub start: usize,
    pub quoted: bool,
    pub dynamic: bool,
    pub substituted: bool,
}

impl OpenWord {
    pub(super) fn close(self, raw: &str, dialect: Dialect) -> Word<'_> {
        // Unquoting around a substitution would read nested text once for every level.
        let text = if self.quoted && !self.substituted {
            unquote(raw, dialect.escape())
        } else {
            raw.into()
        };
        Word {
            text,
            dynamic: self.dynamic,
            is_string: raw.starts_with(['"', '\'']),
        }
    }
}

fn unquote(raw: &str, escape: u8) -> Cow<'_, str> {
    if let [open @ (b'\'' | b'"'), inner @ .., close] = raw.as_bytes()
        && open == close
        && memchr::memchr2(*open, if *open == b'"' { escape } else { *open }, inner).is_none()
    {
        return raw[1..raw.len() - 1].into();
    }
    let escape = char::from(escape);
    let (mut text, mut quote, mut chars) = (String::with_capacity(raw.len()), None, raw.chars());
    while let Some(c) = chars.next() {
        match (quote, c) {
            (None, '\'' | '"') => quote = Some(c),
            (Some(open), _) if c == open => quote = None,
            (None | Some('"'), _) if c == escape => match chars.next() {
                None | Some('\n') => {}
                Some(next) if quote.is_none() || next == escape || "\"$`".contains(next) => {
                    text.push(next)
                }
                Some(next) => text.extend([c, next]),
            },
            _ => text.push(c),
        }
    }
    text.into()
}
