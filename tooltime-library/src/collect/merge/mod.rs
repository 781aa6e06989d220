//! Counts a task once, when stores, exports, a receiver and a transcript all hold it.

mod likeness;
mod twins;

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};
use tooltime_core::{Call, Id, TaskTrace};
use tooltime_report::Entry;

use self::likeness::copies;
use self::twins::{Twin, twins, version};

/// Each task once.
pub(crate) struct Merged {
    /// Those that a host or a hook recorded as they ran.
    pub recorded: Vec<Entry>,
    /// Those of transcripts, and the copies that stores, exports and baselines keep of such.
    pub transcribed: Vec<Entry>,
    /// The ids of those that a store, an export or a baseline holds.
    pub stored: FxHashSet<Id>,
    /// Those that only an envelope has.
    pub received: Vec<Entry>,
}

/// A recording says more than a transcript or a copy of one, and those say more than an envelope.
pub(crate) fn merge(stored: Vec<Entry>, received: Vec<Entry>, transcribed: Vec<Entry>) -> Merged {
    let (recorded, copied): (Vec<_>, Vec<_>) = stored
        .into_iter()
        .partition(|entry| entry.trace.mode.is_some());
    let ids = |entries: &[Entry]| {
        entries
            .iter()
            .map(|entry| entry.trace.task_id.clone())
            .collect::<Vec<_>>()
    };
    let (mut copied, mut transcribed) = join(copied, transcribed);
    let mut stored = FxHashSet::from_iter(ids(&copied));
    transcribed.append(&mut copied);
    let (recorded, transcribed) = join(recorded, transcribed);
    stored.extend(ids(&recorded));

    let received = without_copies(
        without_copies(latest_versions(received), &recorded),
        &transcribed,
    );
    Merged {
        recorded,
        transcribed,
        stored,
        received,
    }
}

/// Returns the stored tasks with what their twins add, and the transcripts' other tasks. Both are in order of start.
fn join(stored: Vec<Entry>, mut transcribed: Vec<Entry>) -> (Vec<Entry>, Vec<Entry>) {
    let mut stored = latest_versions(stored);
    sort_by_start(&mut transcribed);

    let mut commands = FxHashMap::<Id, Vec<(Call, String)>>::default();
    let mut twins = twins(&stored, &transcribed).into_iter();
    transcribed.retain_mut(|entry| {
        let Some(twin) = twins.next().flatten() else {
            return true;
        };
        absorb(&mut stored, twin, entry, &mut commands);
        false
    });
    sort_by_start(&mut stored);
    pair_commands(&mut stored, commands);
    (stored, transcribed)
}

/// The entries of `others` that are no copy of a stored task. `stored` is in order of start.
pub fn not_among(stored: &[Entry], mut others: Vec<Entry>) -> Vec<Entry> {
    sort_by_start(&mut others);
    let twins = twins(stored, &others);
    others
        .into_iter()
        .zip(twins)
        .filter(|(_, twin)| twin.is_none())
        .map(|(entry, _)| entry)
        .collect()
}

/// In place, since the entries may be most of the memory.
pub(crate) fn sort_by_start(entries: &mut [Entry]) {
    entries.sort_unstable_by(|a, b| {
        (a.trace.started_at, &a.trace.task_id).cmp(&(b.trace.started_at, &b.trace.task_id))
    });
}

/// One entry for each task, in order of start.
fn latest_versions(mut entries: Vec<Entry>) -> Vec<Entry> {
    entries.sort_by(|a, b| {
        let (a, b) = (&a.trace, &b.trace);
        (a.started_at, &a.task_id, version(b)).cmp(&(b.started_at, &b.task_id, version(a)))
    });
    entries.dedup_by(|older, latest| {
        let is_same = (&older.trace.task_id, older.trace.started_at)
            == (&latest.trace.task_id, latest.trace.started_at);
        if is_same {
            take_labels(latest, older);
        }
        is_same
    });
    entries
}

/// Gives the entry that stays what only its copy knows.
fn take_labels(kept: &mut Entry, copy: &mut Entry) {
    kept.project = kept.project.take().or(copy.project.take());
    kept.directory = kept.directory.take().or(copy.directory.take());
    kept.tag = kept.tag.take().or(copy.tag.take());
}

/// Moves what a transcript's task adds into its stored twin. Its commands are noted by task, and paired later.
fn absorb(
    stored: &mut [Entry],
    twin: Twin,
    entry: &mut Entry,
    commands: &mut FxHashMap<Id, Vec<(Call, String)>>,
) {
    let (Twin::Holds(index) | Twin::Outgrown(index)) = twin;
    let kept = &mut stored[index];
    take_labels(kept, entry);
    if let Twin::Outgrown(_) = twin {
        std::mem::swap(&mut kept.trace, &mut entry.trace);
        // A transcript does not say whether its task was guided.
        let old = &mut entry.trace;
        kept.trace.mode = old.mode.or(kept.trace.mode);
        kept.trace.arm = old.arm;
        kept.trace.policy_version = old.policy_version.take();
        kept.trace.injected_rule_ids = std::mem::take(&mut old.injected_rule_ids);
        kept.commands = std::mem::take(&mut entry.commands);
        return;
    }
    for (sequence, text) in std::mem::take(&mut entry.commands) {
        let Some(call) = entry.trace.call(sequence) else {
            continue;
        };
        // One task of a transcript may also span several live ones.
        let start = entry.trace.started_at + call.start_offset_ms;
        let holds_it = |other: &&Entry| {
            other.trace.session_id == entry.trace.session_id
                && (other.trace.started_at..other.trace.completed_at).contains(&start)
        };
        let since_the_task_began =
            |other: &&Entry| other.trace.started_at + likeness::DRIFT >= entry.trace.started_at;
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

fn pair_commands(stored: &mut [Entry], mut commands: FxHashMap<Id, Vec<(Call, String)>>) {
    for entry in stored {
        if let Some(commands) = commands.remove(&entry.trace.task_id) {
            entry.commands = pair(&entry.trace, commands);
        }
    }
}

/// Gives the commands, in order, to the stored calls of the same tool and label. Old traces have no labels.
fn pair(trace: &TaskTrace, commands: Vec<(Call, String)>) -> BTreeMap<u32, String> {
    let labelled = trace.calls.iter().any(|call| call.label.is_some());
    let kind = |call: &Call| {
        (
            call.tool_name.clone(),
            call.label.filter(|_| labelled).map(|label| label.as_str()),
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
fn without_copies(received: Vec<Entry>, known: &[Entry]) -> Vec<Entry> {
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
