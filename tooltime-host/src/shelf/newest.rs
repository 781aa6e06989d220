//! Keeps the newest `maxTasks` of a project, and as many of one session.

use rustc_hash::FxHashMap;
use tooltime_analysis::{Accumulator, Merge};
use tooltime_core::{Id, TaskRecord, Timestamp};
use tooltime_library::collect::sort_by_start;

pub(crate) struct Newest {
    /// In order of start, once they are [trimmed](Self::trim).
    pub records: Vec<TaskRecord>,
    /// The tasks that did not fit, by id.
    older: FxHashMap<Id, Known>,
    max_tasks: usize,
    session: Id,
}

/// All that is kept of a task that reports leave out, so that they can count it.
#[derive(Clone, Copy)]
pub(crate) struct Known {
    pub started_at: Timestamp,
    pub is_of_session: bool,
}

impl Newest {
    pub(super) fn new(max_tasks: usize, session: &Id) -> Self {
        Self {
            records: Vec::new(),
            older: FxHashMap::default(),
            max_tasks,
            session: session.clone(),
        }
    }

    /// Every task that was seen, whether or not it was kept.
    pub(crate) fn all(&self) -> impl Iterator<Item = Known> {
        let kept = self.records.iter().map(|record| self.known(record));
        kept.chain(self.older.values().copied())
    }

    pub(super) fn trim(&mut self) {
        let mut records = std::mem::take(&mut self.records);
        sort_by_start(&mut records);
        let mut kept_of_session = 0;
        for (newer, record) in records.into_iter().rev().enumerate() {
            let known = self.known(&record);
            if newer < self.max_tasks || (known.is_of_session && kept_of_session < self.max_tasks) {
                kept_of_session += usize::from(known.is_of_session);
                self.records.push(record);
            } else {
                self.older.insert(record.trace.task_id, known);
            }
        }
        self.records.reverse();
    }

    fn known(&self, record: &TaskRecord) -> Known {
        Known {
            started_at: record.trace.started_at,
            is_of_session: record.trace.session_id == self.session,
        }
    }
}

impl Accumulator for Newest {
    fn add(&mut self, record: &TaskRecord) {
        self.take(record.clone());
    }

    fn take(&mut self, record: TaskRecord) {
        self.records.push(record);
        // This bounds the memory, however large the store is.
        if self.records.len() >= 3 * self.max_tasks {
            self.trim();
        }
    }
}

impl Merge for Newest {
    fn merge(&mut self, mut other: Self) {
        self.records.append(&mut other.records);
        self.older.extend(other.older);
    }
}
