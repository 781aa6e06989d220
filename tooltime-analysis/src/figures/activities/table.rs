//! The table of activities.

use super::ActivitySums;
use crate::book::{
    Book, Column, Field, Figure, Ledger, RowName, TableSpec, across, label, say, sum,
};
use crate::figures::Activity;
use crate::figures::tables::active_time;

const ACTIVITIES: Ledger = Ledger("activities");
const TIME: Field = Field("time");
const MODEL: Field = Field("model");
const TOOLS: Field = Field("tools");
const IN_SUBAGENTS: Field = Field("inSubagents");

impl Activity {
    pub(in crate::figures) fn row(self) -> RowName {
        RowName::new(ACTIVITIES, "activity", self.name())
            .labelled([self.name(), self.meaning()])
            .in_place(self as usize)
    }
}

impl ActivitySums {
    pub(in crate::figures) fn post(&self, book: &mut Book) {
        for (activity, sums) in &self.by_activity {
            book.row(activity.row())
                .add_time(TIME, sums.active_time())
                .add_time(MODEL, sums.causes.model_ms)
                .add_time(TOOLS, sums.causes.tool_ms)
                .add_time(IN_SUBAGENTS, sums.subagent_ms);
        }
    }
}

/// The active time that was a subagent's, waited for or not.
pub(in crate::figures) fn time_in_subagents() -> Figure {
    across(ACTIVITIES, sum(IN_SUBAGENTS))
}

pub fn activity_table() -> TableSpec {
    TableSpec {
        name: say![label(0), ": ", label(1)],
        columns: vec![
            Column::time("Time", sum(TIME)),
            Column::share("Share", sum(TIME), active_time()),
            Column::time("Model", sum(MODEL)).unless_zero(),
            Column::time("Tools", sum(TOOLS)).unless_zero(),
        ],
        about: "The model's time for a turn counts for what the turn then did.",
        tasks_title: say!["Tasks by activity: ", label(0)],
        ink: Some("host"),
        ..TableSpec::new(ACTIVITIES, "What it was for", sum(TIME))
    }
}
