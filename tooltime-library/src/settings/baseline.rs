//! The tasks that an applied change is judged against. A host may delete their transcripts before that is done.

use std::fs;
use std::path::{Path, PathBuf};

use tooltime_core::{Id, TaskRecord};

use crate::file::{At, Draft, Error};
use crate::settings::Settings;

impl Settings {
    /// The file that has them, if any were kept.
    pub fn baseline(&self, change_id: &str) -> PathBuf {
        self.ledger
            .with_file_name("baselines")
            .join(format!("{}.jsonl", Id::or_hash(change_id)))
    }

    /// Keeps them until the change is undone.
    pub fn keep_baseline(&self, change_id: &str, tasks: &[TaskRecord]) -> Result<(), Error> {
        let (path, mut lines) = (self.baseline(change_id), Vec::new());
        for task in tasks {
            // With only its checkout's key, as in a store, it keeps its project if the remote is renamed.
            let task = TaskRecord {
                project: task.place_key().cloned(),
                checkout_key: None,
                ..task.clone()
            };
            task.write_line(&mut lines).at(&path)?;
        }
        let _turn = self.clone().locked();
        Draft::remove_abandoned(&path);
        Draft::new(&path, &lines, true)
            .and_then(Draft::install)
            .at(&path)
    }
}

/// The file may be missing, and its folder may hold others.
pub(super) fn remove(path: &Path) {
    Draft::remove_abandoned(path);
    let _ = fs::remove_file(path);
    let _ = path.parent().map(fs::remove_dir);
}
