//! The project's tasks outside the session's folder in the store: those that the `tooltime` program would find.

use std::time::Duration;

use tooltime_core::Millis;
use tooltime_library::collect::{AskedCommands, Query, collect};
use tooltime_library::{Environment, Project};
use tooltime_report::Entry;

use crate::process_key;
use crate::state::Shared;

/// What a reading gave besides its tasks.
pub(crate) struct Elsewhere {
    pub project: Project,
    /// Advice matches them against its table of rules, and shows none.
    pub asked: AskedCommands,
    /// The first thing that could not be read.
    pub problem: Option<String>,
    /// The tasks that were done in Off Mode.
    pub off: Vec<Entry>,
    /// How far back it looked.
    pub(super) days: u32,
    pub(super) skipped_lines: u64,
    pub(super) read_at: Duration,
}

impl Elsewhere {
    pub(super) fn read(
        shared: &Shared,
        environment: &Environment,
        days: u32,
        oldest: Option<&Entry>,
    ) -> (Self, Vec<Entry>) {
        let mut query = Query::new(process_key());
        let since = shared.setup.clock.wall() - Millis::from_days(days);
        query.since = Some(since).max(oldest.map(|entry| entry.trace.started_at));
        query.thresholds = shared.state().config.thresholds();
        query.skip_store_folder = Some(shared.project.path());
        // The other cores are the agent's.
        query.threads = 1;
        let collection = collect(environment, &query, |_, _| {});
        let elsewhere = Self {
            project: Project::here(environment),
            asked: collection.asked,
            problem: collection
                .problems
                .iter()
                .find(|problem| problem.is_error())
                .map(ToString::to_string),
            off: collection.off,
            days,
            skipped_lines: collection.skipped_lines,
            read_at: shared.setup.clock.steady(),
        };
        (elsewhere, collection.entries)
    }
}
