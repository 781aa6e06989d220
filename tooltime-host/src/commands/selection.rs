//! The tasks that a command is about.

use std::borrow::Cow;

use jiff::tz::TimeZone;
use tooltime_analysis::advice::{Adviser, Facts, WINDOW};
use tooltime_analysis::{Accumulator, Comparison, Gaps, Report};
use tooltime_core::{Millis, Mode, TaskRecord, Timestamp};
use tooltime_library::collect::OffTask;
use tooltime_library::settings::Settings;
use tooltime_report::View;

use super::{MAX_DAYS, Range};
use crate::shelf::{Known, Shelf};
use crate::state::Shared;

pub(super) struct Selection<'a> {
    pub records: Cow<'a, [TaskRecord]>,
    pub view: View,
    pub gaps: Gaps,
    shelf: &'a Shelf,
    shared: &'a Shared,
}

impl<'a> Selection<'a> {
    pub(super) fn new(shelf: &'a Shelf, shared: &'a Shared, range: Range) -> Self {
        let (setup, config) = (&shared.setup, shared.state().config.clone());
        let (days, now) = (range.days(&config), setup.clock.wall());
        let since = now - Millis::from_days(days);
        let is_in_range = |started_at: Timestamp, is_of_session: bool| {
            started_at >= since && (is_of_session || range != Range::Session)
        };

        let all = &shelf.tasks.records;
        let recent = &all[all.partition_point(|record| record.trace.started_at < since)..];
        let records = if range == Range::Session {
            let of_session = recent
                .iter()
                .filter(|record| record.trace.session_id == setup.session_id);
            of_session.cloned().collect()
        } else {
            Cow::Borrowed(&recent[recent.len().saturating_sub(config.max_tasks())..])
        };

        let mut counts = Counts {
            older: shelf.found.left_out.tasks as u64,
            ..Counts::default()
        };
        for Known {
            started_at,
            is_of_session,
        } in shelf.tasks.all()
        {
            if is_in_range(started_at, is_of_session) {
                counts.in_range += 1;
            } else if started_at < now - Millis::from_days(config.window_days()) {
                counts.older += 1;
            } else {
                counts.out_of_range += 1;
            }
        }
        let is_counted =
            |task: &&OffTask| is_in_range(task.started_at, task.session_id == setup.session_id);
        let is_off_by_mistake = shared.state().chosen_mode().mistake.is_some();
        let gaps = Gaps {
            off_tasks: shelf.found.off.iter().filter(is_counted).count() as u64,
            older_tasks: counts.in_range.saturating_sub(records.len() as u64),
            is_off_by_mistake,
            since: Some(since),
            ..shelf.found.gaps()
        };
        let view = View {
            why_empty: why_empty(shared, &counts),
            options: tooltime_library::options(TimeZone::system()),
            ..View::new(scope(range, days))
        };
        Self {
            records,
            view,
            gaps,
            shelf,
            shared,
        }
    }

    pub(super) fn report(&self) -> Report {
        Report::of(self.records.iter(), &self.view.options, &self.gaps)
    }

    /// It opens with what to change, as `tooltime advise` ranks it. That names models, so it is not for the model.
    pub(super) fn report_with_changes(&self, facts: &Facts) -> Report {
        let mut adviser = Adviser::new(&self.view.options, Some(WINDOW));
        self.records.iter().for_each(|record| adviser.add(record));
        let advice = adviser.finish(|_, _| facts.clone());
        Report {
            advice: Some(advice),
            ..self.report()
        }
    }

    /// What the user's settings already say. The program names any file that cannot be read.
    pub(super) fn facts(&self) -> Facts {
        let (Some(environment), Some(project)) =
            (&self.shared.setup.transcripts, &self.shelf.project)
        else {
            return Facts::default();
        };
        let records = self.shelf.tasks.records.iter();
        let directories = records
            .filter_map(|record| record.directory.clone())
            .collect();
        Settings::new(environment).facts(project.root(), &directories, drop)
    }

    pub(super) fn comparison(&self) -> Comparison {
        Comparison::of(&self.records)
    }
}

fn scope(range: Range, days: u32) -> String {
    match (range, days) {
        (Range::Session, _) => "this session".into(),
        (_, MAX_DAYS) => "this project".into(),
        (_, 1) => "this project, last 1 day".into(),
        _ => format!("this project, last {days} days"),
    }
}

#[derive(Default)]
struct Counts {
    in_range: u64,
    out_of_range: u64,
    /// Those that the range `project` has not either.
    older: u64,
}

fn why_empty(shared: &Shared, counts: &Counts) -> String {
    let state = shared.state();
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
