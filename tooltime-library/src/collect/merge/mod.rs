//! Counts a task once, when stores, exports, a receiver and a transcript all hold it.

mod likeness;
mod twins;

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;
use tooltime_core::{Call, Id, Provenance, TaskRecord, TaskTrace};

use self::likeness::copies;
pub(super) use self::likeness::{DRIFT, did_the_same};
use self::twins::{Twin, twins, version};

/// Each task once, in order of start. This is the one rule for which version of a task counts:
///
/// 1. Of versions with one id, the one that ends latest, and then the one with the most calls.
/// 2. On a tie a transcript's, since a stored copy may have had its calls capped, and else the one given first.
/// 3. A live recording says more than the transcript of the same work, and anything says more than an envelope.
///
/// The version that counts takes from the others what only they know, such as the mode or the commands.
pub fn merge(records: Vec<TaskRecord>) -> Vec<TaskRecord> {
    let (mut recorded, mut copied, mut transcribed, mut received) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for record in records {
        match record.provenance {
            Provenance::Transcript => transcribed.push(record),
            Provenance::Envelope => received.push(record),
            _ if record.trace.mode.is_some() => recorded.push(record),
            // An export or a baseline keeps a transcript's task as it is, with no mode.
            _ => copied.push(record),
        }
    }
    let unrecorded = join(copied, transcribed);
    let mut all = join(recorded, unrecorded);
    all.extend(without_copies(latest_versions(received), &all));
    sort_by_start(&mut all);
    all
}

/// The stored tasks with what their twins add, and the others that have no twin, in order of start.
fn join(stored: Vec<TaskRecord>, mut others: Vec<TaskRecord>) -> Vec<TaskRecord> {
    let mut all = latest_versions(stored);
    sort_by_start(&mut others);

    let mut commands = FxHashMap::<Id, Vec<(Call, String)>>::default();
    let mut without_twin = Vec::new();
    for (twin, mut other) in twins(&all, &others).into_iter().zip(others) {
        match twin {
            Some(twin) => absorb(&mut all, twin, &mut other, &mut commands),
            None => without_twin.push(other),
        }
    }
    pair_commands(&mut all, commands);
    all.append(&mut without_twin);
    sort_by_start(&mut all);
    all
}

/// Tasks that start together are in order of id.
pub fn sort_by_start(records: &mut [TaskRecord]) {
    records.sort_unstable_by(|a, b| {
        (a.trace.started_at, &a.trace.task_id).cmp(&(b.trace.started_at, &b.trace.task_id))
    });
}

/// One record for each task, in order of start.
fn latest_versions(mut records: Vec<TaskRecord>) -> Vec<TaskRecord> {
    records.sort_by(|a, b| {
        let (a, b) = (&a.trace, &b.trace);
        (a.started_at, &a.task_id, version(b)).cmp(&(b.started_at, &b.task_id, version(a)))
    });
    records.dedup_by(|older, latest| {
        let is_same = (&older.trace.task_id, older.trace.started_at)
            == (&latest.trace.task_id, latest.trace.started_at);
        if is_same {
            take_labels(latest, older);
        }
        is_same
    });
    records
}

/// Gives the record that stays what only its copy knows.
fn take_labels(kept: &mut TaskRecord, copy: &mut TaskRecord) {
    // An export of an earlier release has only the checkout's key, which the copy knows the project of.
    let knows_better = copy.checkout_key.is_some() && copy.checkout_key == kept.project;
    if kept.project.is_none() || knows_better {
        kept.project = copy.project.take();
        kept.checkout_key = copy.checkout_key.take();
    }
    kept.project_name = kept.project_name.take().or(copy.project_name.take());
    kept.directory = kept.directory.take().or(copy.directory.take());
    kept.about = kept.about.take().or(copy.about.take());
    kept.tag = kept.tag.take().or(copy.tag.take());
}

/// Moves what a transcript's task adds into its stored twin. Its commands are noted by task, and paired later.
fn absorb(
    stored: &mut [TaskRecord],
    twin: Twin,
    record: &mut TaskRecord,
    commands: &mut FxHashMap<Id, Vec<(Call, String)>>,
) {
    let (Twin::Holds(index) | Twin::Outgrown(index)) = twin;
    let kept = &mut stored[index];
    take_labels(kept, record);
    if let Twin::Outgrown(_) = twin {
        std::mem::swap(&mut kept.trace, &mut record.trace);
        // A transcript does not say whether its task was guided.
        let old = &mut record.trace;
        kept.trace.mode = old.mode.or(kept.trace.mode);
        kept.trace.arm = old.arm;
        kept.trace.policy_version = old.policy_version.take();
        kept.trace.injected_rule_ids = std::mem::take(&mut old.injected_rule_ids);
        kept.commands = std::mem::take(&mut record.commands);
        kept.asked = std::mem::take(&mut record.asked);
        kept.names = std::mem::take(&mut record.names);
        return;
    }
    // A name is found by its span, which only the same clock gives.
    if kept.trace.started_at == record.trace.started_at {
        kept.names = std::mem::take(&mut record.names);
    }
    for (sequence, text) in std::mem::take(&mut record.commands) {
        let Some(call) = record.trace.call(sequence) else {
            continue;
        };
        // One task of a transcript may also span several live ones.
        let start = record.trace.started_at + call.start_offset_ms;
        let holds_it = |other: &&TaskRecord| {
            other.trace.session_id == record.trace.session_id
                && (other.trace.started_at..other.trace.completed_at).contains(&start)
        };
        let since_the_task_began =
            |other: &&TaskRecord| other.trace.started_at + DRIFT >= record.trace.started_at;
        let earlier = stored[..index]
            .iter()
            .rev()
            .take_while(since_the_task_began)
            .find(holds_it);
        let holder = earlier
            .filter(|_| start < stored[index].trace.started_at)
            .unwrap_or(&stored[index]);
        commands
            .entry(holder.trace.task_id.clone())
            .or_default()
            .push((call.clone(), text));
    }
}

fn pair_commands(stored: &mut [TaskRecord], mut commands: FxHashMap<Id, Vec<(Call, String)>>) {
    for record in stored {
        if let Some(commands) = commands.remove(&record.trace.task_id) {
            record.commands = pair(&record.trace, commands);
        }
    }
}

/// Gives the commands, in order, to the stored calls of the same tool and label. Old traces have no labels.
fn pair(trace: &TaskTrace, commands: Vec<(Call, String)>) -> BTreeMap<u32, String> {
    let labelled = trace.calls.iter().any(|call| call.label.is_some());
    let kind = |call: &Call| {
        (
            call.tool_name.clone(),
            call.label.filter(|_| labelled).map(|label| label.stem()),
        )
    };
    let mut queues = BTreeMap::<_, VecDeque<String>>::new();
    for (call, text) in commands {
        queues.entry(kind(&call)).or_default().push_back(text);
    }
    let command = |call: &Call| Some((call.sequence, queues.get_mut(&kind(call))?.pop_front()?));
    trace.calls.iter().filter_map(command).collect()
}

/// An envelope has no ids, so it is known by its looks. `known` is in order of start.
fn without_copies(received: Vec<TaskRecord>, known: &[TaskRecord]) -> Vec<TaskRecord> {
    let mut is_taken = vec![false; known.len()];
    let mut unknown = Vec::new();
    for envelope in received {
        let copy = copies(known, &envelope).find(|&index| !is_taken[index]);
        match copy {
            Some(index) => is_taken[index] = true,
            None => unknown.push(envelope),
        }
    }
    unknown
}
