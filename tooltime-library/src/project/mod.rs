//! Which project a directory belongs to.

mod git;
mod map;
mod moved;
mod spelling;
mod worktree;

use std::fmt;
use std::path::{Path, PathBuf};

use tooltime_core::Id;
use tooltime_store::project_key;

pub(crate) use self::map::ProjectMap;
use crate::Environment;

/// A repository with its worktrees and subdirectories, or else a directory that an agent worked in.
#[derive(Clone, PartialEq, Eq)]
pub struct Project {
    key: Id,
    root: PathBuf,
}

impl Project {
    /// The project of the working directory. It costs a few looks at the disk, and reads no history.
    pub fn here(environment: &Environment) -> Self {
        Self::of_directory(environment.directory(), environment.home())
    }

    pub(crate) fn of_directory(directory: &Path, user_home: &Path) -> Self {
        Self::on_disk(directory, &real(user_home))
    }

    /// The project of a directory that exists.
    fn on_disk(directory: &Path, home: &Path) -> Self {
        let directory = real(directory);
        Self::at(git::repository_of(&directory, home).unwrap_or(directory))
    }

    fn at(root: PathBuf) -> Self {
        Self {
            key: project_key(&root),
            root,
        }
    }

    /// Names it in stores and exports, without its path.
    pub fn key(&self) -> &Id {
        &self.key
    }

    /// The main checkout of the repository. It may be gone, or on another machine.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The last part of its path.
    pub fn name(&self) -> String {
        spelling::parts(&self.root.to_string_lossy())
            .next_back()
            .unwrap_or("/")
            .into()
    }
}

/// A host may have reached the same directory through a link.
pub(crate) fn real(directory: &Path) -> PathBuf {
    dunce::canonicalize(directory).unwrap_or_else(|_| directory.into())
}

// Paths are content, so they stay out of logs and panic messages.
impl fmt::Debug for Project {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Project")
            .field("key", &self.key)
            .finish_non_exhaustive()
    }
}
