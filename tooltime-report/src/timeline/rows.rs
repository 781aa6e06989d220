//! The rows of a timeline, and how a long task is folded into few.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use tooltime_core::{Millis, Span, union};

use crate::Entry;
use crate::analysis::{Part, call_name};
use crate::format::one_line;

const MAX_DEPTH: usize = 3;
const MAX_NAME_WIDTH: usize = 200;
/// In a folded task, a call needs one such part of the time to keep a row of its own.
const SMALLEST_SHARE: u64 = 400;

#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub name: String,
    pub part: Part,
    /// How many calls it lies inside.
    pub depth: usize,
    pub spans: Vec<Span>,
    /// The parts of a call's span in which it waited for the user.
    pub waited: Vec<Span>,
    /// The letters of the findings that refer to it.
    pub marks: BTreeSet<char>,
    pub failed: bool,
    pub inferred: bool,
}

impl Row {
    pub(super) fn new(name: String, part: Part, spans: Vec<Span>) -> Self {
        let (waited, marks) = Default::default();
        Self { name, part, depth: 0, spans, waited, marks, failed: false, inferred: false }
    }

    pub(crate) fn time(&self) -> Millis {
        union(self.spans.iter().copied())
    }

    pub(crate) fn letters(&self) -> String {
        self.marks.iter().collect()
    }

    fn absorb(&mut self, other: &Self) {
        self.spans.extend(&other.spans);
        self.marks.extend(&other.marks);
        self.depth = self.depth.min(other.depth);
        self.failed |= other.failed;
        self.inferred |= other.inferred;
    }
}

/// A row for each call, with inner calls under the call that made them and polls on their command's row.
pub(super) fn of_calls(entry: &Entry, mut marks: BTreeMap<u32, BTreeSet<char>>) -> Vec<Row> {
    // Each row with the index of the outermost row that it lies inside.
    let mut rows: Vec<(usize, Row)> = Vec::new();
    let mut row_of = BTreeMap::<u32, usize>::new();
    for call in &entry.trace.calls {
        let command = entry.commands.get(&call.sequence).map(|text| one_line(text, MAX_NAME_WIDTH));
        let parent = call.parent.and_then(|parent| row_of.get(&parent)).map(|&index| &rows[index]);
        let (root, depth) = parent.map_or((rows.len(), 0), |(root, parent)| (*root, parent.depth + 1));
        let row = Row {
            depth: depth.min(MAX_DEPTH),
            marks: marks.remove(&call.sequence).unwrap_or_default(),
            failed: call.is_error,
            inferred: call.inferred,
            ..Row::new(command.unwrap_or_else(|| call_name(call).into()), Part::Tool, vec![call.span()])
        };
        let origin = call.continues.and_then(|origin| row_of.get(&origin).copied());
        row_of.insert(call.sequence, origin.unwrap_or(rows.len()));
        match origin {
            Some(index) => rows[index].1.absorb(&row),
            None => rows.push((root, row)),
        }
    }
    rows.sort_by_key(|(root, _)| *root);
    rows.into_iter().map(|(_, row)| row).collect()
}

/// The most notable rows stay, and each run of rows between them becomes one.
pub(super) fn fold(rows: Vec<Row>, max_rows: usize, length: Millis) -> Vec<Row> {
    if rows.len() <= max_rows {
        return rows;
    }
    // A finding makes a call as notable as one that took four times as long.
    let weight = |row: &Row| row.time().get() * if row.marks.is_empty() { 1 } else { 4 };
    let mut notable: Vec<(u64, usize)> = rows.iter().map(weight).zip(0..).collect();
    notable.sort_by_key(|&(weight, _)| Reverse(weight));

    let mut cuts = BTreeSet::from([0, rows.len()]);
    for (weight, index) in notable {
        let added = [index, index + 1].into_iter().filter(|cut| !cuts.contains(cut)).count();
        if cuts.len() + added > max_rows + 1 || weight < length.get() / SMALLEST_SHARE {
            break;
        }
        cuts.extend([index, index + 1]);
    }
    cuts.iter().zip(cuts.iter().skip(1)).map(|(&start, &end)| join(&rows[start..end])).collect()
}

fn join(run: &[Row]) -> Row {
    let mut joined = run[0].clone();
    if run.len() > 1 {
        run[1..].iter().for_each(|row| joined.absorb(row));
        let mut counts = BTreeMap::<&str, usize>::new();
        run.iter().for_each(|row| *counts.entry(&row.name).or_default() += 1);
        let mut names: Vec<&str> = counts.keys().copied().collect();
        names.sort_by_key(|name| Reverse(counts[name]));
        joined.name = one_line(&format!("{} calls: {}", run.len(), names.join(", ")), 60);
    }
    joined
}

/// Shows which part of a call was an approval or a question, and so no work of the tool's.
pub(super) fn mark_waits(rows: &mut [Row], waits: &[Span]) {
    for row in rows {
        let overlaps =
            row.spans.iter().take(1).flat_map(|&span| waits.iter().map(move |wait| wait.within(span)));
        row.waited = overlaps.filter(|overlap| overlap.duration() > Millis::ZERO).collect();
    }
}
