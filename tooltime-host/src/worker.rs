//! The thread that reads: the config, the store and transcripts.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use tooltime_core::{Millis, Mode};

use crate::clock::Anchor;
use crate::commands::{LastReport, Range};
use crate::configure;
use crate::jobs::Owner;
use crate::library::Library;
use crate::state::{History, Shared, findings_only};

/// How long the tasks stay in memory after a command, for the next one.
const LIBRARY_KEEPS_FOR: Duration = Duration::from_secs(1_800);

pub(crate) struct Worker {
    pub shared: Arc<Shared>,
    pub library: Library,
    pub last_report: Option<LastReport>,
    /// Why the latest reading missed a file, if it did.
    pub unread: Option<String>,
    started: Option<Anchor>,
}

impl Owner for Worker {
    const THREAD_NAME: &str = "tooltime";

    fn idle_time(&self) -> Option<Duration> {
        (!self.library.entries().is_empty()).then_some(LIBRARY_KEEPS_FOR)
    }

    fn on_idle(&mut self) {
        self.library = Library::default();
    }
}

impl Worker {
    pub(crate) fn new(shared: &Arc<Shared>) -> Self {
        Self {
            shared: shared.clone(),
            library: Library::default(),
            last_report: None,
            unread: None,
            started: None,
        }
    }

    /// Reads the config, and starts or stops Remote Export. Returns what the user must be told.
    pub(crate) fn load_config(&mut self) -> Vec<String> {
        self.library = Library::default();
        let warnings = configure::load(&self.shared);
        self.shared
            .sources
            .home()
            .into_iter()
            .for_each(tooltime_library::note_own_mode);
        warnings
    }

    pub(crate) fn load_history_if_needed(&mut self) {
        if !self.shared.state().lacks_history() {
            return;
        }
        let was_in_use = !self.library.entries().is_empty();
        // A task that cannot wait for the transcripts still gets what the store says.
        if self.shared.setup.transcripts.is_some() {
            self.read_store();
            self.share_history(false);
        }
        self.load_history();
        if !was_in_use {
            self.library = Library::default();
        }
    }

    pub(crate) fn load_history(&mut self) {
        self.read_tasks(Range::Project);
        self.share_history(true);
    }

    /// Brings the library up to date, so that other sessions' tasks are there too.
    pub(crate) fn read_tasks(&mut self, range: Range) {
        self.read_store();
        let began = self.started().wall;
        let config = self.shared.state().config.clone();
        self.library.follow_transcripts(
            &self.shared,
            began,
            range.days(&config).max(config.window_days()),
        );
        let problem = self
            .library
            .elsewhere()
            .and_then(|elsewhere| elsewhere.problem.clone());
        self.unread = self.unread.take().or(problem);
    }

    pub(crate) fn read_store(&mut self) {
        let problems = self.library.follow_store(&self.shared);
        self.unread = problems.first().cloned();
        problems
            .into_iter()
            .for_each(|problem| self.shared.state().note_error(problem));
    }

    /// Gives the host's thread what guidance needs of the library.
    fn share_history(&mut self, is_whole: bool) {
        let max_tasks = self.shared.state().config.max_tasks();
        let entries = self.library.entries();
        let newest = entries[entries.len().saturating_sub(max_tasks)..]
            .iter()
            .map(|entry| &entry.trace);
        let tasks = newest
            .map(|trace| (!trace.findings.is_empty()).then(|| findings_only(trace)))
            .collect();
        let mut history = History {
            tasks,
            latest: VecDeque::new(),
            is_whole,
        };

        let mut state = self.shared.state();
        std::mem::swap(&mut state.history, &mut history);
        for trace in history
            .latest
            .iter()
            .filter(|trace| !self.library.is_stored(trace))
        {
            state.remember(trace);
        }
        self.shared.announce_change();
        // The earlier history is freed outside the lock.
        drop(state);
    }

    pub(crate) fn apply_retention(&mut self) {
        // A clock that jumps ahead during the session must not expire anything.
        let now = self.started().now(&*self.shared.setup.clock);
        let state = self.shared.state();
        let Some(days) = state
            .config
            .deletes_after_days()
            .filter(|_| state.mode() != Mode::Off)
        else {
            return;
        };
        drop(state);
        for error in self.shared.project.expire(Millis::from_days(days), now) {
            self.shared.state().note_error(error.to_string());
        }
    }

    fn started(&mut self) -> Anchor {
        *self
            .started
            .get_or_insert_with(|| Anchor::new(&*self.shared.setup.clock))
    }
}
