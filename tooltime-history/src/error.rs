//! Why a file gave less than it holds.

use std::io;
use std::path::{Path, PathBuf};

use crate::records::MAX_LINE_BYTES;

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
    #[error("not a transcript of Pi, Claude Code or Codex, which have one JSON object a line")]
    Unrecognised,
    #[error("its messages have no timestamps, so nothing in it can be timed")]
    NoTimestamps,
    #[error("line {0} is longer than {limit} MiB, and was skipped", limit = MAX_LINE_BYTES >> 20)]
    LongLine(u64),
}

impl ReadError {
    pub(crate) fn new(path: &Path, cause: impl Into<Cause>) -> Self {
        Self {
            path: path.into(),
            cause: cause.into(),
        }
    }
}
