//! Finds the stored copy of each task of a transcript.

use rustc_hash::FxHashMap;
use tooltime_agents::runs_as_extension;
use tooltime_core::{Id, Millis, Origin, TaskRecord, TaskTrace, Timestamp};

use super::likeness::{DRIFT, copies};

/// How a stored task relates to a task of a transcript.
#[derive(Clone, Copy)]
pub(super) enum Twin {
    /// The stored task at this position holds all of it.
    Holds(usize),
    /// The stored task at this position is a copy of it, or of an earlier version.
    Outgrown(usize),
}

/// For each of `others`, its twin among `stored`. Both are in order of start.
pub(super) fn twins(stored: &[TaskRecord], others: &[TaskRecord]) -> Vec<Option<Twin>> {
    let ids: FxHashMap<&Id, usize> = stored
        .iter()
        .enumerate()
        .map(|(index, record)| (&record.trace.task_id, index))
        .collect();
    let mut twins = vec![None; others.len()];
    let mut is_taken = vec![false; stored.len()];

    // Hooks and exports store what was read from a transcript, under the same id.
    for (twin, other) in twins.iter_mut().zip(others) {
        let Some(&index) = ids.get(&other.trace.task_id) else {
            continue;
        };
        let (old, new) = (&stored[index].trace, &other.trace);
        // The stored copy may have had its calls capped, so the transcript also wins a tie.
        let is_as_new = version(new) >= version(old);
        *twin = Some(if is_as_new {
            Twin::Outgrown(index)
        } else {
            Twin::Holds(index)
        });
        is_taken[index] = new.completed_at >= old.completed_at;
    }

    // A live recording has an id of its own, and one of them may span several tasks of the transcript.
    let mut sessions = FxHashMap::<&Id, StoredSession>::default();
    for (index, record) in stored
        .iter()
        .enumerate()
        .filter(|&(index, _)| !is_taken[index])
    {
        sessions
            .entry(&record.trace.session_id)
            .or_default()
            .tasks
            .push(index);
    }
    for (twin, other) in twins
        .iter_mut()
        .zip(others)
        .filter(|(twin, _)| twin.is_none())
    {
        let session = sessions.get_mut(&other.trace.session_id);
        let holder = session.and_then(|session| session.holder(stored, &other.trace));
        // Hooks store a background agent apart from the task that it runs beside.
        let is_apart = |index: usize| {
            let origins = [other.trace.origin, stored[index].trace.origin];
            origins.contains(&Origin::Background) && !runs_as_extension(other.trace.host)
        };
        if let Some(index) = holder.filter(|&index| !is_apart(index)) {
            *twin = Some(Twin::Holds(index));
            is_taken[index] = true;
        }
    }

    // What is left can only be known by its looks, so a stored task stands for one at most.
    for (twin, other) in twins
        .iter_mut()
        .zip(others)
        .filter(|(twin, _)| twin.is_none())
    {
        if let Some(index) = copies(stored, other).find(|&index| !is_taken[index]) {
            *twin = Some(Twin::Holds(index));
            is_taken[index] = true;
        }
    }
    twins
}

/// Of two versions of a task, the later one is the greater.
pub(super) fn version(trace: &TaskTrace) -> (Timestamp, u64, Option<u32>) {
    // Some tokens are told only after a task's end.
    (
        trace.completed_at,
        trace.call_count(),
        trace.other_tokens.context(),
    )
}

/// The stored tasks of one session.
#[derive(Default)]
struct StoredSession {
    /// Positions among all the stored tasks, in order of start.
    tasks: Vec<usize>,
    /// What the twin of the transcript's previous task holds beyond what the transcript has shown so far.
    rest: Option<Rest>,
}

#[derive(Clone, Copy)]
struct Rest {
    index: usize,
    calls: u64,
    time: Millis,
}

impl StoredSession {
    /// The stored task that holds the transcript's next task.
    ///
    /// After a suspend the transcript goes on hours later, perhaps as a new task, while the live recording has
    /// counted none of those hours. So its second half overlaps nothing, and fits what the first half left over.
    fn holder(&mut self, stored: &[TaskRecord], task: &TaskTrace) -> Option<usize> {
        let previous = self.rest.take();
        let rest = match self.overlapping(stored, task) {
            Some(index) => previous
                .filter(|rest| rest.index == index)
                .unwrap_or_else(|| {
                    let trace = &stored[index].trace;
                    Rest {
                        index,
                        calls: trace.call_count(),
                        time: trace.task_wall_ms,
                    }
                }),
            None => previous.filter(|rest| {
                let is_left_over = rest.time > DRIFT || rest.calls > 0;
                is_left_over
                    && task.call_count() <= rest.calls
                    && task.task_wall_ms <= rest.time + DRIFT
            })?,
        };
        let calls = rest.calls.saturating_sub(task.call_count());
        self.rest = Some(Rest {
            calls,
            time: rest.time - task.task_wall_ms,
            ..rest
        });
        Some(rest.index)
    }

    /// The last task to start before this one ends, if it reaches past this one's start.
    fn overlapping(&self, stored: &[TaskRecord], task: &TaskTrace) -> Option<usize> {
        let end = task.completed_at.max(task.started_at + Millis::new(1));
        let earlier = &self.tasks[..self
            .tasks
            .partition_point(|&index| stored[index].trace.started_at < end)];
        earlier
            .last()
            .copied()
            .filter(|&index| stored[index].trace.completed_at > task.started_at)
    }
}
