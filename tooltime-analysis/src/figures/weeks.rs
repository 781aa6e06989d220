//! How the latest seven days differ from the seven before.

use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};
use serde::Serialize;
use tooltime_core::TaskTrace;
use tooltime_core::format::fraction;

use super::totals::TaskSum;
use super::{Cause, Totals, TypicalTask};
use crate::accumulate::merge_fields;
use crate::{Merge, Options};

/// A share of active time has to move by this much to be worth a sentence.
pub(super) const NOTABLE_SHIFT: f64 = 0.05;

#[derive(Debug, Serialize)]
pub struct Weeks {
    pub latest: Week,
    pub previous: Week,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Week {
    pub first_day: Date,
    pub last_day: Date,
    #[serde(flatten)]
    pub totals: Totals,
    pub typical_task: Option<TypicalTask>,
}

/// The tasks of each day.
#[derive(Default)]
pub(super) struct Days {
    sums: BTreeMap<Date, TaskSum>,
}

merge_fields!(Days { sums });

impl Days {
    pub(super) fn add(&mut self, trace: &TaskTrace, totals: Totals, options: &Options) {
        let day = options.day(trace.started_at);
        self.sums.entry(day).or_default().add(trace, totals);
    }

    pub(super) fn all(&self) -> TaskSum {
        self.between(Date::MIN, Date::MAX)
    }

    /// The latest week ends on the day of the latest task. There is no answer if the one before has no task, or if
    /// the tasks do not reach back to its first weekday. `last_day_cut` is the last day of which a task may have been left out.
    pub(super) fn weeks(&self, last_day_cut: Option<Date>) -> Option<Weeks> {
        let (&earliest, _) = self.sums.first_key_value()?;
        let (&latest, _) = self.sums.last_key_value()?;
        let first_day = latest.saturating_sub(13.days());
        let mut days_missed = first_day.series(1.day()).take_while(|&day| day < earliest);
        let is_weekend = |day: Date| matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday);
        if last_day_cut >= Some(first_day) || !days_missed.all(is_weekend) {
            return None;
        }
        let week_to = |last_day: Date| {
            let week_before = last_day.saturating_sub(6.days());
            let (totals, typical_task) = self.between(week_before, last_day).finish();
            Week {
                first_day: week_before,
                last_day,
                totals,
                typical_task,
            }
        };
        let weeks = Weeks {
            latest: week_to(latest),
            previous: week_to(latest.saturating_sub(7.days())),
        };
        (weeks.previous.totals.task_count > 0).then_some(weeks)
    }

    fn between(&self, first: Date, last: Date) -> TaskSum {
        let mut sum = TaskSum::default();
        for (_, of_day) in self.sums.range(first..=last) {
            sum.merge(of_day.clone());
        }
        sum
    }
}

impl Weeks {
    /// The cause whose share of active time moved most, if it moved enough to mention.
    pub fn largest_shift(&self) -> Option<Cause> {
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
