//! Small files in `hooks/`, beside the store. They hold ids, modes, counts and times, and never a path.
//!
//! None is ever deleted, since they are all that says which tasks were done in Off Mode and which were sent.

mod journal;

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tooltime_core::{Agent, Id, Timestamp};

pub use self::journal::{Guidance, Journal, Moment, Note, Setting, Start, first_response, was_off};
use crate::Home;
use crate::file::{Draft, create_private_folder};

/// Names the files.
pub struct Notes(PathBuf);

impl Notes {
    /// Those in this home.
    pub fn new(home: &Home) -> Self {
        Self(home.state_dir().join("hooks"))
    }

    /// The folder of the sessions' files.
    pub fn sessions(&self) -> PathBuf {
        self.0.join("sessions")
    }

    /// A file about one host's hooks.
    pub fn of_host(&self, host: Agent, extension: &str) -> PathBuf {
        self.0.join(format!("{host}.{extension}"))
    }

    /// A file about one session.
    pub fn of_session(&self, session: &Id, extension: &str) -> PathBuf {
        self.sessions().join(format!("{session}.{extension}"))
    }

    /// A file about one project.
    pub fn of_project(&self, key: &Id, extension: &str) -> PathBuf {
        self.0.join(format!("projects/{key}.{extension}"))
    }

    /// The key of the project that a checkout was a clone of when its tasks were last stored.
    pub(crate) fn project_of(&self, checkout: &Id) -> Option<Id> {
        read(&self.of_project(checkout, "project"))
    }

    /// Notes that, so that the checkout's stored tasks keep their project once its folder is gone.
    pub fn set_project_of(&self, checkout: &Id, project: &Id) -> io::Result<()> {
        if self.project_of(checkout).as_ref().unwrap_or(checkout) == project {
            return Ok(());
        }
        replace(&self.of_project(checkout, "project"), project)
    }

    /// The file of a session's [`Journal`].
    pub fn journal(&self, session: &Id) -> PathBuf {
        self.of_session(session, "journal")
    }

    /// The journal of the modes that Tooltime's own file has had.
    pub(crate) fn own_modes(&self) -> PathBuf {
        self.0.join("mode.journal")
    }
}

/// When the file was last written.
pub fn modified(path: &Path) -> Option<Timestamp> {
    Some(path.metadata().ok()?.modified().ok()?.into())
}

/// `None` if the file is missing or damaged.
pub fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// Replaces the file in one step, so that no reader sees half of it and a full disk leaves the old one.
pub fn replace(path: &Path, value: &impl Serialize) -> io::Result<()> {
    Draft::new(path, &serde_json::to_vec(value)?, true)?.install()
}

/// Opens a private file to read and append, makes it if it is missing, and marks it as in use now.
pub fn touch(path: &Path) -> io::Result<File> {
    create_private_folder(path.parent().ok_or(io::ErrorKind::InvalidInput)?)?;
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.read(true).append(true).create(true).open(path)?;
    file.set_modified(std::time::SystemTime::now())?;
    Ok(file)
}

/// Waits until no other process holds this file. The lock ends with the returned file, or with the process.
pub fn lock(path: &Path) -> io::Result<File> {
    let file = touch(path)?;
    match fs4::FileExt::lock(&file) {
        // Some network file systems have no locks, and a task is worth more than the guard.
        Err(error) if error.kind() != io::ErrorKind::Unsupported => Err(error),
        _ => Ok(file),
    }
}

/// Tries a write in the folder, or where it would be made. It leaves nothing behind.
pub fn probe(folder: &Path) -> io::Result<()> {
    let existing = folder
        .ancestors()
        .find(|part| part.symlink_metadata().is_ok());
    let mut file = tempfile::tempfile_in(existing.ok_or(io::ErrorKind::NotFound)?)?;
    // A full disk may still take a few bytes, and may say so only at the sync.
    file.write_all(&[b' '; 16 << 10])?;
    file.sync_all()
}
