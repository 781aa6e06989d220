//! The traces that a command is about.

use jiff::tz::TimeZone;
use tooltime_core::{Millis, Mode};
use tooltime_report::{Comparison, Entry, Options, Report};

use super::Range;
use crate::worker::Worker;

pub(super) struct Selection {
    pub entries: Vec<Entry>,
    pub options: Options,
}

impl Selection {
    /// Reads the store again, so that other sessions' tasks are there too.
    pub(super) fn load(worker: &mut Worker, range: Range) -> Self {
        let shared = worker.shared.clone();
        let (setup, now, mut elsewhere) = (&shared.setup, shared.setup.clock.wall(), 0);
        let loaded = worker.load(|trace| {
            let in_range = match range {
                Range::Session => trace.session_id == setup.session_id,
                Range::Project => true,
                Range::Days(days) => trace.completed_at >= now - Millis::from_days(days),
            };
            elsewhere += u64::from(!in_range);
            in_range.then_some(trace)
        });

        let time_zone = TimeZone::system();
        let state = shared.state();
        let retention = state.config.values.retention_days;
        let last = |days: u32| format!("this project, last {days} day{}", if days == 1 { "" } else { "s" });
        let scope = match range {
            Range::Session => "this session".into(),
            Range::Project => last(retention),
            Range::Days(days) => last(days.min(retention)),
        };
        let why_empty = if elsewhere > 0 {
            format!("The project has {elsewhere} outside this range: try /tooltime report project.")
        } else if state.mode(setup).0 == Mode::Off {
            "Off Mode records nothing. Type /tooltime mode analytics to start.".into()
        } else if loaded.expired > 0 {
            format!("The stored ones are older than retentionDays, which is {retention}.")
        } else if let Some(error) = state.errors.front() {
            format!("The latest error was: {error}")
        } else {
            "None has finished in this project yet. Give the agent a task, and look again.".into()
        };
        let options = Options::new(scope)
            .time_zone(time_zone)
            .skipped_lines(loaded.skipped_lines)
            .left_out(loaded.left_out)
            .why_empty(why_empty);
        Self { entries: loaded.traces.into_iter().map(Entry::from).collect(), options }
    }

    pub(super) fn report(&self) -> Report<'_> {
        Report::new(&self.entries, self.options.clone())
    }

    pub(super) fn comparison(&self) -> Comparison {
        Comparison::new(self.entries.iter().map(|entry| &entry.trace))
    }
}
