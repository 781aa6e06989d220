//! Follows the session's own folder in the store, and reads only the files that have changed.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use tooltime_core::{Id, TaskTrace, Timestamp};
use tooltime_store::{FileStamp, Project, StoreError};

/// All that is kept of a task that reports leave out, so that they can count it.
#[derive(Clone, Copy)]
pub(crate) struct Known {
    pub completed_at: Timestamp,
    pub is_of_session: bool,
}

impl Known {
    pub(crate) fn new(trace: &TaskTrace, session: &Id) -> Self {
        Self {
            completed_at: trace.completed_at,
            is_of_session: trace.session_id == *session,
        }
    }
}

#[derive(Default)]
pub(super) struct Stored {
    /// Each file that was read, by name, with the number of lines that it had to skip.
    files: FxHashMap<String, (FileStamp, u64)>,
    tasks: FxHashMap<u64, Known>,
}

impl Stored {
    pub(super) fn holds(&self, trace: &TaskTrace) -> bool {
        self.tasks.contains_key(&key(trace))
    }

    pub(super) fn tasks(&self) -> impl Iterator<Item = Known> {
        self.tasks.values().copied()
    }

    pub(super) fn skipped_lines(&self) -> u64 {
        self.files.values().map(|(_, skipped)| skipped).sum()
    }

    /// Whether all that was read is still there. Files only grow, unless they are deleted or replaced.
    pub(super) fn is_part_of(&self, files: &[FileStamp]) -> bool {
        let has_only_grown = |file: &&FileStamp| {
            self.files
                .get(&file.name)
                .is_some_and(|(read, _)| read == *file || read.len < file.len)
        };
        files.iter().filter(has_only_grown).count() == self.files.len()
    }

    /// Gives `each` the traces of the new and grown files, but none of which a later version is known.
    pub(super) fn read_changes(
        &mut self,
        project: &Project,
        files: Vec<FileStamp>,
        session: &Id,
        mut each: impl FnMut(TaskTrace),
    ) -> Vec<StoreError> {
        let mut problems = Vec::new();
        for file in files {
            if self
                .files
                .get(&file.name)
                .is_some_and(|(read, _)| *read == file)
            {
                continue;
            }
            let scan = project.read_files(std::slice::from_ref(&file), |trace| {
                if self.note(&trace, session) {
                    each(trace);
                }
            });
            if scan.problems.is_empty() {
                self.files
                    .insert(file.name.clone(), (file, scan.skipped_lines));
            }
            problems.extend(scan.problems);
        }
        problems
    }

    /// Returns whether this is the task's latest version so far.
    pub(super) fn note(&mut self, trace: &TaskTrace, session: &Id) -> bool {
        let known = self
            .tasks
            .entry(key(trace))
            .or_insert(Known::new(trace, session));
        known.completed_at = known.completed_at.max(trace.completed_at);
        known.completed_at == trace.completed_at
    }
}

/// Names a task, in all its versions.
pub(super) fn key(trace: &TaskTrace) -> u64 {
    FxBuildHasher.hash_one((&trace.task_id, trace.started_at))
}
