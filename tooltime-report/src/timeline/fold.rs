//! How a long task is folded into few rows.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use tooltime_analysis::figures::Cause;
use tooltime_core::Millis;
use tooltime_core::format::number;

use super::Row;
use crate::format::one_line;

pub(super) const MAX_ROWS: usize = 40;
/// A call needs one such part of the time to keep a row of its own.
const SMALLEST_SHARE: u64 = 400;

/// The runs of rows that share one. A run has only calls of one parent, and what lies inside those.
///
/// The most notable rows stay, each with its parents. So does every subagent with a record of its inside, and
/// the row of its model.
pub(crate) fn folds(rows: &[Row], task_time: Millis) -> Vec<Range<usize>> {
    if rows.len() <= MAX_ROWS {
        return Vec::new();
    }
    let mut is_kept = vec![false; rows.len()];
    for (index, row) in rows.iter().enumerate() {
        let has_inside = rows
            .get(index + 1)
            .is_some_and(|next| next.depth > row.depth);
        if row.cause == Cause::Model || (row.is_subagent && has_inside) {
            keep(index, rows, &mut is_kept);
        }
    }
    let in_sight = |runs: &[Range<usize>]| {
        let hidden: usize = runs.iter().map(|run| run.len() - 1).sum();
        rows.len() - hidden
    };
    let mut folds = runs(rows, &is_kept);
    let room = in_sight(&folds) + MAX_ROWS - 1;

    let mut notable = Vec::from_iter(rows.iter().map(weight).zip(0..));
    notable
        .retain(|&(weight, index)| !is_kept[index] && weight >= task_time.get() / SMALLEST_SHARE);
    notable.sort_by_key(|&(weight, _)| Reverse(weight));
    for (_, index) in notable {
        keep(index, rows, &mut is_kept);
        let finer = runs(rows, &is_kept);
        if in_sight(&finer) > room {
            break;
        }
        folds = finer;
    }
    folds
}

/// A finding makes a call as notable as one that took four times as long.
fn weight(row: &Row) -> u64 {
    let time = row.time() + row.overlays.iter().map(|(_, span)| span.duration()).sum();
    time.get() * if row.marks.is_empty() { 1 } else { 4 }
}

/// Keeps a row and those that it lies inside.
fn keep(index: usize, rows: &[Row], is_kept: &mut [bool]) {
    let mut depth = usize::MAX;
    for earlier in (0..=index).rev() {
        if rows[earlier].depth < depth {
            depth = rows[earlier].depth;
            is_kept[earlier] = true;
        }
        if depth == 0 {
            break;
        }
    }
}

fn runs(rows: &[Row], is_kept: &[bool]) -> Vec<Range<usize>> {
    let (mut runs, mut start) = (Vec::new(), 0);
    while start < rows.len() {
        let depth = rows[start].depth;
        let goes_along = |&index: &usize| !is_kept[index] && rows[index].depth >= depth;
        let run = start..start + (start..rows.len()).take_while(goes_along).count();
        let sibling_count = rows[run.clone()].iter().filter(|it| it.depth == depth);
        // One call alone keeps its row, and what lies inside it may still fold.
        if sibling_count.count() > 1 {
            start = run.end;
            runs.push(run);
        } else {
            start += 1;
        }
    }
    runs
}

/// The rows, with one in the place of each fold.
pub(super) fn folded(rows: &[Row], folds: &[Range<usize>]) -> Vec<Row> {
    let (mut shown, mut next) = (Vec::new(), 0);
    for fold in folds {
        shown.extend_from_slice(&rows[next..fold.start]);
        shown.push(shared_row(&rows[fold.clone()]));
        next = fold.end;
    }
    shown.extend_from_slice(&rows[next..]);
    shown
}

/// The row that stands for a fold. It has no holders, since those stay with the rows inside it.
pub(crate) fn shared_row(run: &[Row]) -> Row {
    let mut counts = BTreeMap::<&str, usize>::new();
    for row in run {
        *counts.entry(&row.name).or_default() += 1;
    }
    let mut names: Vec<&str> = counts.keys().copied().collect();
    names.sort_by_key(|name| Reverse(counts[name]));
    let name = one_line(&format!("{} calls: {}", run.len(), names.join(", ")), 60);

    let mut shared = Row::new(name, Cause::Tool, Vec::new());
    shared.depth = run.first().map_or(0, |row| row.depth);
    for row in run {
        shared.spans.extend(&row.spans);
        shared.unwatched.extend(&row.unwatched);
        shared.overlays.extend(&row.overlays);
        shared.marks.extend(&row.marks);
        shared.failed |= row.failed;
        shared.precision = shared.precision.max(row.precision);
    }
    let failures = run.iter().filter(|row| row.failed).count() as u64;
    if failures > 0 {
        shared.details.push(format!("{} failed", number(failures)));
    }
    if run.iter().any(|row| row.has_background) {
        shared.details.push("partly in the background".into());
    }
    shared
}
