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
    "no files matched the pattern",
    "no results",
    "no results found",
];

/// How tools say that an edit's text is not in the file, or not once, or that the file is unread or has changed.
const MISSES: &[&str] = &[
    "could not find",
    "failed to find",
    "not found",
    "occurrences of",
    "matches of",
    "must match",
    "mismatch",
    "not been read",
    "since read",
    "verification failed",
];
/// The code with which every MCP client gives up on a request.
const MCP_TIMEOUT: &[u8] = b"MCP error -32001";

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
    match tail(text)
        .rsplit(|&byte| byte == b'\n')
        .next()
        .unwrap_or_default()
    {
        line if line.starts_with(b"Command timed out after ") => Ending::TimedOut,
        line if memchr::memmem::find(line, MCP_TIMEOUT).is_some() => Ending::TimedOut,
        b"Command aborted" | b"Operation aborted" => Ending::Aborted,
        _ => Ending::Failed,
    }
}

/// Tells an edit that did not fit its file from one that a guard or the disk turned down.
pub(crate) fn tells_of_a_miss(output: Option<&str>) -> bool {
    let text = tail(output.unwrap_or_default()).to_ascii_lowercase();
    let says = |words: &&str| memchr::memmem::find(&text, words.as_bytes()).is_some();
    // A complaint whose start is cut off is a long one, and those quote the text that was not found.
    let is_cut_off = says(&"</tool_use_error>") && !says(&"<tool_use_error>");
    is_cut_off || MISSES.iter().any(says)
}

fn tail(text: &str) -> &[u8] {
    text.as_bytes()[text.len().saturating_sub(MAX_EXAMINED)..].trim_ascii_end()
}
