//! Which project a directory belongs to.

mod git;
mod map;
mod moved;
mod origin;
mod remote;
mod resolver;
mod spelling;
mod worktree;

use std::fmt;
use std::path::{Path, PathBuf};

use tooltime_core::{Id, ProjectName, TaskRecord};
use tooltime_store::project_key;

pub(crate) use self::map::ProjectMap;
use self::origin::Origin;
use self::remote::Remote;
use crate::Environment;

/// A repository with its clones, worktrees and subdirectories, or else a directory that an agent worked in.
///
/// A value is the project as seen from one of its clones. Settings, stores and applied changes are each clone's own.
#[derive(Clone, PartialEq, Eq)]
pub struct Project {
    key: Id,
    checkout_key: Id,
    root: PathBuf,
    remote: Option<Remote>,
    /// Without a remote, the root of the repository that it is a clone of, or its own.
    source: PathBuf,
    /// The root is only a folder that removed worktrees left behind.
    pub(crate) is_leftover: bool,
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
        let Some(root) = git::repository_of(&directory, home) else {
            return Self::at(directory);
        };
        match Origin::of(&root, home) {
            Origin::Remote(remote) => Self::at(root).cloned_from(remote),
            Origin::Folder(source) => Self {
                key: project_key(&source),
                source,
                ..Self::at(root)
            },
        }
    }

    fn at(root: PathBuf) -> Self {
        let key = project_key(&root);
        Self {
            checkout_key: key.clone(),
            key,
            source: root.clone(),
            root,
            remote: None,
            is_leftover: false,
        }
    }

    fn cloned_from(self, remote: Remote) -> Self {
        Self {
            key: remote.key(),
            remote: Some(remote),
            ..self
        }
    }

    /// Names it in reports and exports. It is the same for all clones, and holds no path or address.
    pub fn key(&self) -> &Id {
        &self.key
    }

    /// Names this clone in stores, notes and the record of applied changes.
    pub fn checkout_key(&self) -> &Id {
        &self.checkout_key
    }

    /// The main checkout of this clone. It may be gone, or on another machine.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether this clone is there to be read or edited.
    pub fn is_on_disk(&self) -> bool {
        !self.is_leftover && self.root.is_absolute() && self.root.is_dir()
    }

    /// The repository's name on its remote, or else the last part of its path. With it comes the part before that.
    pub fn name(&self) -> ProjectName {
        let source = self.source.to_string_lossy();
        let mut folders = spelling::parts(&source).rev();
        let (name, parent) = match &self.remote {
            Some(remote) => (remote.name(), remote.owner()),
            None => (folders.next(), folders.next()),
        };
        ProjectName {
            name: name.unwrap_or("/").into(),
            parent: parent.map(String::from),
        }
    }

    /// Gives a task this project.
    pub fn claim(&self, record: &mut TaskRecord) {
        record.project = Some(self.key.clone());
        record.checkout_key = Some(self.checkout_key.clone());
        record.project_name = Some(self.name());
    }

    /// Whether a user may mean it by this word: its name, that of this clone's folder, or the start of a key.
    pub fn answers_to(&self, word: &str) -> bool {
        self.name().answers_to(word)
            || self.is_in_folder(word)
            || ProjectMap::starts_key(word, &self.key)
            || ProjectMap::starts_key(word, &self.checkout_key)
    }

    /// Whether a user who typed this for a project can only mean a path.
    pub fn is_spelled_as_path(text: &str) -> bool {
        text.contains(['/', '\\']) || text == "." || text == ".."
    }

    /// Whether this clone's folder has this name, in any letter case.
    pub fn is_in_folder(&self, name: &str) -> bool {
        let root = self.root.to_string_lossy();
        let folder = spelling::parts(&root).next_back().unwrap_or_default();
        folder.to_lowercase() == name.to_lowercase()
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
