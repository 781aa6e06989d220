//! The hooks' own small files, in `hooks/` beside the store. They hold ids, counts and times, and never a path.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;
use tooltime_core::{Agent, Id, Timestamp};
use tooltime_library::Home;

pub(crate) struct Files(PathBuf);

impl Files {
    pub(crate) fn new(home: &Home) -> Self {
        Self(home.state_dir().join("hooks"))
    }

    pub(crate) fn of_host(&self, host: Agent, extension: &str) -> PathBuf {
        self.0.join(format!("{host}.{extension}"))
    }

    pub(crate) fn of_session(&self, session: &Id, extension: &str) -> PathBuf {
        self.0.join(format!("sessions/{session}.{extension}"))
    }

    pub(crate) fn of_project(&self, key: &Id, extension: &str) -> PathBuf {
        self.0.join(format!("projects/{key}.{extension}"))
    }

    /// Deletes the files of sessions and projects that nothing has written to since then.
    pub(crate) fn delete_before(&self, cutoff: Timestamp) {
        let folders = ["sessions", "projects"].into_iter().flat_map(|name| fs::read_dir(self.0.join(name)));
        for entry in folders.flatten().flatten() {
            if modified(&entry.path()).is_some_and(|time| time < cutoff) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

pub(crate) fn modified(path: &Path) -> Option<Timestamp> {
    Some(path.metadata().ok()?.modified().ok()?.into())
}

/// `None` if the file is missing or damaged.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// Replaces the file in one step, so that no reader sees half of it and a full disk leaves the old one.
pub(crate) fn replace(path: &Path, value: &impl Serialize) -> io::Result<()> {
    let mut new = NamedTempFile::new_in(create_folder_of(path)?)?;
    new.write_all(&serde_json::to_vec(value)?)?;
    new.persist(path)?;
    Ok(())
}

/// Opens a private file to read and append, makes it if it is missing, and marks it as in use now.
pub(crate) fn touch(path: &Path) -> io::Result<File> {
    create_folder_of(path)?;
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.read(true).append(true).create(true).open(path)?;
    file.set_modified(std::time::SystemTime::now())?;
    Ok(file)
}

/// Waits until no other process holds this file. The lock ends with the returned file, or with the process.
pub(crate) fn lock(path: &Path) -> io::Result<File> {
    let file = touch(path)?;
    match fs4::FileExt::lock(&file) {
        // Some network file systems have no locks, and a task is worth more than the guard.
        Err(error) if error.kind() != io::ErrorKind::Unsupported => Err(error),
        _ => Ok(file),
    }
}

pub(crate) fn create_folder_of(path: &Path) -> io::Result<&Path> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    Ok(folder)
}
