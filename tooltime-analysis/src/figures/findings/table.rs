//! The table of findings.

use tooltime_core::{Confidence, FindingCode};
use tooltime_detect::explain;

use super::FindingSums;
use crate::book::{
    Book, Column, Field, Ledger, Phrase, RowName, TableSpec, across, label, say, sum, when,
};
use crate::figures::totals::table::avoidable_time;

/// A row's labels are its name, what happened, and what to do instead.
const FINDINGS: Ledger = Ledger("findings");
const AVOIDABLE: Field = Field("avoidable");
const SUSPECTED: Field = Field("suspected");
const ROUND_TRIPS: Field = Field("roundTrips");
const TASKS: Field = Field("tasks");

/// The row of the findings of one code and confidence.
pub fn finding_row(code: FindingCode, confidence: Confidence) -> RowName {
    let (name, words) = (format!("{code} ({confidence})"), explain(code));
    RowName::new(FINDINGS, "finding", &name).labelled([&name, words.happened, words.instead])
}

impl FindingSums {
    pub(in crate::figures) fn post(&self, book: &mut Book) {
        for total in self.totals.clone().into_ranked() {
            book.row(finding_row(total.code, total.confidence))
                .add_time(AVOIDABLE, total.avoidable_ms)
                .add_time(SUSPECTED, total.total_waste_ms)
                .add_time(ROUND_TRIPS, total.round_trip_ms)
                .add(TASKS, total.task_count);
        }
    }
}

pub fn overlap_of_findings() -> Phrase {
    when(
        across(FINDINGS, sum(AVOIDABLE)).exceeds(avoidable_time()),
        "Some calls are in several findings, so these do not add up.",
    )
}

pub fn finding_table() -> TableSpec {
    TableSpec {
        detail: say![label(1), " Instead: ", label(2)],
        is_present: sum(TASKS),
        columns: vec![
            Column::time("Avoidable", sum(AVOIDABLE)),
            Column::time("Round trips", sum(ROUND_TRIPS)),
            Column::time("Suspected", sum(SUSPECTED)),
            Column::number("Tasks", sum(TASKS)),
        ],
        remarks: vec![overlap_of_findings()],
        about: "A finding is evidence, and no proof. Avoidable time is its calls' run time and the model's round \
            trips for them, added up. Suspected time is how long those calls were open, waits included.",
        is_code: true,
        tasks_title: say!["Tasks with the finding `", label(0), "`"],
        is_added_up: true,
        measure: "Avoidable in it",
        ..TableSpec::new(FINDINGS, "Findings", sum(AVOIDABLE))
    }
}
