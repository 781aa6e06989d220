//! How far a session's transcript has been read, and what became of its tasks.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tooltime_agents::Bookmark;
use tooltime_core::{Id, TaskRecord, TaskTrace, Timestamp};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub bookmark: Bookmark,
    /// The [`digest`] of the stored version of each task that the next reading may give again.
    pub stored: BTreeMap<Id, Id>,
    /// The tasks that have had their one chance of Remote Export, whether or not it was on.
    offered: BTreeSet<Id>,
    /// So has every task that ended before this, which the list leaves out.
    #[serde(default)]
    offered_before: Timestamp,
}

impl Progress {
    pub(crate) fn was_offered(&self, task: &TaskTrace) -> bool {
        task.completed_at < self.offered_before || self.offered.contains(&task.task_id)
    }

    /// Notes that the tasks that are `over` have had their chance. `read` is all that was read from the bookmark on.
    pub(crate) fn offer(&mut self, over: &[&TaskTrace], read: &[TaskRecord]) {
        // A file that has shrunk is read from its start, and may get its lost tasks back.
        let start = self.bookmark.at();
        if read.iter().any(|task| task.trace.started_at >= start) && start > self.offered_before {
            self.offered_before = start;
            let still_read: BTreeSet<&Id> = read.iter().map(|task| &task.trace.task_id).collect();
            self.offered.retain(|id| still_read.contains(id));
        }
        self.offered
            .extend(over.iter().map(|task| task.task_id.clone()));
    }
}

/// Changes when the task does. Local Fingerprints differ in each process, so they are left out.
pub(crate) fn digest(task: &TaskTrace) -> Id {
    let mut task = task.clone();
    for call in &mut task.calls {
        call.fingerprint = None;
    }
    Id::hash(&serde_json::to_string(&task).unwrap_or_default())
}
