//! What the filters after a pipe keep of a command's output.

use crate::Excerpt;
use crate::shell::Word;

const DEFAULT_LINES: u32 = 10;

/// The lines that a plain `head` or `tail` keeps. Any other filter gives `None`.
pub(super) fn excerpt(words: &[Word<'_>]) -> Option<Excerpt> {
    let (program, arguments) = words.split_first()?;
    let lines = match arguments {
        [] => DEFAULT_LINES,
        [flag] => count(
            flag.text
                .strip_prefix("-n")
                .or(flag.text.strip_prefix('-'))?,
        )?,
        [flag, value] if flag.text == "-n" => count(&value.text)?,
        _ => return None,
    };
    match &*program.text {
        "head" => Some(Excerpt::Head(lines)),
        "tail" => Some(Excerpt::Tail(lines)),
        _ => None,
    }
}

/// A count with a sign, as in `tail -n +5`, is measured from the other end.
fn count(text: &str) -> Option<u32> {
    if text.starts_with('+') {
        None
    } else {
        text.parse().ok()
    }
}
