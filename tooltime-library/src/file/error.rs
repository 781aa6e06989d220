//! Why a file was not read or not changed. No message quotes a file, since settings can hold secrets.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use tooltime_agents::settings::{FileError, FileFault, NoPlace};

/// A file, and what is wrong with it.
#[derive(thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct Error {
    path: PathBuf,
    problem: Problem,
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Error")
            .field("problem", &self.problem)
            .finish_non_exhaustive()
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Problem {
    #[error(transparent)]
    Unread(FileFault),
    #[error("it cannot be read as JSON: {0}")]
    NotJsonc(#[from] jsonc_parser::errors::ParseError),
    #[error(r#"it must hold a JSON object, such as {{"mode": "coach"}}"#)]
    NotAConfig,

    #[error("it is not a record that this release of Tooltime can read")]
    NotALedger,
    #[error("{place} is not {expected}")]
    WrongType {
        place: String,
        expected: &'static str,
    },
    #[error("it has the key \"{0}\" twice, so it is unclear which one counts. Merge the two")]
    DuplicateKey(String),
    #[error("it must have one `{begin}` line and then one `{end}` line, or neither")]
    BrokenBlock {
        begin: &'static str,
        end: &'static str,
    },
    #[error(
        "it ends inside a code fence, where a new line would be only an example. Close the fence"
    )]
    OpenFence,
    #[error(
        "it starts with a byte-order mark, so {0} cannot read it. Save it as UTF-8 without one"
    )]
    MarkStops(&'static str),
    #[error("it is read-only. Make it writable, or make the edit where the file comes from")]
    ReadOnly,
    #[error(
        "it has a second name (a hard link), which would keep the old text. Make the edit by hand"
    )]
    HardLinked,

    #[error("it leads to another kind of file, so it was left alone")]
    LinkToOtherKind,
    #[error(
        "this link may have come with the repository, so it was not followed. Make the edit by hand"
    )]
    LinkFromRepository,
    #[error(
        "this link leaves the project, and with no repository its origin is unknown. Make the edit by hand"
    )]
    LinkOutOfProject,
    #[error(
        "it is or leads to settings for more than you and this one project, so it was left alone"
    )]
    NotPersonal,
    #[error("Git tracks it, so the next commit would give your rule to everyone")]
    Tracked,
    #[error("the rule {0}")]
    Objected(String),
    #[error("{0}")]
    NoPlace(#[from] NoPlace),
    #[error(
        "it is or holds your home directory, so a rule there would reach more than one project"
    )]
    HoldsHome,
    #[error("it has changed since the diff was made, and was left alone. Run the command again")]
    Changed,
    #[error("its name is not UTF-8, so it cannot stand in a settings file")]
    NameNotUtf8,
    #[error("Tooltime cannot make this change here. {0}")]
    ByHand(String),
    #[error(
        "\"{0}\" has a value of a kind that Tooltime keeps no copy of, so it could not undo a change. Make the edit by hand"
    )]
    NotKept(String),
    #[error("its layout allows no edit that leaves all else as it is. Make the edit by hand")]
    NoSafeEdit,
    #[error("this change has nothing that Tooltime can write")]
    NothingToWrite,
}

impl Problem {
    pub(crate) fn at(self, path: &Path) -> Error {
        Error {
            path: path.into(),
            problem: self,
        }
    }
}

impl From<FileFault> for Problem {
    fn from(fault: FileFault) -> Self {
        Self::Unread(fault)
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        Self::Unread(error.into())
    }
}

impl From<serde_json::Error> for Problem {
    fn from(error: serde_json::Error) -> Self {
        Self::Unread(error.into())
    }
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        Problem::Unread(error.fault).at(&error.path)
    }
}

/// Names the file that a result is about.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T, Error>;
}

impl<T, P: Into<Problem>> At<T> for Result<T, P> {
    fn at(self, path: &Path) -> Result<T, Error> {
        self.map_err(|problem| problem.into().at(path))
    }
}
