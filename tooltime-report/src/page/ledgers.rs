//! The books of all tasks, kept field by field so that the script can add up any choice of tasks quickly.

use std::collections::BTreeMap;

use serde::Serialize;
use tooltime_analysis::book::{Book, Field, Ledger, RowName};
use tooltime_analysis::figures::Frames;
use tooltime_analysis::figures::tables::{WRITTEN_COMMANDS, model_safe_tool_table};
use tooltime_analysis::{Accumulator, Figures, Options, Report};
use tooltime_core::TaskRecord;

use super::changes::PartsInChanges;
use super::html::Document;
use crate::format::shown_command;

const MAX_COMMAND_WIDTH: usize = 300;

/// A row of a ledger, without its figures.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(super) struct PageRow {
    ledger: Ledger,
    id: String,
    labels: Vec<String>,
}

/// All that the tasks have in one field of one row.
#[derive(Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(super) struct Entries {
    /// For each value, how many tasks later its task comes than that of the value before. The first counts from 0.
    steps: Vec<usize>,
    values: Vec<u64>,
    /// A value that is no sum, and holds only for all the tasks together.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    fixed: Option<u64>,
    #[serde(skip)]
    last_task: usize,
}

type Fields = BTreeMap<Field, Entries>;

pub(super) struct Ledgers {
    rows: Vec<(RowName, Fields)>,
}

impl Ledgers {
    pub(super) fn of(
        report: &Report,
        records: &[TaskRecord],
        changes: &PartsInChanges<'_>,
        options: &Options,
    ) -> Self {
        let mut rows = BTreeMap::<RowName, Fields>::new();
        for (task, record) in records.iter().enumerate() {
            for (name, row) in book_of(record, changes, options).into_rows() {
                let fields = rows.entry(name).or_default();
                for (field, values) in row.values() {
                    fields.entry(field).or_default().add(task, values);
                }
            }
        }
        for (name, row) in report.book.clone().into_rows() {
            let fields = rows.entry(name).or_default();
            for (field, value) in row.fixed_values() {
                fields.entry(field).or_default().fixed = Some(value);
            }
        }
        let only_for_models = model_safe_tool_table().ledger;
        rows.retain(|name, _| name.ledger != only_for_models);
        Self {
            rows: rows.into_iter().collect(),
        }
    }

    /// A row's place in [`Ledgers::rows`].
    pub(super) fn place(&self, name: &RowName) -> Option<usize> {
        self.rows.binary_search_by(|(it, _)| it.cmp(name)).ok()
    }

    /// Those of one ledger stand together.
    pub(super) fn rows(&self) -> Vec<PageRow> {
        let mut rows = Vec::with_capacity(self.rows.len());
        let mut command_count = 0;
        for (name, _) in &self.rows {
            let mut row = PageRow {
                ledger: name.ledger,
                id: name.id.clone(),
                labels: name.labels.clone(),
            };
            // A command goes by a number, so that no link or browser history holds its text.
            if name.ledger == WRITTEN_COMMANDS {
                row.id = format!("command:{command_count}");
                for text in &mut row.labels {
                    *text = shown_command(text, MAX_COMMAND_WIDTH);
                }
                command_count += 1;
            }
            rows.push(row);
        }
        rows
    }

    /// Adds a block for each ledger, with the fields of its rows in their order.
    pub(super) fn write(&self, document: &mut Document) {
        for rows in self.rows.chunk_by(|(a, _), (b, _)| a.ledger == b.ledger) {
            let fields = Vec::from_iter(rows.iter().map(|(_, fields)| fields));
            document.add(&format!("ledger-{}", rows[0].0.ledger.0), &fields);
        }
    }
}

fn book_of(record: &TaskRecord, changes: &PartsInChanges<'_>, options: &Options) -> Book {
    let (mut figures, mut frames) = (Figures::new(options), Frames::default());
    figures.add(record);
    frames.add(record);
    let mut book = figures.book();
    frames.post(&mut book);
    changes.post(record, &mut book);
    book
}

impl Entries {
    fn add(&mut self, task: usize, values: Vec<u64>) {
        for value in values {
            self.steps.push(task - self.last_task);
            self.values.push(value);
            self.last_task = task;
        }
    }
}
