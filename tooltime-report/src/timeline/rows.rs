//! The rows of calls, and how a long task is folded into few.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use tooltime_analysis::figures::{Cause, call_name};
use tooltime_core::{Call, FoldedCall, Millis, Span, TaskRecord, union};

use crate::format::{one_line, shown_command};

const MAX_DEPTH: usize = 3;
const MAX_NAME_WIDTH: usize = 200;
/// In a folded task, a call needs one such part of the time to keep a row of its own.
const SMALLEST_SHARE: u64 = 400;

#[derive(Clone)]
pub(crate) struct Row {
    pub name: String,
    /// Whether the name is a real command.
    pub is_command: bool,
    pub cause: Cause,
    /// How many calls it lies inside.
    pub depth: usize,
    /// For calls, when they ran.
    pub spans: Vec<Span>,
    /// What else to draw: the parts of its calls' Tool Spans that were a wait or unclear, or a task's causes.
    pub overlays: Vec<(Cause, Span)>,
    /// The letters of the findings that refer to it.
    pub marks: BTreeSet<char>,
    pub failed: bool,
    pub inferred: bool,
    /// For a row of tasks, their active time.
    pub active: Option<Millis>,
    /// A line to go under it.
    pub remark: Option<String>,
}

impl Row {
    pub(super) fn new(name: String, cause: Cause, spans: Vec<Span>) -> Self {
        Self {
            name,
            is_command: false,
            cause,
            depth: 0,
            spans,
            overlays: Vec::new(),
            marks: BTreeSet::new(),
            failed: false,
            inferred: false,
            active: None,
            remark: None,
        }
    }

    pub(crate) fn time(&self) -> Millis {
        self.active
            .unwrap_or_else(|| union(self.spans.iter().copied()))
    }

    pub(crate) fn letters(&self) -> String {
        self.marks.iter().collect()
    }

    /// A finding makes a call as notable as one that took four times as long.
    fn weight(&self) -> u64 {
        let time = self.time() + self.overlays.iter().map(|(_, span)| span.duration()).sum();
        time.get() * if self.marks.is_empty() { 1 } else { 4 }
    }

    fn absorb(&mut self, other: &Self) {
        self.spans.extend(&other.spans);
        self.overlays.extend(&other.overlays);
        self.marks.extend(&other.marks);
        self.depth = self.depth.min(other.depth);
        self.failed |= other.failed;
        self.inferred |= other.inferred;
    }
}

/// A row for each call, with inner calls under the call that made them and polls on their command's row.
pub(super) fn of_calls(record: &TaskRecord, mut marks: BTreeMap<u32, BTreeSet<char>>) -> Vec<Row> {
    // Each row with the index of the outermost row that it lies inside.
    let mut rows: Vec<(usize, Row)> = Vec::new();
    let mut row_of = BTreeMap::<u32, usize>::new();
    let waits = record.trace.waits();
    for folded in record.trace.folded_calls() {
        let mut row = row_for(record, &folded, &waits);
        let mut root = rows.len();
        if let Some(&parent) = folded.call.parent.and_then(|parent| row_of.get(&parent)) {
            root = rows[parent].0;
            row.depth = (rows[parent].1.depth + 1).min(MAX_DEPTH);
        }
        for call in with_polls(&folded) {
            row.marks
                .extend(marks.remove(&call.sequence).unwrap_or_default());
            row_of.insert(call.sequence, rows.len());
        }
        rows.push((root, row));
    }
    rows.sort_by_key(|(root, _)| *root);
    rows.into_iter().map(|(_, row)| row).collect()
}

fn with_polls<'a>(folded: &FoldedCall<'a>) -> impl Iterator<Item = &'a Call> {
    [folded.call]
        .into_iter()
        .chain(folded.polls.iter().copied())
}

fn row_for(record: &TaskRecord, folded: &FoldedCall<'_>, waits: &[Span]) -> Row {
    let (trace, first) = (&record.trace, folded.call);
    let command = record
        .commands
        .get(&first.sequence)
        .map(|text| shown_command(text, MAX_NAME_WIDTH));
    let mut row = Row::new(
        command.unwrap_or_else(|| call_name(first).into()),
        Cause::Tool,
        Vec::new(),
    );
    row.is_command = record.commands.contains_key(&first.sequence);
    row.failed = folded.failed();
    for call in with_polls(folded) {
        row.spans.push(call.run_span());
        row.inferred |= call.is_inferred();
        row.overlays.extend(wait_before(call, waits));
        if call.unclear_ms > Millis::ZERO {
            row.overlays.push((Cause::Unclear, call.unclear_span()));
        }
    }
    if let Some(life) = first.process_ms {
        let whole = Span::new(Millis::ZERO, trace.task_wall_ms);
        row.spans
            .push(Span::from([first.run_span().start(), life]).within(whole));
    }
    row
}

/// Its approval, or else a wait that began inside its Tool Span and before it ran.
fn wait_before(call: &Call, waits: &[Span]) -> Option<(Cause, Span)> {
    if let Some(approval) = call.approval {
        return Some((Cause::Approval, approval.attended()));
    }
    let later = waits.partition_point(|wait| wait.start() < call.start_offset_ms);
    let wait = waits
        .get(later)
        .filter(|wait| wait.end() <= call.run_span().start())?;
    Some((Cause::Question, *wait))
}

/// The most notable rows stay, and each run of rows between them becomes one.
pub(super) fn fold(rows: Vec<Row>, max_rows: usize, length: Millis) -> Vec<Row> {
    if rows.len() <= max_rows {
        return rows;
    }
    let mut notable: Vec<(u64, usize)> = rows.iter().map(Row::weight).zip(0..).collect();
    notable.sort_by_key(|&(weight, _)| Reverse(weight));

    let mut cuts = BTreeSet::from([0, rows.len()]);
    for (weight, index) in notable {
        let added = [index, index + 1]
            .into_iter()
            .filter(|cut| !cuts.contains(cut))
            .count();
        if cuts.len() + added > max_rows + 1 || weight < length.get() / SMALLEST_SHARE {
            break;
        }
        cuts.extend([index, index + 1]);
    }
    cuts.iter()
        .zip(cuts.iter().skip(1))
        .map(|(&start, &end)| join(&rows[start..end]))
        .collect()
}

fn join(run: &[Row]) -> Row {
    let mut joined = run[0].clone();
    if run.len() > 1 {
        run[1..].iter().for_each(|row| joined.absorb(row));
        let mut counts = BTreeMap::<&str, usize>::new();
        run.iter()
            .for_each(|row| *counts.entry(&row.name).or_default() += 1);
        let mut names: Vec<&str> = counts.keys().copied().collect();
        names.sort_by_key(|name| Reverse(counts[name]));
        joined.is_command = false;
        joined.name = one_line(&format!("{} calls: {}", run.len(), names.join(", ")), 60);
    }
    joined
}
