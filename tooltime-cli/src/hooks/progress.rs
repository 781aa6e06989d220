//! How far a session's transcript has been read, and what became of its tasks.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tooltime_agents::Bookmark;
use tooltime_core::{Id, TaskTrace};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub bookmark: Bookmark,
    /// The [`digest`] of the stored version of each task that the next reading may give again.
    pub stored: BTreeMap<Id, Id>,
    /// The tasks that have had their one chance of Remote Export, whether or not it was on.
    pub offered: BTreeSet<Id>,
}

/// Changes when the task does. Local Fingerprints differ in each process, so they are left out.
pub(crate) fn digest(task: &TaskTrace) -> Id {
    let mut task = task.clone();
    for call in &mut task.calls {
        call.fingerprint = None;
    }
    Id::hash(&serde_json::to_string(&task).unwrap_or_default())
}
