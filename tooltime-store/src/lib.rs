//! The local store: Task Traces as JSON Lines, in a folder for each project.
//!
//! Every [`Writer`] has files of its own and only appends, so any number of processes share a store with no
//! lock. Below `state/` no link is followed.
//!
//! ```
//! use tooltime_core::*;
//! use tooltime_store::{Store, project_key};
//!
//! # let agent_dir = tempfile::tempdir()?;
//! # let at = Timestamp::from_unix_millis;
//! # let task = Task::new(Id::new("task")?, Id::new("session")?, Mode::Analytics);
//! # let recorder = Recorder::start(at(0), task, Place::new("/"), Key::new([7; 32]));
//! # let (trace, _) = recorder.finish(at(900), Outcome::Completed);
//! let project = Store::new(agent_dir.path()).project(project_key("/home/dev/shop".as_ref()));
//! project.writer().append(&trace)?;
//!
//! let mut traces = Vec::new();
//! let scan = project.read(|trace| traces.push(trace));
//! assert_eq!((traces, scan.skipped_lines), (vec![trace], 0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod folder;
mod lines;
mod project;
mod retention;
mod writer;

use std::io;
use std::path::{Path, PathBuf};

use tooltime_core::Id;

pub use self::lines::{Stretch, read_lines, stretches};
pub use self::project::{FileStamp, ProjectFolder, Scan};
pub use self::writer::{Writer, Written};

const STORE_FOLDER: &str = "pi-tooltime";

/// The store inside an agent directory. Nothing is created until a trace is written.
#[derive(Clone, Debug)]
pub struct Store {
    state: PathBuf,
}

impl Store {
    /// The store at `<agent_dir>/state/pi-tooltime`.
    pub fn new(agent_dir: &Path) -> Self {
        Self {
            state: agent_dir.join("state"),
        }
    }

    /// Where it is.
    pub fn path(&self) -> PathBuf {
        self.state.join(STORE_FOLDER)
    }

    /// The folder of the project with this [`project_key`].
    pub fn project(&self, key: Id) -> ProjectFolder {
        ProjectFolder {
            store: self.clone(),
            key,
        }
    }

    /// Every project that has a folder, in order of key.
    pub fn projects(&self) -> Result<Vec<ProjectFolder>, StoreError> {
        let names = folder::open(&self.state, &[STORE_FOLDER])
            .and_then(|store| store.map_or(Ok(Vec::new()), |store| folder::names(&store)))
            .map_err(StoreError::doing("read", self.path()))?;
        Ok(names
            .iter()
            .filter_map(|name| Id::new(name).ok())
            .map(|key| self.project(key))
            .collect())
    }
}

/// Names a project without its path: 20 hex digits of the SHA-256 of the absolute path, lexically normalised.
pub fn project_key(absolute_path: &Path) -> Id {
    Id::hash(&path_clean::clean(absolute_path).to_string_lossy())
}

/// A file or folder of the store could not be used.
#[derive(Debug, thiserror::Error)]
#[error("cannot {action} {}: {cause}", path.display())]
pub struct StoreError {
    action: &'static str,
    path: PathBuf,
    cause: io::Error,
}

impl StoreError {
    /// The kind of its cause, which holds no path.
    pub fn kind(&self) -> io::ErrorKind {
        self.cause.kind()
    }

    fn doing(action: &'static str, path: PathBuf) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self {
            action,
            path,
            cause,
        }
    }
}
