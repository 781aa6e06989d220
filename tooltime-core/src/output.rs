//! What little is read from a call's result.

use crate::{Ending, ResultKind};

const MAX_EXAMINED: usize = 4096;

/// How hosts say that there is nothing to show.
const EMPTY: &[&str] = &[
    "",
    "[]",
    "{}",
    "null",
    "(no output)",
    "(no content)",
    "(empty directory)",
    "(bash completed with no output)",
    "no matches",
    "no matches found",
    "no files found",
    "no files found matching pattern",
    "no results",
    "no results found",
];

pub(crate) fn result_kind(ending: Ending, output: Option<&str>) -> ResultKind {
    match output {
        _ if ending != Ending::Succeeded => ResultKind::Error,
        None => ResultKind::Unknown,
        Some(text) if text.len() > MAX_EXAMINED => ResultKind::Nonempty,
        Some(text) => {
            let text = text.trim();
            let text = text
                .strip_suffix('.')
                .filter(|rest| !rest.is_empty())
                .unwrap_or(text);
            let empty = EMPTY.iter().any(|phrase| phrase.eq_ignore_ascii_case(text));
            if empty {
                ResultKind::Empty
            } else {
                ResultKind::Nonempty
            }
        }
    }
}

/// Tells a timeout or an abort from a plain failure by the last line, since the others are the command's own.
pub(crate) fn refine(ending: Ending, output: Option<&str>) -> Ending {
    let (Ending::Failed, Some(text)) = (ending, output) else {
        return ending;
    };
    let tail = text.as_bytes()[text.len().saturating_sub(MAX_EXAMINED)..].trim_ascii_end();
    match tail
        .rsplit(|&byte| byte == b'\n')
        .next()
        .unwrap_or_default()
    {
        line if line.starts_with(b"Command timed out after ") => Ending::TimedOut,
        b"Command aborted" | b"Operation aborted" => Ending::Aborted,
        _ => Ending::Failed,
    }
}
