//! The sentences that every output shares.

use tooltime_core::Millis;
use tooltime_core::format::{count, duration, number, percent};

use super::{Cause, Report, Totals, Weeks, tables};
use crate::Options;

impl Weeks {
    pub fn sentence(&self) -> String {
        let (now, before) = (&self.latest, &self.previous);
        let mut parts = vec![format!(
            "{} (was {})",
            count(now.totals.task_count, "task"),
            number(before.totals.task_count)
        )];
        if let (Some(now), Some(before)) = (now.typical_task, before.typical_task) {
            let [now, before] = [now, before].map(|typical| duration(typical.median_active_ms));
            parts.push(format!("typically {now} (was {before})"));
        }
        if let Some(cause) = self.largest_shift() {
            let [now, before] = [&now.totals, &before.totals].map(|totals| totals.share(cause));
            parts.push(format!(
                "{} {now} of active time (was {before})",
                cause.name().to_lowercase()
            ));
        }
        format!(
            "The week to {}, against the one before: {}.",
            now.last_day,
            parts.join(", ")
        )
    }
}

impl Totals {
    /// A cause's share of active time, or nothing if no task has causes.
    pub fn share(&self, cause: Cause) -> String {
        match self.explained_ms() {
            Millis::ZERO => String::new(),
            whole => percent(cause.of(&self.causes), whole),
        }
    }
}

impl Report {
    /// Names the largest cause.
    pub fn headline(&self) -> String {
        self.book.say(&tables::headline())
    }

    pub fn counts(&self) -> String {
        self.book.say(&tables::counts())
    }

    pub fn period(&self, options: &Options) -> String {
        let [first, last] = [self.first_started_at, self.last_completed_at]
            .map(|at| options.day(at.unwrap_or_default()));
        if first == last {
            first.to_string()
        } else {
            format!("{first} to {last}")
        }
    }
}
