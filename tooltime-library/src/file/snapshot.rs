//! A file as it was read, and replacing it in one step.

use std::fs;
use std::path::{Path, PathBuf};

use tooltime_agents::settings::read;
use tooltime_core::Id;

use crate::file::{At, Draft, Error, Problem};

pub(crate) struct File {
    path: PathBuf,
    /// Where the path leads. The new text goes there, so that a link stays a link.
    real: PathBuf,
    text: Option<String>,
    is_private: bool,
}

impl File {
    /// The file need not exist.
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        Ok(Self {
            path: path.into(),
            real: read::resolve(path)?,
            text: read::text(path)?,
            is_private: false,
        })
    }

    /// If it has to be created, only the user can read it.
    pub(crate) fn private(self) -> Self {
        Self {
            is_private: true,
            ..self
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn real_path(&self) -> &Path {
        &self.real
    }

    pub(crate) fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// Stands for the file in the ledger.
    pub(crate) fn digest(&self) -> Id {
        Id::hash(&self.real.to_string_lossy())
    }

    /// The same, of the path that it was opened by, wherever that leads.
    pub(crate) fn name_digest(&self) -> Id {
        let path: PathBuf = self.path.components().collect();
        Id::hash(&path.to_string_lossy())
    }

    /// Renaming would get round a file's own protection, and would part it from its other names.
    pub(crate) fn check_writable(&self) -> Result<(), Error> {
        if self.text.is_none() {
            return Ok(());
        }
        let metadata = fs::metadata(&self.real).at(&self.path)?;
        if metadata.permissions().readonly() {
            return Err(Problem::ReadOnly.at(&self.path));
        }
        if is_hard_linked(&metadata) {
            return Err(Problem::HardLinked.at(&self.path));
        }
        fs::OpenOptions::new()
            .append(true)
            .open(&self.real)
            .map(drop)
            .at(&self.path)
    }

    pub(crate) fn check_unchanged(&self) -> Result<(), Error> {
        let now = Self::open(&self.path)?;
        if now.real != self.real || now.text != self.text {
            return Err(Problem::Changed.at(&self.path));
        }
        Ok(())
    }

    /// A reader sees the old text or the new, and never a part.
    pub(crate) fn replace(&self, text: &str) -> Result<(), Error> {
        self.check_writable()?;
        let draft = Draft::new(&self.real, text.as_bytes(), self.is_private).at(&self.path)?;
        // The hosts take no lock, so the best that can be done is to look again at the last moment.
        self.check_unchanged()?;
        draft.install().at(&self.path)
    }

    /// Deletes it, and up to this many folders above it while they are empty.
    pub(crate) fn delete(&self, folders: usize) -> Result<(), Error> {
        self.check_unchanged()?;
        if self.text.is_some() {
            fs::remove_file(&self.real).at(&self.path)?;
        }
        for folder in self.real.ancestors().skip(1).take(folders) {
            if fs::remove_dir(folder).is_err() {
                break;
            }
        }
        Ok(())
    }
}

/// The folders that must be made for this file, the nearest first.
pub(crate) fn missing_folders(file: &Path) -> impl Iterator<Item = &Path> {
    file.ancestors()
        .skip(1)
        .take_while(|folder| !folder.exists())
}

#[cfg(unix)]
fn is_hard_linked(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(metadata) > 1
}

#[cfg(not(unix))]
fn is_hard_linked(_: &fs::Metadata) -> bool {
    false
}
