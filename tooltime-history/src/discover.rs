//! Finding transcripts, without reading them through.

mod environment;
mod skim;
mod text;

use std::fmt;
use std::path::{Path, PathBuf};

use tooltime_core::Agent;

pub use self::environment::Environment;
pub use self::skim::{Period, Skim};
pub(crate) use self::text::open_regular;
pub use self::text::open_text;
use crate::ReadError;
use crate::hosts::registry;

/// Where a transcript comes from.
#[derive(Clone, PartialEq, Eq)]
pub struct Source {
    /// The host that wrote it.
    pub host: Agent,
    /// The directory in which the session began, if the transcript says.
    pub project: Option<String>,
    /// What else its head says.
    pub clues: Clues,
}

/// What names a session, and tells its project after its directory is gone.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Clues {
    /// The host's id for the session.
    pub session: Option<String>,
    /// The checkout that the session's worktree was made from.
    pub checkout: Option<String>,
    /// The URL of the repository's `origin`, which may hold a password.
    pub remote: Option<String>,
    /// Whether the directory lay in a repository.
    pub in_repository: bool,
    /// Whether the host names the transcript's folder after the project's path, with dashes for slashes.
    pub is_filed_by_path: bool,
}

// Paths are content, so they stay out of logs and panic messages.
impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source")
            .field("host", &self.host)
            .finish_non_exhaustive()
    }
}

/// Tells from the head of a file which host wrote it, or gives `None` if it is no transcript.
///
/// # Errors
///
/// If the file cannot be read.
pub fn recognise(path: &Path) -> Result<Option<Source>, ReadError> {
    registry::recognise(path).map_err(|error| ReadError::new(path, error))
}

/// A folder that a host keeps transcripts below.
pub struct Folder {
    /// The host.
    pub host: Agent,
    /// What people call the host.
    pub name: &'static str,
    /// Where it is.
    pub path: PathBuf,
    /// How many levels down to look.
    pub max_depth: usize,
    pub(crate) endings: &'static [&'static str],
}

impl Folder {
    /// Whether the host gives its transcripts such names.
    pub fn may_hold(&self, file: &Path) -> bool {
        let name = file.as_os_str().as_encoded_bytes();
        self.endings
            .iter()
            .any(|ending| name.ends_with(ending.as_bytes()))
    }
}

/// The folders of every host, whether or not they exist.
pub fn folders(environment: &Environment) -> Vec<Folder> {
    registry::folders(environment)
}

/// The folders that the hosts' settings name for sessions in this working directory.
pub fn folders_for(environment: &Environment, directory: &Path) -> Vec<Folder> {
    registry::folders_for(environment, directory)
}
