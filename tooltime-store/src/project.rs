//! One project's folder: reading it, and retention.

use std::io;
use std::path::PathBuf;

use cap_std::fs::{Dir, OpenOptions};
use rustc_hash::FxHashSet;
use tooltime_core::{Id, TaskTrace, Timestamp};

use crate::{STORE_FOLDER, Store, StoreError, Writer, folder, read_lines};

/// The folder that holds one project's Task Traces.
#[derive(Clone, Debug)]
pub struct Project {
    pub(crate) store: Store,
    pub(crate) key: Id,
}

/// What reading had to leave out.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Scan {
    /// Lines that were torn, malformed, of a newer schema or oversized.
    pub skipped_lines: u64,
    /// Files that could not be read.
    pub problems: Vec<StoreError>,
}

impl Project {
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
        Writer::new(self.clone())
    }

    /// Gives each stored trace to `each`, once even if its file was copied, in no order of time.
    pub fn read(&self, mut each: impl FnMut(TaskTrace)) -> Scan {
        let (mut seen, mut skipped_lines) = (FxHashSet::default(), 0);
        let problems = self.each_file("read", |folder, name| {
            let file = folder::open_file(folder, name, OpenOptions::new().read(true))?;
            skipped_lines += read_lines(file, |line| {
                let Ok(trace) = TaskTrace::from_json(line) else { return false };
                if seen.insert((trace.task_id.clone(), trace.started_at)) {
                    each(trace);
                }
                true
            })?;
            Ok(())
        });
        Scan { skipped_lines, problems }
    }

    /// Deletes the files that were last written before `cutoff`, and returns what went wrong.
    pub fn delete_before(&self, cutoff: Timestamp) -> Vec<StoreError> {
        self.each_file("delete", |folder, name| {
            let entry = folder.symlink_metadata(name)?;
            let expired = entry.is_file() && Timestamp::from(entry.modified()?.into_std()) < cutoff;
            if expired { folder.remove_file(name) } else { Ok(()) }
        })
    }

    pub(crate) fn create(&self) -> io::Result<Dir> {
        folder::create(&self.store.state, &[STORE_FOLDER, self.key.as_str()])
    }

    fn each_file(
        &self,
        action: &'static str,
        mut visit: impl FnMut(&Dir, &str) -> io::Result<()>,
    ) -> Vec<StoreError> {
        let mut problems = Vec::new();
        let listed = folder::open(&self.store.state, &[STORE_FOLDER, self.key.as_str()]).and_then(|folder| {
            let Some(folder) = folder else { return Ok(()) };
            for name in folder::names(&folder)?.iter().filter(|name| name.ends_with(".jsonl")) {
                let visited = folder::unless_missing(visit(&folder, name));
                problems.extend(visited.err().map(StoreError::doing(action, self.path().join(name))));
            }
            Ok(())
        });
        problems.extend(listed.err().map(StoreError::doing("read", self.path())));
        problems
    }
}
