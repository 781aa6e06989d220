//! A Task Trace as a line of JSON, in the store and in exports.
//!
//! A line repeats some facts, under the keys that earlier releases read: `split`, `turns`, `waits` and a call's
//! `inferred`. They are derived in `write`, and matter in `read` only for what a line has no newer record of.

mod call;
mod invariants;
mod read;
mod upgrade;
mod write;

pub(crate) use self::call::StoredCall;
pub(crate) use self::read::StoredTrace;
pub(crate) use self::write::write_timing;
use crate::TaskTrace;

const SCHEMA_VERSION: u8 = 1;
/// Stands for a mode or an outcome that is not known.
pub const UNKNOWN: &str = "unknown";

/// Why a line is not a Task Trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// It is not JSON, as when a write was cut short.
    #[error("torn or not JSON")]
    Torn,
    /// It is JSON, with another `schemaVersion` or without the fields of a Task Trace.
    #[error("not a Task Trace of schema version 1")]
    Unrecognised,
}

impl TaskTrace {
    /// Decodes one line of the store. Unknown optional terms, findings and rules are dropped.
    pub fn from_json(line: &[u8]) -> Result<Self, DecodeError> {
        decode(line)
    }
}

pub(crate) fn decode<T: serde::de::DeserializeOwned>(line: &[u8]) -> Result<T, DecodeError> {
    let text = str::from_utf8(line).map_err(|_| DecodeError::Torn)?;
    serde_json::from_str(text).map_err(|error| {
        if error.is_data() {
            DecodeError::Unrecognised
        } else {
            DecodeError::Torn
        }
    })
}
