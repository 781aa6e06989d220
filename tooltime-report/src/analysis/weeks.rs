//! How the latest seven days differ from the seven before.

use jiff::ToSpan;
use jiff::civil::Date;
use serde::Serialize;
use tooltime_core::format::fraction;

use super::{Cause, Totals, TypicalTask};
use crate::{Entry, Options};

/// A share of active time has to move by this much to be worth a sentence.
const NOTABLE_SHIFT: f64 = 0.05;

#[derive(Debug, Serialize)]
pub(crate) struct Weeks {
    pub latest: Week,
    pub previous: Week,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Week {
    pub first_day: Date,
    pub last_day: Date,
    #[serde(flatten)]
    pub totals: Totals,
    pub typical_task: Option<TypicalTask>,
}

impl Weeks {
    /// The latest week ends on the day of the latest task. There is no answer if the one before has no task.
    pub(super) fn of(entries: &[Entry], options: &Options) -> Option<Self> {
        let day = |entry: &Entry| options.local(entry.trace.started_at).date();
        let days: Vec<Date> = entries.iter().map(day).collect();
        let (&earliest, &latest) = (days.iter().min()?, days.iter().max()?);
        let week_to = |last_day: Date| {
            let first_day = last_day.saturating_sub(6.days()).max(earliest);
            let inside = entries
                .iter()
                .zip(&days)
                .filter(|(_, day)| (first_day..=last_day).contains(day));
            let traces = inside.map(|(entry, _)| &entry.trace);
            Week {
                first_day,
                last_day,
                totals: Totals::of(traces.clone()),
                typical_task: TypicalTask::of(traces),
            }
        };
        let weeks = Self {
            latest: week_to(latest),
            previous: week_to(latest.saturating_sub(7.days())),
        };
        (weeks.previous.totals.task_count > 0).then_some(weeks)
    }

    /// The cause whose share of active time moved most, if it moved enough to mention.
    pub(crate) fn largest_shift(&self) -> Option<Cause> {
        let (now, before) = (&self.latest.totals, &self.previous.totals);
        if now.explained_ms().min(before.explained_ms()).get() == 0 {
            return None;
        }
        let share = |cause: Cause, totals: &Totals| {
            fraction(cause.of(&totals.causes), totals.explained_ms())
        };
        let shift = |cause: Cause| (share(cause, now) - share(cause, before)).abs();
        let notable = Cause::ACTIVE
            .into_iter()
            .filter(|&cause| shift(cause) >= NOTABLE_SHIFT);
        notable.max_by(|&a, &b| shift(a).total_cmp(&shift(b)))
    }
}
