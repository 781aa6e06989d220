//! Makes each call count once, across forks, resumes and copies.
//!
//! A copy of a task is nearly always all of it or the start of it, and is simply dropped. A task that shares
//! its first calls with another and then goes its own way is read again without them.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use tooltime_core::{Outcome, TaskRecord, Timestamp};

use crate::tasks::adopt::Kinship;
use crate::tasks::draft::{Mark, ReadTask};

/// What a task shares with those that are counted already.
pub(crate) struct Overlap {
    pub calls: FxHashSet<Mark>,
    /// When the shared start of the task ends.
    pub until: Timestamp,
}

/// The overlaps of one file's tasks, by their serial numbers.
pub(crate) type Overlaps = FxHashMap<usize, Overlap>;

/// Each task comes with the number of its file.
pub(crate) fn distinct(
    mut tasks: Vec<(usize, ReadTask)>,
    read_again: impl Fn(usize, &Overlaps) -> Vec<ReadTask>,
) -> Vec<(TaskRecord, Kinship)> {
    let mut best_first: Vec<usize> = (0..tasks.len()).collect();
    best_first.sort_by_cached_key(|&index| {
        let (file, task) = &tasks[index];
        let trace = &task.record.trace;
        let is_cut_off = (
            trace.outcome == Some(Outcome::Aborted),
            !task.record.is_over,
        );
        // A copy can seem longer than its original, since some forks stamp their last line anew.
        (
            Reverse(task.calls.len()),
            task.is_copy,
            Reverse(trace.task_wall_ms),
            Reverse(trace.unfinished_call_count),
            is_cut_off,
            // These may be told after its end.
            Reverse(trace.other_tokens.context()),
            *file,
            task.serial,
        )
    });

    let marks = tasks
        .iter()
        .map(|(_, task)| task.calls.len() + task.openers.len())
        .sum();
    let mut counted = FxHashSet::with_capacity_and_hasher(marks, Default::default());
    let mut is_kept = vec![false; tasks.len()];
    let mut overlapping = FxHashMap::<usize, Overlaps>::default();
    for index in best_first {
        let (file, task) = &tasks[index];
        let marks = if task.calls.is_empty() {
            &task.openers[..1]
        } else {
            &task.calls
        };
        match marks.iter().filter(|mark| counted.contains(*mark)).count() {
            0 => is_kept[index] = true,
            shared if shared == marks.len() => {}
            _ => {
                overlapping
                    .entry(*file)
                    .or_default()
                    .insert(task.serial, overlap(task, &counted));
            }
        }
        counted.extend(task.calls.iter().chain(&task.openers));
    }
    drop(counted);

    let mut is_kept = is_kept.into_iter();
    tasks.retain(|_| is_kept.next() == Some(true));
    tasks.extend(overlapping.iter().flat_map(|(&file, overlaps)| {
        let remainders = read_again(file, overlaps).into_iter();
        remainders
            .filter(|task| overlaps.contains_key(&task.serial))
            .map(move |task| (file, task))
    }));
    tasks
        .into_iter()
        .map(|(_, finished)| (finished.record, finished.kinship))
        .collect()
}

fn overlap(task: &ReadTask, counted: &FxHashSet<Mark>) -> Overlap {
    let trace = &task.record.trace;
    let shared = task
        .calls
        .iter()
        .take_while(|mark| counted.contains(*mark))
        .count();
    let shared_end = trace
        .calls
        .iter()
        .take(shared)
        .map(|call| call.span().end())
        .max()
        .unwrap_or_default();
    let own_start = trace
        .calls
        .get(shared)
        .map_or(shared_end, |call| call.start_offset_ms);
    Overlap {
        calls: task
            .calls
            .iter()
            .copied()
            .filter(|mark| counted.contains(mark))
            .collect(),
        until: trace.started_at + shared_end.min(own_start),
    }
}
