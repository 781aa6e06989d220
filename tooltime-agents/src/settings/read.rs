//! Reading a small file whole. One that is missing is no error.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{FileError, FileFault, Warn};

/// A larger settings file is refused.
pub const MAX_BYTES: u64 = 4 << 20;

/// The file's exact text, with its byte-order mark if it has one.
pub fn text(path: &Path) -> Result<Option<String>, FileError> {
    text_up_to(MAX_BYTES, path)
}

/// The same, with another limit.
pub fn text_up_to(max_bytes: u64, path: &Path) -> Result<Option<String>, FileError> {
    let metadata = match fs::metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        other => other.map_err(failed_on(path))?,
    };
    // A pipe or a device might never end.
    if !metadata.is_file() {
        return Err(FileFault::NotAFile.at(path));
    }
    if metadata.len() > max_bytes {
        return Err(FileFault::TooLarge { max_bytes }.at(path));
    }
    let bytes = fs::read(path).map_err(failed_on(path))?;
    String::from_utf8(bytes)
        .map(Some)
        .map_err(|_| FileFault::NotUtf8.at(path))
}

/// The byte-order mark or nothing, and the rest.
pub fn split_mark(text: &str) -> (&str, &str) {
    let body = text.strip_prefix('\u{feff}').unwrap_or(text);
    (&text[..text.len() - body.len()], body)
}

/// Strict JSON, as the hosts read it. A missing or blank file is null.
pub fn json(path: &Path) -> Result<Value, FileError> {
    let text = text(path)?.unwrap_or_default();
    parse_json(split_mark(&text).1).map_err(|fault| fault.at(path))
}

/// The same, of a text with no byte-order mark.
pub fn parse_json(body: &str) -> Result<Value, FileFault> {
    if body.trim_ascii().is_empty() {
        Ok(Value::Null)
    } else {
        Ok(serde_json::from_str(body)?)
    }
}

/// TOML as the same kind of value, so that both are looked into in one way.
pub fn toml(path: &Path) -> Result<Value, FileError> {
    let text = text(path)?.unwrap_or_default();
    parse_toml(&text).map_err(|fault| fault.at(path))
}

/// The same, of a text.
pub fn parse_toml(text: &str) -> Result<Value, FileFault> {
    toml::from_str(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = text
            .bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count()
            + 1;
        FileFault::NotToml { line }
    })
}

/// What was read, or after a warning the same as for a missing file.
pub fn or_warn<T: Default, E>(result: Result<T, E>, warn: &mut dyn FnMut(E)) -> T {
    result.unwrap_or_else(|error| {
        warn(error);
        T::default()
    })
}

/// The same, for settings that must know whether they are whole.
pub(crate) fn or_note(
    result: Result<Value, FileError>,
    has_unread_files: &mut bool,
    warn: Warn<'_>,
) -> Value {
    *has_unread_files |= result.is_err();
    or_warn(result, warn)
}

/// The items of a list, or none if the value is anything else.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The path with every link followed, also where its last parts do not exist yet.
pub fn resolve(path: &Path) -> Result<PathBuf, FileError> {
    let path = std::path::absolute(path).map_err(failed_on(path))?;
    let existing = path
        .ancestors()
        .find(|part| part.symlink_metadata().is_ok())
        .unwrap_or(&path);
    let mut real = match fs::canonicalize(existing) {
        Err(_) if existing.is_symlink() => return Err(FileFault::DanglingLink.at(existing)),
        other => other.map_err(failed_on(existing))?,
    };
    real.extend(path.components().skip(existing.components().count()));
    Ok(real)
}

/// The text without a byte-order mark. It is empty for a file that is missing or cannot be read.
pub fn text_or_nothing(path: &Path) -> String {
    let text = text(path).ok().flatten().unwrap_or_default();
    split_mark(&text).1.into()
}

fn failed_on(path: &Path) -> impl FnOnce(std::io::Error) -> FileError {
    |error| FileFault::Io(error).at(path)
}
