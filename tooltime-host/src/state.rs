//! What the host's thread and the worker share. Nobody holds the lock during I/O.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tooltime_core::{Arm, Millis, Mode, TaskTrace, Timestamp};
use tooltime_guidance::Policy;

use crate::config::{Exporter, MODE_VARIABLE};
use crate::{Config, Setup};

/// Traces kept in memory while the store is slow or cannot be written.
const MAX_UNSAVED: usize = 64;
const MAX_ERRORS: usize = 5;

pub(crate) struct Shared {
    pub setup: Setup,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
pub(crate) struct State {
    /// The defaults until `loaded`.
    pub config: Arc<Config>,
    pub loaded: bool,
    pub saved_mode: Option<Mode>,
    pub exporter: Option<Result<Arc<Exporter>, String>>,
    /// The newest traces without their calls, oldest first. It is read only once guidance needs it.
    pub history: Option<VecDeque<TaskTrace>>,
    pub unsaved: VecDeque<Arc<TaskTrace>>,
    pub lost: u64,
    pub errors: VecDeque<String>,
}

impl Shared {
    pub(crate) fn new(setup: Setup) -> Self {
        Self { setup, state: Mutex::default(), changed: Condvar::new() }
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn announce_change(&self) {
        self.changed.notify_all();
    }

    /// The state once a task has what it needs to start, or as it is after `patience`.
    pub(crate) fn ready_state(&self, patience: Duration) -> MutexGuard<'_, State> {
        let waiting = |state: &mut State| !state.loaded || state.lacks_history(&self.setup);
        let waited = self.changed.wait_timeout_while(self.state(), patience, waiting);
        waited.unwrap_or_else(PoisonError::into_inner).0
    }
}

impl State {
    /// The mode, and where it came from.
    pub(crate) fn mode(&self, setup: &Setup) -> (Mode, &str) {
        let file = self.config.mode_file.as_ref().map(|path| path.to_str().unwrap_or("a config file"));
        let from_environment = setup.environment.mode().map(|mode| (mode, MODE_VARIABLE));
        let from_session = self.saved_mode.map(|mode| (mode, "this session"));
        from_environment.or(from_session).unwrap_or((self.config.values.mode, file.unwrap_or("the default")))
    }

    /// The session's arm whenever it is in Coach Mode.
    pub(crate) fn arm(&self, setup: &Setup) -> Option<Arm> {
        tooltime_guidance::arm(&setup.session_id, self.config.values.coach_holdout_percent as u8)
    }

    pub(crate) fn lacks_history(&self, setup: &Setup) -> bool {
        self.history.is_none() && self.mode(setup).0 == Mode::Coach
    }

    pub(crate) fn active_exporter(&self) -> Option<Arc<Exporter>> {
        self.exporter.as_ref()?.as_ref().ok().cloned()
    }

    pub(crate) fn policy(&self, now: Timestamp) -> Option<Policy> {
        let cutoff = now - Millis::from_days(self.config.values.retention_days);
        let current = self.history.iter().flatten().filter(|trace| trace.completed_at >= cutoff);
        Policy::select(&tooltime_detect::totals(current), &self.config.limits())
    }

    /// Queues a finished task for the store, and lets it count towards guidance at once.
    pub(crate) fn add(&mut self, trace: Arc<TaskTrace>) {
        self.remember(&trace);
        self.unsaved.push_back(trace);
        if self.unsaved.len() > MAX_UNSAVED {
            self.unsaved.pop_front();
            self.lost += 1;
        }
    }

    pub(crate) fn remember(&mut self, trace: &TaskTrace) {
        let Some(history) = &mut self.history else { return };
        history.push_back(findings_only(trace.clone()));
        history.drain(..history.len().saturating_sub(self.config.values.max_tasks as usize));
    }

    pub(crate) fn note_error(&mut self, error: String) {
        self.errors.retain(|earlier| *earlier != error);
        self.errors.push_front(error);
        self.errors.truncate(MAX_ERRORS);
    }
}

/// Guidance reads no calls, and they are nearly all of a trace's memory.
pub(crate) fn findings_only(mut trace: TaskTrace) -> TaskTrace {
    (trace.calls, trace.turns, trace.waits) = Default::default();
    trace
}
