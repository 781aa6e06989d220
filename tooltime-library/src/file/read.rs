//! Reading a small file whole. One that is missing is no error.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use serde_json::Value;

use crate::file::{At, Error, Problem};

pub(crate) const MAX_BYTES: u64 = 4 << 20;

/// The file's exact text, with its byte-order mark if it has one.
pub(crate) fn text(path: &Path) -> Result<Option<String>, Error> {
    text_up_to(MAX_BYTES, path)
}

pub(crate) fn text_up_to(max_bytes: u64, path: &Path) -> Result<Option<String>, Error> {
    let metadata = match fs::metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        other => other.at(path)?,
    };
    // A pipe or a device might never end.
    if !metadata.is_file() {
        return Err(Problem::NotAFile.at(path));
    }
    if metadata.len() > max_bytes {
        return Err(Problem::TooLarge { max_bytes }.at(path));
    }
    let bytes = fs::read(path).at(path)?;
    String::from_utf8(bytes)
        .map(Some)
        .map_err(|_| Problem::NotUtf8.at(path))
}

/// The byte-order mark or nothing, and the rest.
pub(crate) fn split_mark(text: &str) -> (&str, &str) {
    let body = text.strip_prefix('\u{feff}').unwrap_or(text);
    (&text[..text.len() - body.len()], body)
}

/// Strict JSON, as the hosts read it. A missing or blank file is null.
pub(crate) fn json(path: &Path) -> Result<Value, Error> {
    let text = text(path)?.unwrap_or_default();
    parse_json(split_mark(&text).1).at(path)
}

pub(crate) fn parse_json(body: &str) -> Result<Value, Problem> {
    if body.trim_ascii().is_empty() {
        Ok(Value::Null)
    } else {
        Ok(serde_json::from_str(body)?)
    }
}

/// TOML as the same kind of value, so that both are looked into in one way.
pub(crate) fn toml(path: &Path) -> Result<Value, Error> {
    let text = text(path)?.unwrap_or_default();
    toml::from_str(&text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = text
            .bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count()
            + 1;
        Problem::NotToml { line }.at(path)
    })
}

/// What was read, or after a warning the same as for a missing file.
pub(crate) fn or_warn<T: Default>(result: Result<T, Error>, warn: &mut dyn FnMut(Error)) -> T {
    result.unwrap_or_else(|error| {
        warn(error);
        T::default()
    })
}

/// The items of a list, or none if the value is anything else.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
