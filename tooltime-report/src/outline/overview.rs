//! The answer: who had the time.

use tooltime_analysis::Report;
use tooltime_analysis::figures::{Cause, Caveat};
use tooltime_core::Millis;
use tooltime_core::format::duration;

use super::{Block, Outline};

impl<'a> Outline<'a> {
    pub(super) fn overview(&mut self, report: &'a Report) {
        let totals = &report.totals;
        self.blocks.push(Block::Lead(totals.headline()));
        if totals.explained_ms() > Millis::ZERO {
            self.blocks.push(Block::Causes(report));
        }
        let mut sentences: Vec<String> = Vec::new();
        let caveats = report.caveats.iter().filter(|it| qualifies_overview(it));
        sentences.extend(caveats.map(Caveat::to_string));
        let inactive = Cause::INACTIVE.map(|cause| (cause, cause.of(&totals.causes)));
        let parts: Vec<String> = inactive.into_iter().filter_map(inactive_part).collect();
        if !parts.is_empty() {
            sentences.push(format!("Not active: {}.", parts.join(", ")));
        }
        if !sentences.is_empty() {
            self.paragraph(sentences.join(" "));
        }
    }

    pub(super) fn trends(&mut self, report: &Report) {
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

    pub(super) fn four_times(&mut self, report: &Report) {
        let rows = report
            .totals
            .times()
            .map(|(name, time, meaning)| [format!("{name}: {meaning}"), duration(time)]);
        self.table(["The four times", ""], rows);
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
