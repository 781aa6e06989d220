//! Why a small file could not be read. No message quotes a file, since settings can hold secrets.

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// A file, and why it could not be read.
#[derive(thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct FileError {
    /// The file.
    pub path: PathBuf,
    /// The cause.
    pub fault: FileFault,
}

impl fmt::Debug for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FileError")
            .field("fault", &self.fault)
            .finish_non_exhaustive()
    }
}

/// Why a small file could not be read.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each has its message")]
pub enum FileFault {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("it is not a plain file")]
    NotAFile,
    #[error("it is or would be larger than {} MiB", max_bytes >> 20)]
    TooLarge { max_bytes: u64 },
    #[error("it is not UTF-8 text. Save it as UTF-8")]
    NotUtf8,
    /// The parser names what it expected and where, and never what it found.
    #[error("it is not strict JSON, which has no comments: {0}")]
    NotJson(String),
    #[error("it is not valid TOML at line {line}")]
    NotToml { line: usize },
    #[error("it is a link that leads nowhere")]
    DanglingLink,
}

impl FileFault {
    /// Names the file that it is about.
    pub fn at(self, path: &Path) -> FileError {
        FileError {
            path: path.into(),
            fault: self,
        }
    }
}

impl From<serde_json::Error> for FileFault {
    fn from(error: serde_json::Error) -> Self {
        Self::NotJson(error.to_string())
    }
}
