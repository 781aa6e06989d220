//! What the time was for, and why it took so long.

use tooltime_analysis::Report;
use tooltime_analysis::figures::ActivityRow;
use tooltime_core::Millis;
use tooltime_core::format::{duration, number, percent};

use super::{Block, Outline, Table, or_blank, some_of};

const HEADING: &str = "What it was for";

impl Outline<'_> {
    pub(super) fn activities(&mut self, report: &Report, limit: usize) {
        let row = |row: &ActivityRow| {
            [
                format!("{}: {}", row.activity.name(), row.activity.meaning()),
                duration(row.active_ms),
                percent(row.active_ms, report.totals.active_ms),
                unless_zero(row.causes.model_ms),
                unless_zero(row.causes.tool_ms),
            ]
        };
        let heading = some_of(HEADING, limit, report.activities.len());
        let rows = report.activities.iter().take(limit).map(row);
        let table = Table::new([&heading, "Time", "Share", "Model", "Tools"], rows);
        if !table.rows.is_empty() {
            self.blocks
                .push(Block::Table(table.without_empty_columns()));
        }
    }

    pub(super) fn why(&mut self, report: &Report) {
        let sentences = report.why();
        if !sentences.is_empty() {
            self.paragraph(sentences.join(" "));
        }
    }

    pub(super) fn subagents(&mut self, report: &Report) {
        let rows = report.subagents.iter().map(|row| {
            let model = or_blank(row.model.as_ref(), |model| format!(", {model}"));
            [
                format!("{}{model}", row.type_name()),
                number(row.run_count),
                duration(row.run_ms),
                duration(row.median_ms),
                unless_zero(row.unrecorded_ms),
            ]
        });
        let table = Table::new(["Subagents", "Runs", "Time", "Median", "Unrecorded"], rows);
        if table.rows.is_empty() {
            return;
        }
        self.blocks
            .push(Block::Table(table.without_empty_columns()));
        let background: Millis = report.subagents.iter().map(|row| row.background_ms).sum();
        if background > Millis::ZERO {
            let time = duration(background);
            self.remark(format!(
                "With {time} in the background. Those side by side each count."
            ));
        }
    }
}

fn unless_zero(time: Millis) -> String {
    or_blank(Some(time).filter(|&time| time > Millis::ZERO), duration)
}
