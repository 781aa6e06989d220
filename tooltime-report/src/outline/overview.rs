//! The answer: where the time went, and what to change.

use tooltime_advice::{Change, Kind};
use tooltime_core::Millis;
use tooltime_core::format::{count, duration, number, percent};

use super::{Block, Item, Outline, some_of};
use crate::Report;
use crate::analysis::{Cause, Totals, Weeks};

const CHANGES_SHOWN: usize = 3;

impl Outline<'_> {
    pub(super) fn overview(&mut self, report: &Report<'_>) {
        let totals = &report.totals;
        self.blocks.push(Block::Lead(totals.headline()));
        if totals.explained_ms() > Millis::ZERO {
            self.blocks
                .push(Block::Causes(totals.ranked_causes(), totals.explained_ms()));
        }
        let inactive = Cause::INACTIVE.map(|cause| (cause, cause.of(&totals.causes)));
        let parts: Vec<String> = inactive.into_iter().filter_map(inactive_part).collect();
        if !parts.is_empty() {
            self.paragraph(format!("Not active: {}.", parts.join(", ")));
        }
        if let Some(typical) = report.typical_task.filter(|typical| typical.task_count > 1) {
            let (median, p90) = (
                duration(typical.median_active_ms),
                duration(typical.p90_active_ms),
            );
            self.paragraph(format!(
                "A typical task took {median}, and one in ten {p90} or more."
            ));
        }
        if let Some(weeks) = &report.weeks {
            self.paragraph(weeks.sentence());
        }
    }

    pub(super) fn changes(&mut self, report: &Report<'_>) {
        let Some(advice) = &report.options.advice else {
            return;
        };
        if advice.changes.is_empty() {
            return self
                .blocks
                .push(Block::Heading("Nothing is worth changing.".into()));
        }
        let mut heading = some_of("What to change", CHANGES_SHOWN, advice.changes.len());
        // Advice leaves older work out, and its savings must not be read against the whole.
        if advice.task_count < report.totals.task_count {
            heading += &format!(
                ", from {} of recent active time",
                duration(advice.active_ms)
            );
        }
        let entries = report.entries;
        let projects_differ = entries
            .iter()
            .any(|entry| entry.project != entries[0].project);
        let project = |change: &Change| {
            let name = change
                .project_name
                .clone()
                .filter(|_| report.options.project_names);
            name.or_else(|| change.project.clone().filter(|_| projects_differ))
        };
        let item = |change: &Change| Item {
            title: change.title.clone(),
            project: project(change),
            figure: match change.saves_ms {
                Some(saving) => format!("would have saved {}", duration(saving)),
                None if change.kind == Kind::Undo => "for safety".into(),
                None => format!("concerns {}", duration(change.figures.time_ms)),
            },
            remark: change.evidence.clone(),
            command: change.command(),
        };
        self.blocks.push(Block::Heading(heading));
        self.blocks.push(Block::Changes(
            advice
                .changes
                .iter()
                .take(CHANGES_SHOWN)
                .map(item)
                .collect(),
        ));
    }

    pub(super) fn four_times(&mut self, report: &Report<'_>) {
        let rows = report
            .totals
            .times()
            .map(|(name, time, meaning)| [format!("{name}: {meaning}"), duration(time)]);
        self.table(["The four times", ""], rows);
        self.remark(report.totals.avoidable());
    }
}

fn inactive_part((cause, time): (Cause, Millis)) -> Option<String> {
    let what = if cause == Cause::Away {
        "away (waits beyond 10 minutes)"
    } else {
        "of inferred stalls"
    };
    (time > Millis::ZERO).then(|| format!("{} {what}", duration(time)))
}

impl Weeks {
    pub(crate) fn sentence(&self) -> String {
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
    /// Names the largest cause.
    pub(crate) fn headline(&self) -> String {
        let explained = self.explained_ms();
        match self.ranked_causes().first() {
            Some(&(cause, time)) if explained + explained > self.active_ms => {
                format!(
                    "{} took {} of {} of active time.",
                    cause.subject(),
                    percent(time, explained),
                    duration(explained)
                )
            }
            // Traces with no split tell only how long tools took.
            _ => {
                format!(
                    "Tools took {} of {}.",
                    percent(self.tool_wall_ms, self.task_wall_ms),
                    duration(self.task_wall_ms)
                )
            }
        }
    }

    /// A cause's share of active time, or nothing if no task has causes.
    pub(crate) fn share(&self, cause: Cause) -> String {
        match self.explained_ms() {
            Millis::ZERO => String::new(),
            whole => percent(cause.of(&self.causes), whole),
        }
    }

    pub(super) fn times_in_a_line(&self) -> String {
        let times = self
            .times()
            .map(|(name, time, _)| format!("{name} {}", duration(time)))
            .join(", ");
        format!(
            "With approvals and time away: {times}. {}",
            self.avoidable()
        )
    }

    /// Keeps a reader from taking Suspected Avoidable Wall Time for a saving.
    fn avoidable(&self) -> String {
        format!(
            "Findings' true run time and round trips: {}.",
            duration(self.avoidable_ms)
        )
    }
}

impl Report<'_> {
    pub(crate) fn counts(&self) -> String {
        let Totals {
            task_count,
            call_count,
            failure_count,
            ..
        } = self.totals;
        format!(
            "{}, {} ({} failed)",
            count(task_count, "task"),
            count(call_count, "call"),
            number(failure_count)
        )
    }

    pub(crate) fn period(&self) -> String {
        let [first, last] = [self.first_started_at, self.last_completed_at]
            .map(|at| self.options.local(at.unwrap_or_default()).date());
        if first == last {
            first.to_string()
        } else {
            format!("{first} to {last}")
        }
    }
}
