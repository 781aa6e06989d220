//! The answer: where the time went, and what to change.

use tooltime_analysis::Report;
use tooltime_analysis::advice::{Change, Kind};
use tooltime_analysis::figures::{Cause, Caveat};
use tooltime_core::Millis;
use tooltime_core::format::duration;

use super::{Block, Item, Outline, some_of};
use crate::View;

const CHANGES_SHOWN: usize = 3;

impl Outline<'_> {
    pub(super) fn overview(&mut self, report: &Report) {
        let totals = &report.totals;
        self.blocks.push(Block::Lead(totals.headline()));
        if totals.explained_ms() > Millis::ZERO {
            self.blocks
                .push(Block::Causes(totals.ranked_causes(), totals.explained_ms()));
        }
        for caveat in &report.caveats {
            if qualifies_overview(caveat) {
                self.paragraph(caveat.to_string());
            }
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

    pub(super) fn changes(&mut self, report: &Report, view: &View) {
        let Some(advice) = &report.advice else {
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

        let project = |change: &Change| {
            let name = change
                .project_name
                .clone()
                .filter(|_| view.options.project_names);
            let key = change
                .project
                .as_ref()
                .filter(|_| report.has_several_projects);
            name.or(key.map(ToString::to_string))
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

    pub(super) fn four_times(&mut self, report: &Report) {
        let rows = report
            .totals
            .times()
            .map(|(name, time, meaning)| [format!("{name}: {meaning}"), duration(time)]);
        self.table(["The four times", ""], rows);
        self.remark(report.totals.avoidable());
    }
}

/// Whether the caveat changes how the causes must be read, so that it stands under them and not among the notes.
pub(super) fn qualifies_overview(caveat: &Caveat) -> bool {
    matches!(caveat, Caveat::UnrecordedSubagents { .. })
}

fn inactive_part((cause, time): (Cause, Millis)) -> Option<String> {
    let what = if cause == Cause::Away {
        "away (waits beyond 10 minutes)"
    } else {
        "of inferred stalls"
    };
    (time > Millis::ZERO).then(|| format!("{} {what}", duration(time)))
}
