//! A comparison in words, for the terminal and the page alike.

use tooltime_core::Millis;
use tooltime_core::format::{count, duration, number};

use super::{Basis, Cohort, Comparison, MIN_SAMPLE, Measure, Verdict};

pub(super) const GIVING_UP: &str = "Giving up sooner is not speed.";

impl Comparison {
    /// The verdict, as a sentence.
    pub fn headline(&self) -> String {
        let (treated, control) = (self.cohorts.treated.name, self.cohorts.control.name);
        let change = self.task_wall_ms.percent_changed();
        match self.verdict {
            Verdict::Faster => format!(
                "Verdict: faster. The {treated} tasks took {change:.0}% less time than the {control} tasks."
            ),
            Verdict::Slower => format!(
                "Verdict: slower. The {treated} tasks took {change:.0}% more time than the {control} tasks."
            ),
            Verdict::Inconclusive if self.sessions_needed.is_none() => {
                "Verdict: inconclusive. To judge guidance, work in Coach Mode with coachHoldoutPercent set, so \
                 that there are stored tasks with it and without."
                    .into()
            }
            Verdict::Inconclusive => format!(
                "Verdict: inconclusive. It would take roughly {}{} to show a change of {:.0}% in Task Wall Time.",
                count(two_digits(self.sessions_needed.unwrap_or_default()), "more session"),
                if self.basis == Basis::Modes { ", shared between the two modes," } else { "" },
                (self.change_sought * 100.0).max(1.0)
            ),
        }
    }

    /// The heading of its table.
    pub fn columns(&self) -> [&'static str; 5] {
        [
            "For each task",
            self.cohorts.treated.name,
            self.cohorts.control.name,
            "Change",
            "95% interval",
        ]
    }

    /// A row for each measure.
    pub fn rows(&self) -> Vec<[String; 5]> {
        vec![
            ratio_row("Task Wall Time", &self.task_wall_ms),
            time_row("Tool Wall Time", &self.tool_wall_ms),
            time_row("Suspected time", &self.suspected_waste_ms),
            count_row("Calls", &self.call_count),
            share_row("Error or abort", &self.error_or_abort_share),
        ]
    }

    /// How much work each side has.
    pub fn sizes(&self) -> String {
        sizes([&self.cohorts.treated, &self.cohorts.control])
    }

    /// What could make the verdict mislead.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.basis == Basis::Modes && self.has_both_sides() {
            warnings.push(
                "This compares Coach Mode with Analytics Mode, and shows no cause: the work may have differed. \
                 Set coachHoldoutPercent for a randomised comparison."
                    .into(),
            );
        }
        if self.error_or_abort_share.has_risen() {
            let name = self.cohorts.treated.name;
            warnings.push(format!(
                "More {name} tasks ended in error or abort. {GIVING_UP}"
            ));
        }
        if self.task_wall_ms.interval.is_none() && self.sessions_needed.is_some() {
            warnings.push(format!(
                "An interval needs {} sessions on each side.",
                number(MIN_SAMPLE as u64)
            ));
        }
        warnings
    }

    /// How the figures were made.
    pub const METHOD: &str = "Each session counts once. Task Wall Time is a geometric mean, and the others are plain means.";
}

pub(super) fn sizes(cohorts: [&Cohort; 2]) -> String {
    let size = |cohort: &Cohort| {
        format!(
            "{}: {} in {}",
            cohort.name,
            count(cohort.task_count, "task"),
            count(cohort.session_count, "session")
        )
    };
    cohorts.map(size).join("; ")
}

pub(super) fn ratio_row(name: &str, measure: &Measure) -> [String; 5] {
    measure.row(name, time, |ratio| format!("×{ratio:.2}"))
}

pub(super) fn time_row(name: &str, measure: &Measure) -> [String; 5] {
    measure.row(name, time, |millis| {
        format!(
            "{}{}",
            if millis <= -0.5 { '-' } else { '+' },
            time(millis.abs())
        )
    })
}

pub(super) fn count_row(name: &str, measure: &Measure) -> [String; 5] {
    measure.row(
        name,
        |calls| format!("{calls:.1}"),
        |calls| format!("{calls:+.1}"),
    )
}

pub(super) fn share_row(name: &str, measure: &Measure) -> [String; 5] {
    measure.row(
        name,
        |share| format!("{:.0}%", share * 100.0),
        |share| format!("{:+.0} pt", share * 100.0),
    )
}

fn time(millis: f64) -> String {
    duration(Millis::round(millis))
}

impl Measure {
    fn row(
        &self,
        name: &str,
        value: impl Fn(f64) -> String,
        effect: impl Fn(f64) -> String,
    ) -> [String; 5] {
        let interval = self
            .interval
            .map(|[low, high]| format!("{} to {}", effect(low), effect(high)));
        let cells = [
            Some(name.into()),
            self.values.treated.map(&value),
            self.values.control.map(&value),
            self.effect.map(&effect),
            interval,
        ];
        cells.map(|cell| cell.unwrap_or_else(|| "-".into()))
    }
}

/// Rounds up to two significant digits, since the count is rough.
pub(super) fn two_digits(value: u64) -> u64 {
    value.next_multiple_of(10_u64.pow(value.max(10).ilog10() - 1))
}
