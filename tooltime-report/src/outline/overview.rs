//! The answer: who had the time.

use tooltime_analysis::Report;
use tooltime_analysis::figures::tables::{four_times, inactive_time, typical_task};
use tooltime_analysis::figures::{Caveat, Doubt};
use tooltime_core::Millis;

use super::{Block, Outline};

impl<'a> Outline<'a> {
    pub(super) fn overview(&mut self, report: &'a Report) {
        let totals = &report.totals;
        self.blocks.push(Block::Lead(report.headline()));
        if totals.explained_ms() > Millis::ZERO {
            self.blocks.push(Block::Causes(report));
        }
        let mut sentences: Vec<String> = Vec::new();
        let caveats = report.caveats.iter().filter(|it| qualifies_overview(it));
        sentences.extend(caveats.map(Caveat::to_string));
        sentences.push(report.book.say(&inactive_time()));
        sentences.retain(|sentence| !sentence.is_empty());
        if !sentences.is_empty() {
            self.paragraph(sentences.join(" "));
        }
    }

    pub(super) fn trends(&mut self, report: &Report) {
        self.paragraph_of(report, &typical_task());
        if let Some(weeks) = &report.weeks {
            self.paragraph(weeks.sentence());
        }
    }

    pub(super) fn four_times(&mut self, report: &Report) {
        let rows = four_times()
            .map(|(name, time, meaning)| [format!("{name}: {meaning}"), report.book.say(&time)]);
        self.table(["The four times", ""], rows);
    }
}

/// Whether the caveat changes how the causes must be read, so that it stands under them and not among the notes.
pub(super) fn qualifies_overview(caveat: &Caveat) -> bool {
    caveat.doubt() == Some(Doubt::UnrecordedSubagents)
}
