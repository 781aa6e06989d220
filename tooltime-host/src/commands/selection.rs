//! The tasks that a command is about.

use std::borrow::Cow;

use jiff::tz::TimeZone;
use tooltime_advice::Facts;
use tooltime_core::{Millis, Mode, TaskTrace};
use tooltime_report::{Comparison, Entry, Options, Report};

use super::{MAX_DAYS, Range, changes};
use crate::library::Known;
use crate::worker::Worker;

pub(super) struct Selection<'a> {
    pub entries: Cow<'a, [Entry]>,
    pub options: Options,
    /// With those beyond `maxTasks`.
    pub tasks_in_range: u64,
    worker: &'a Worker,
}

impl<'a> Selection<'a> {
    pub(super) fn new(worker: &'a Worker, range: Range) -> Self {
        let (library, setup) = (&worker.library, &worker.shared.setup);
        let config = worker.shared.state().config.clone();
        let days = range.days(&config);
        let now = setup.clock.wall();
        let since = now - Millis::from_days(days);

        let all = library.entries();
        let recent = &all[all.partition_point(|entry| entry.trace.completed_at < since)..];
        let (entries, scope) = if range == Range::Session {
            let of_session = recent
                .iter()
                .filter(|entry| entry.trace.session_id == setup.session_id);
            (of_session.cloned().collect(), "this session".to_owned())
        } else {
            let newest = &recent[recent.len().saturating_sub(config.max_tasks())..];
            let scope = match days {
                MAX_DAYS => "this project".to_owned(),
                1 => "this project, last 1 day".to_owned(),
                _ => format!("this project, last {days} days"),
            };
            (Cow::Borrowed(newest), scope)
        };

        let mut counts = Counts::default();
        for Known {
            completed_at,
            is_of_session,
        } in library.all_tasks(&setup.session_id)
        {
            if completed_at < since.min(now - Millis::from_days(config.window_days())) {
                counts.older += 1;
            } else if completed_at >= since && (is_of_session || range != Range::Session) {
                counts.in_range += 1;
            } else {
                counts.out_of_range += 1;
            }
        }
        let is_in_range = |trace: &TaskTrace| {
            trace.completed_at >= since
                && (range != Range::Session || trace.session_id == setup.session_id)
        };
        let off = library
            .elsewhere()
            .into_iter()
            .flat_map(|elsewhere| &elsewhere.off);
        let is_off_by_mistake = worker.shared.state().chosen_mode().mistake.is_some();
        let options = Options::new(scope)
            .off_tasks(off.filter(|entry| is_in_range(&entry.trace)).count() as u64)
            .off_by_mistake(is_off_by_mistake)
            .time_zone(TimeZone::system())
            .skipped_lines(library.skipped_lines())
            .left_out(counts.in_range.saturating_sub(entries.len() as u64))
            .why_empty(why_empty(worker, &counts));
        Self {
            entries,
            options,
            tasks_in_range: counts.in_range,
            worker,
        }
    }

    /// Opens the report with what to change. That names models, so it is not for the model.
    pub(super) fn with_changes(self, facts: &Facts) -> Self {
        let advice = changes::ranking(&self.entries, facts, self.worker);
        Self {
            options: self.options.advice(advice),
            ..self
        }
    }

    pub(super) fn report(&self) -> Report<'_> {
        Report::new(&self.entries, self.options.clone())
    }

    /// A transcript does not say whether its task was guided.
    pub(super) fn comparison(&self) -> Comparison {
        let traces = self.entries.iter().map(|entry| &entry.trace);
        Comparison::new(traces.filter(|trace| self.worker.library.is_stored(trace)))
    }
}

#[derive(Default)]
struct Counts {
    in_range: u64,
    out_of_range: u64,
    /// Those that the range `project` has not either.
    older: u64,
}

fn why_empty(worker: &Worker, counts: &Counts) -> String {
    let state = worker.shared.state();
    if counts.out_of_range > 0 {
        format!(
            "The project has {} outside this range: try /tooltime report project.",
            counts.out_of_range
        )
    } else if state.mode() == Mode::Off {
        "Off Mode records nothing. /tooltime status says what sets it.".into()
    } else if counts.older > 0 {
        match state.config.values.retention_days {
            Some(days) => format!("The stored ones are older than retentionDays, which is {days}."),
            None => "The stored ones are older: try /tooltime report 365d.".into(),
        }
    } else if let Some(error) = state.errors.front() {
        format!("The latest error was: {error}")
    } else {
        "None has finished in this project in that time. Give the agent a task, and look again."
            .into()
    }
}
