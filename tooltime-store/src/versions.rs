//! Picks one version of each task, holding in memory only the tasks that were stored more than once.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use tooltime_core::{Id, TaskTrace, Timestamp};

use crate::lines::texts_of;

/// Ids alone can clash between machines.
type TaskKey = (Id, Timestamp);

#[derive(Default)]
pub(crate) struct Versions {
    is_repeated: FxHashMap<Id, bool>,
    given: FxHashSet<TaskKey>,
    held: BTreeMap<TaskKey, TaskTrace>,
}

impl Versions {
    /// The first pass, which parses nothing.
    pub(crate) fn note_ids(&mut self, line: &[u8]) {
        for id in texts_of(line, br#""taskId""#).filter_map(|text| Id::new(text).ok()) {
            self.is_repeated
                .entry(id)
                .and_modify(|repeated| *repeated = true)
                .or_default();
        }
    }

    /// The second pass, in order of writing. Gives the trace back if no other version is to come.
    pub(crate) fn offer(&mut self, trace: TaskTrace) -> Option<TaskTrace> {
        let key = (trace.task_id.clone(), trace.started_at);
        if self.is_repeated.get(&trace.task_id) != Some(&true) {
            // A file may have grown since the first pass.
            return self.given.insert(key).then_some(trace);
        }
        if self
            .held
            .get(&key)
            .is_none_or(|earlier| earlier.completed_at <= trace.completed_at)
        {
            self.held.insert(key, trace);
        }
        None
    }

    pub(crate) fn into_latest(self) -> impl Iterator<Item = TaskTrace> {
        self.held.into_values()
    }
}
