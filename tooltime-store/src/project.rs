//! One project's folder, and reading it.

use std::io;
use std::path::PathBuf;
use std::time::SystemTime;

use cap_std::fs::{Dir, File, OpenOptions};
use tooltime_core::{Id, TaskTrace};

use crate::{STORE_FOLDER, Store, StoreError, Writer, folder, read_lines};

/// The folder that holds one project's Task Traces.
#[derive(Clone, Debug)]
pub struct ProjectFolder {
    pub(crate) store: Store,
    pub(crate) key: Id,
}

/// What reading had to leave out.
#[derive(Debug, Default)]
pub struct Scan {
    /// Lines that were torn, malformed, of a newer schema or oversized.
    pub skipped_lines: u64,
    /// Files that could not be read.
    pub problems: Vec<StoreError>,
}

/// A file as it was when listed. While its stamp stays the same, it need not be read again.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FileStamp {
    /// Its name in the project's folder.
    pub name: String,
    /// Its size in bytes.
    pub len: u64,
    /// When it was last written.
    pub modified: SystemTime,
}

impl ProjectFolder {
    /// Its project key.
    pub fn key(&self) -> &Id {
        &self.key
    }

    /// Where it is.
    pub fn path(&self) -> PathBuf {
        self.store.path().join(self.key.as_str())
    }

    /// A writer with files of its own.
    pub fn writer(&self) -> Writer {
        Writer::new(self.clone(), false)
    }

    /// A writer for short-lived processes that take turns. They all append to one file for each session and day.
    pub fn shared_writer(&self) -> Writer {
        Writer::new(self.clone(), true)
    }

    /// Gives every stored trace to `each`, in the order of writing. A task that was stored again comes again.
    pub fn read(&self, each: impl FnMut(TaskTrace)) -> Scan {
        let (files, mut problems) = self.files();
        let mut scan = self.read_files(&files, each);
        scan.problems.append(&mut problems);
        scan
    }

    /// The trace files in the order in which they were last written, and what could not be listed.
    pub fn files(&self) -> (Vec<FileStamp>, Vec<StoreError>) {
        let mut files = Vec::new();
        let mut list = || {
            let Some(folder) = self.open()? else {
                return Ok(());
            };
            for name in folder::names(&folder)?
                .into_iter()
                .filter(|name| name.ends_with(".jsonl"))
            {
                if let Some(entry) = folder::unless_missing(folder.symlink_metadata(&name))? {
                    files.push(FileStamp {
                        name,
                        len: entry.len(),
                        modified: entry.modified()?.into_std(),
                    });
                }
            }
            Ok(())
        };
        let problem = list().err().map(StoreError::doing("read", self.path()));
        files.sort_by_key(|file| file.modified);
        (files, problem.into_iter().collect())
    }

    /// [`ProjectFolder::read`] for some of its [`files`](ProjectFolder::files).
    pub fn read_files(&self, files: &[FileStamp], mut each: impl FnMut(TaskTrace)) -> Scan {
        let mut skipped_lines = 0;
        let problems = self.each_file(files, "read", |folder, file| {
            skipped_lines += read_lines(open_to_read(folder, file)?, |line| {
                TaskTrace::from_json(line).map(&mut each).is_ok()
            })?;
            Ok(())
        });

        Scan {
            skipped_lines,
            problems,
        }
    }

    /// Opens one of its [`files`](ProjectFolder::files), unless that is gone.
    pub fn open_file(&self, file: &FileStamp) -> Result<Option<std::fs::File>, StoreError> {
        let opened = self.open().and_then(|folder| match folder {
            Some(folder) => folder::unless_missing(open_to_read(&folder, file)),
            None => Ok(None),
        });
        let opened = opened.map_err(StoreError::doing("read", self.path().join(&file.name)))?;
        Ok(opened.map(File::into_std))
    }

    /// The folders from `state` down to it.
    pub(crate) fn names(&self) -> [&str; 2] {
        [STORE_FOLDER, self.key.as_str()]
    }

    pub(crate) fn open(&self) -> io::Result<Option<Dir>> {
        folder::open(&self.store.state, &self.names())
    }

    pub(crate) fn create(&self) -> io::Result<Dir> {
        folder::create(&self.store.state, &self.names())
    }

    /// Visits the files that are still there, and returns what went wrong.
    pub(crate) fn each_file(
        &self,
        files: &[FileStamp],
        action: &'static str,
        mut visit: impl FnMut(&Dir, &FileStamp) -> io::Result<()>,
    ) -> Vec<StoreError> {
        let folder = match self.open() {
            Ok(Some(folder)) => folder,
            Err(error) if !files.is_empty() => {
                return vec![StoreError::doing("read", self.path())(error)];
            }
            _ => return Vec::new(),
        };
        let mut problems = Vec::new();
        for file in files {
            if let Err(error) = folder::unless_missing(visit(&folder, file)) {
                problems.push(StoreError::doing(action, self.path().join(&file.name))(
                    error,
                ));
            }
        }
        problems
    }
}

pub(crate) fn open_to_read(folder: &Dir, file: &FileStamp) -> io::Result<File> {
    folder::open_file(folder, &file.name, OpenOptions::new().read(true))
}
