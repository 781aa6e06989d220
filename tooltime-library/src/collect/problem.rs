//! What went wrong on the way.

use std::fmt::{self, Display};
use std::path::Path;

/// Something that could not be read. It shows a path and a cause, and never a file's content.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    message: String,
    is_error: bool,
}

impl Problem {
    pub(crate) fn error(message: impl Display) -> Self {
        Self {
            message: message.to_string(),
            is_error: true,
        }
    }

    pub(crate) fn note(message: impl Display) -> Self {
        Self {
            message: message.to_string(),
            is_error: false,
        }
    }

    pub(crate) fn error_in(path: &Path, cause: impl Display) -> Self {
        Self::error(format_args!("{}: {cause}", path.display()))
    }

    pub(crate) fn note_on(path: &Path, cause: impl Display) -> Self {
        Self::note(format_args!("{}: {cause}", path.display()))
    }

    /// Whether the run should count as failed. The rest is only worth saying.
    pub fn is_error(&self) -> bool {
        self.is_error
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
