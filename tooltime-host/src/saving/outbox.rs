//! The traces on their way to the disk, and what the user has been told of them.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use tooltime_core::TaskTrace;
use tooltime_core::format::count;
use tooltime_store::{ProjectFolder, Written};

/// Traces kept in memory while the store is slow or cannot be written.
const MAX_WAITING: usize = 64;

/// What sessions that have ended could not write, by agent directory. `/new` must not cost a trace.
static LEFT_BEHIND: Mutex<Vec<(PathBuf, Unsaved)>> = Mutex::new(Vec::new());

#[derive(Clone)]
pub(crate) struct Unsaved {
    pub project: ProjectFolder,
    pub trace: Arc<TaskTrace>,
}

#[derive(Default)]
pub(crate) struct Outbox {
    /// Not yet written, oldest first.
    pub waiting: VecDeque<Unsaved>,
    /// Written, and not yet synced.
    pub(super) unsynced: Vec<(Written, Unsaved)>,
    /// Rounds of writing and of syncing that were asked for and have not ended.
    pub(super) open_writes: usize,
    pub(super) open_syncs: usize,
    /// Why the latest try failed, if it did.
    pub(super) failure: Option<String>,
    pub lost: u64,
    cause_of_loss: String,
    told_of_failure: bool,
    told_of_lost: u64,
}

impl Outbox {
    pub(crate) fn add(&mut self, unsaved: Unsaved) {
        self.waiting.push_back(unsaved);
        if self.waiting.len() > MAX_WAITING {
            self.waiting.pop_front();
            self.lose(self.why_waiting().to_owned());
        }
    }

    pub(crate) fn lose(&mut self, cause: String) {
        self.lost += 1;
        self.cause_of_loss = cause;
    }

    pub(super) fn leave_behind(&mut self, agent_dir: &Path) {
        let mut left = LEFT_BEHIND.lock().unwrap_or_else(PoisonError::into_inner);
        left.extend(
            self.waiting
                .drain(..)
                .map(|unsaved| (agent_dir.to_owned(), unsaved)),
        );
    }

    pub(super) fn take_over(&mut self, agent_dir: &Path) {
        let mut left = LEFT_BEHIND.lock().unwrap_or_else(PoisonError::into_inner);
        for (_, unsaved) in left.extract_if(.., |(owner, _)| owner == agent_dir) {
            self.add(unsaved);
        }
    }

    /// A warning when the store begins to fail, and one after each loss.
    pub(super) fn news(&mut self) -> Option<String> {
        let began_to_fail = self.failure.is_some() && !self.told_of_failure;
        self.told_of_failure = self.failure.is_some();
        if self.lost > self.told_of_lost {
            self.told_of_lost = self.lost;
            return Some(format!(
                "Tooltime has lost {}: {}",
                count(self.lost, "trace"),
                self.cause_of_loss
            ));
        }
        began_to_fail.then(|| {
            let cause = self.why_waiting();
            format!("Tooltime cannot save traces, so it holds up to {MAX_WAITING} and tries again: {cause}")
        })
    }

    /// A warning as the session ends. Where the process goes on, the waiting traces are not lost.
    pub(super) fn last_words(&self, is_quitting: bool) -> Option<String> {
        let waiting = if is_quitting {
            self.waiting.len() as u64
        } else {
            0
        };
        let cause = if waiting > 0 {
            self.why_waiting()
        } else {
            &self.cause_of_loss
        };
        let lost = self.lost + waiting;
        (lost > 0).then(|| format!("Tooltime could not save {lost} of its traces: {cause}"))
    }

    fn why_waiting(&self) -> &str {
        self.failure
            .as_deref()
            .unwrap_or("the disk does not answer")
    }
}
