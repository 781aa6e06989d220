//! Files that are one JSON document, such as a whole session with its list of `messages`.

use std::io;
use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::records::{MAX_LINE_BYTES, decode};
use super::text::head_of;

/// Room for the first keys, however far they are indented.
const OPENING_BYTES: u64 = 512;

/// How a file begins, without its white space.
pub(crate) fn opening(path: &Path) -> io::Result<String> {
    let head = head_of(path, OPENING_BYTES)?;
    Ok(decode(&head).split_ascii_whitespace().collect())
}

/// All of its text. It has the limit of one line.
pub(crate) fn text(path: &Path) -> io::Result<String> {
    let too_large = || io::Error::other(format!("it is larger than {} MiB", MAX_LINE_BYTES >> 20));
    if path.metadata()?.len() > MAX_LINE_BYTES as u64 {
        return Err(too_large());
    }
    // A compressed one shows its size only now.
    let bytes = head_of(path, MAX_LINE_BYTES as u64 + 1)?;
    if bytes.len() > MAX_LINE_BYTES {
        return Err(too_large());
    }
    Ok(String::from_utf8(bytes).unwrap_or_else(|error| decode(error.as_bytes()).into()))
}

/// The JSON text of each message. Each is indexed by itself, so the limit on a record's values cuts none off.
pub(crate) fn messages(text: &str) -> io::Result<Vec<&str>> {
    #[derive(Deserialize)]
    struct Session<'a> {
        #[serde(borrow)]
        messages: Vec<&'a RawValue>,
    }
    // The parser's own message may quote the file.
    let session: Session<'_> = serde_json::from_str(text).map_err(|error| {
        io::Error::other(format!(
            "it is cut short or damaged at line {}",
            error.line()
        ))
    })?;
    Ok(session.messages.into_iter().map(RawValue::get).collect())
}
