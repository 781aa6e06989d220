//! Why a file gave less than it holds.

use std::io;
use std::path::{Path, PathBuf};

use tooltime_core::format::choices;

use crate::lines::records::MAX_LINE_BYTES;

/// A file that could not be read, or not all of it. It shows the path and the cause, and never content.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct ReadError {
    path: PathBuf,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(
        "not a transcript of {}, which have one JSON object a line",
        choices(crate::names())
    )]
    Unrecognised,
    #[error("its messages have no timestamps, so nothing in it can be timed")]
    NoTimestamps,
    #[error("line {0} is longer than {limit} MiB, and was skipped", limit = MAX_LINE_BYTES >> 20)]
    LongLine(u64),
}

impl ReadError {
    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn new(path: &Path, cause: impl Into<Cause>) -> Self {
        Self {
            path: path.into(),
            cause: cause.into(),
        }
    }
}
