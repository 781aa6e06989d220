//! One task, from its prompt to its Task Trace.

use std::sync::Arc;
use std::time::Duration;

use tooltime_analysis::glance;
use tooltime_core::{Arm, Id, Mode, Origin, Outcome, Place, Recorder, Task, Timestamp};
use tooltime_library::process_key;
use uuid::Uuid;

use crate::Setup;
use crate::clock::Anchor;
use crate::saving::Unsaved;
use crate::state::{Shared, State};
use crate::watcher::{Consent, Watcher};

/// How long a session's first task waits for the config and, in Coach Mode, the store.
pub(crate) const START_PATIENCE: Duration = Duration::from_millis(300);

/// How a task begins.
#[derive(Clone, Copy)]
pub(crate) enum Opening<'a> {
    Prompt(&'a str),
    /// With no prompt, and in time for guidance.
    WakeUp,
    /// With no prompt, and its system prompt already settled.
    Unannounced,
}

pub(crate) struct OpenTask {
    pub recorder: Recorder,
    pub guidance: Option<String>,
    pub has_events: bool,
    anchor: Anchor,
    /// Whether it opened before the config had been read, or read again.
    opened_unchecked: bool,
    consent: Option<Consent>,
}

impl OpenTask {
    /// `None` in Off Mode.
    pub(crate) fn open(
        shared: &Shared,
        watcher: &Watcher,
        opening: Opening<'_>,
        patience: Duration,
    ) -> Option<Self> {
        let setup = &shared.setup;
        let anchor = Anchor::new(&*setup.clock);
        watcher.check_config();
        let state = shared.wait_until(patience, |state| {
            state.is_checked() && !state.lacks_history()
        });
        let mode = state.mode();
        let task = (mode != Mode::Off).then(|| Self::new(setup, &state, opening, anchor));
        drop(state);
        watcher.note_mode(anchor.wall, mode);
        task
    }

    fn new(setup: &Setup, state: &State, opening: Opening<'_>, anchor: Anchor) -> Self {
        let mode = state.mode();
        let arm = state.arm(setup).filter(|_| mode == Mode::Coach);
        let mut task = Task::new(
            Id::or_hash(&Uuid::new_v4().to_string()),
            setup.session_id.clone(),
            mode,
        )
        .host(setup.host)
        .host_version(&setup.host_version)
        .arm(arm)
        .max_calls(state.config.max_calls_per_task());
        task = match opening {
            Opening::Prompt(prompt) => task.prompt(prompt),
            Opening::WakeUp | Opening::Unannounced => task.origin(Origin::WakeUp),
        };
        let is_in_time = state.loaded && !matches!(opening, Opening::Unannounced);
        let coached = mode == Mode::Coach && arm != Some(Arm::Holdout) && is_in_time;
        let mut guidance = None;
        if let Some(policy) = coached.then(|| state.policy(anchor.wall)).flatten() {
            task = task.guidance(policy.version, policy.rules);
            guidance = Some(policy.text);
        }

        let mut place = Place::new(&setup.project.to_string_lossy())
            .temporary(&std::env::temp_dir().to_string_lossy());
        if let Some(home) = std::env::home_dir() {
            place = place.home(&home.to_string_lossy());
        }
        let recorder = Recorder::start(anchor.wall, task, place, process_key());
        Self {
            recorder,
            guidance,
            has_events: false,
            anchor,
            opened_unchecked: !state.is_checked(),
            consent: Consent::of(state),
        }
    }

    pub(crate) fn now(&self, shared: &Shared) -> Timestamp {
        self.anchor.now(&*shared.setup.clock)
    }

    /// Runs the detectors, queues the trace for the store, and starts its Remote Export. Returns its summary.
    pub(crate) fn close(
        self,
        shared: &Shared,
        watcher: &Watcher,
        outcome: Outcome,
    ) -> Option<String> {
        let now = self.now(shared);
        let (mut trace, evidence) = self.recorder.finish(now, outcome);
        let mut state = shared.state();
        if !state.loaded {
            // The config has still not been read, and it may say `off`.
            state.lose("a task ended before the config could be read");
            return None;
        }
        if self.opened_unchecked && state.mode() == Mode::Off {
            drop(state);
            watcher.note_mode(self.anchor.wall, Mode::Off);
            return None;
        }
        tooltime_detect::detect(&mut trace, &evidence, state.config.thresholds());
        let trace = Arc::new(trace);
        let summary = glance::after_task(&trace).filter(|_| state.config.shows_task_summary());
        state.remember(&trace);
        state.outbox.add(Unsaved {
            project: shared.project.clone(),
            trace: trace.clone(),
        });
        drop(state);
        if let Some(consent) = self.consent {
            watcher.send(trace, consent);
        }
        summary
    }
}
