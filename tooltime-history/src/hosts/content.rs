//! A message's content, which every host writes as a string or as a list of blocks.

use std::borrow::Cow;

use crate::json::Json;

/// Room for the 4,096 characters that Source Intent examines, with their escapes.
const PROMPT_BYTES: usize = 8 << 10;
/// Room for any phrase that means "nothing", and for a status line.
pub(super) const STATUS_BYTES: usize = 256;
/// Stands for a result that is plainly not empty, so that it need not be decoded.
pub(super) const SOMETHING: &str = "…";

/// The strings in it.
pub(super) fn texts(content: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    let blocks = content.items().map(|block| block.get("text"));
    [content].into_iter().chain(blocks).filter(|text| text.raw().starts_with(b"\""))
}

pub(super) fn prompt(content: Json<'_>) -> Cow<'_, str> {
    texts(content).next().and_then(|text| text.head(PROMPT_BYTES)).unwrap_or_default()
}

/// As much of a result as the recorder needs: all of a short one, and the end of a failure.
pub(super) fn output(content: Json<'_>, failed: bool) -> Cow<'_, str> {
    let last = texts(content).last();
    match last {
        Some(text) if failed => text.tail(STATUS_BYTES).unwrap_or_default(),
        Some(text) if text.raw().len() <= STATUS_BYTES && content.items().nth(1).is_none() => {
            text.text().unwrap_or_default()
        }
        None if content.items().next().is_none() => "".into(),
        _ => SOMETHING.into(),
    }
}
