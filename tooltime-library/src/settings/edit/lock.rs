//! Keeps two commands from changing the record of changes at once.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use same_file::Handle;

use crate::file::missing_folders;
use crate::notes;

/// A try fails each time that another command finishes first, and always behind a broken link.
const MAX_TRIES: u32 = 1_000;

/// Its file goes when it is dropped, so that an undo leaves nothing behind.
pub(crate) struct Lock {
    path: PathBuf,
    _file: File,
    /// How many folders above it were made for it or for the record. Those that are empty go with it.
    new_folders: AtomicUsize,
}

impl Lock {
    /// Waits for its turn.
    pub(crate) fn take(ledger: &Path) -> io::Result<Self> {
        let path = ledger.with_extension("lock");
        let mut new_folders = 0;
        for _ in 0..MAX_TRIES {
            new_folders = missing_folders(&path).count().max(new_folders);
            let file = match notes::lock(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                other => other?,
            };
            // The previous holder may have deleted the file that this one waited on.
            let held = Handle::from_file(file.try_clone()?)?;
            if Handle::from_path(&path).is_ok_and(|named| named == held) {
                return Ok(Self {
                    path,
                    _file: file,
                    new_folders: new_folders.into(),
                });
            }
        }
        Err(ErrorKind::NotFound.into())
    }

    pub(super) fn new_folders(&self) -> usize {
        self.new_folders.load(Ordering::Relaxed)
    }

    /// For a record that is gone, whose folders the lock's file has kept from going with it.
    pub(super) fn take_over_folders(&self, count: usize) {
        self.new_folders.fetch_max(count, Ordering::Relaxed);
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
        let _ = self
            .path
            .ancestors()
            .skip(1)
            .take(self.new_folders())
            .try_for_each(fs::remove_dir);
    }
}
