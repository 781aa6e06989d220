//! Counts a subagent that has a transcript of its own inside the task that waited for it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::mem::take;

use rustc_hash::FxHashMap;
use tooltime_core::{Call, Family, Id, Millis, Origin, Span, TaskRecord, TaskTrace};

use super::Settled;
use crate::tasks::draft::{Mark, mark};

/// How far a subagent's lines may be stamped outside the call that it ran in.
const SLACK: Millis = Millis::new(2_000);
/// A call that returns sooner did not wait for anything.
const SHORTEST_WAIT: Millis = Millis::new(500);

/// What ties a task to those of other transcripts.
#[derive(Clone, Default)]
pub(crate) struct Kinship {
    /// The session that began its own, as a subagent.
    pub parent_session: Option<Mark>,
    /// Whether the parent's task is only a wrapper around this one, as for a review.
    pub is_wrapped: bool,
    /// How a parent's call may name its transcript, other than by the session's id.
    pub file: Option<Mark>,
    /// The sessions or files that its calls name as their subagents.
    pub children: Vec<Mark>,
    /// For each subagent whose call the host names: its session or file, and that call's number.
    pub callers: Vec<(Mark, u32)>,
    /// The tools with which a parent begins it and waits for it, if its host has such.
    pub handled_with: &'static [&'static str],
}

impl Kinship {
    /// Whether it is a subagent that has no session of its own, and so is known by its file.
    fn shares_its_session(&self) -> bool {
        !self.handled_with.is_empty() && self.file.is_some()
    }
}

/// `tasks` must be in order of start, and stay so.
pub(crate) fn nest(tasks: Vec<(TaskRecord, Kinship)>) -> Settled {
    let mut families = Families::default();
    for (index, (task, kinship)) in tasks.iter().enumerate() {
        // A subagent that works under its parent's session id is no parent of its siblings.
        if !kinship.shares_its_session() {
            let of_session = families.by_session.entry(session_of(&task.trace));
            of_session.or_default().push(index);
        }
        families.by_child.extend(
            kinship
                .children
                .iter()
                .map(|&child| (child, session_of(&task.trace))),
        );
    }
    let mut pairs: Vec<(usize, usize)> = (0..tasks.len())
        .filter_map(|child| Some((child, families.parent_of(child, &tasks)?)))
        .collect();
    // The latest first, so that a subagent has taken in its own before its parent takes it in.
    pairs.sort_unstable_by_key(|&(child, _)| Reverse(child));

    let (mut tasks, mut kinships): (Vec<Option<TaskRecord>>, Vec<Kinship>) = tasks
        .into_iter()
        .map(|(task, kinship)| (Some(task), kinship))
        .unzip();
    let mut adopted = Vec::new();
    for (child, parent) in pairs {
        let Ok([parent_slot, child_slot]) = tasks.get_disjoint_mut([parent, child]) else {
            continue;
        };
        if kinships[child].is_wrapped {
            let wrapper = parent_slot.take_if(|wrapper| wrapper.trace.call_count() == 0);
            adopted.extend(wrapper.map(|wrapper| wrapper.trace.task_id));
        } else if let Some(task) = parent_slot
            && let Ok([of_parent, of_child]) = kinships.get_disjoint_mut([parent, child])
        {
            adopted.extend(join(task, of_parent, child_slot, of_child));
        }
    }
    Settled {
        tasks: tasks.into_iter().flatten().collect(),
        adopted,
    }
}

#[derive(Default)]
struct Families {
    by_session: FxHashMap<Mark, Vec<usize>>,
    /// The session whose call names a session or a file.
    by_child: FxHashMap<Mark, Mark>,
}

impl Families {
    /// The parent session's task that was under way when this one began.
    fn parent_of(&self, child: usize, tasks: &[(TaskRecord, Kinship)]) -> Option<usize> {
        let (task, kinship) = &tasks[child];
        let naming = [Some(session_of(&task.trace)), kinship.file]
            .iter()
            .flatten()
            .find_map(|name| self.by_child.get(name));
        let candidates = self
            .by_session
            .get(naming.or(kinship.parent_session.as_ref())?)?;
        let began = task.trace.started_at;
        let earlier = candidates.partition_point(|&index| tasks[index].0.trace.started_at <= began);
        let parent = *candidates[..earlier].last()?;
        (began <= tasks[parent].0.trace.completed_at).then_some(parent)
    }
}

fn session_of(trace: &TaskTrace) -> Mark {
    mark(trace.session_id.as_str())
}

/// Gives the child's id if it has become part of the parent.
fn join(
    parent: &mut TaskRecord,
    of_parent: &mut Kinship,
    child_slot: &mut Option<TaskRecord>,
    kinship: &Kinship,
) -> Option<Id> {
    let child = child_slot.as_mut()?;
    let ended_within = child.trace.completed_at <= parent.trace.completed_at + SLACK;
    let names = [Some(session_of(&child.trace)), kinship.file];
    let naming = of_parent
        .callers
        .iter()
        .filter(|(name, _)| names.contains(&Some(*name)));
    let naming = Vec::from_iter(naming.map(|&(_, sequence)| sequence));
    let callers = callers(&parent.trace, &child.trace, kinship.handled_with, &naming);
    let is_whole = parent.trace.dropped_call_count == 0 && child.trace.dropped_call_count == 0;
    if !ended_within || !is_whole || callers.is_empty() {
        child.trace.origin = Origin::Background;
        // Its prompt was the model's own writing.
        child
            .about
            .iter_mut()
            .for_each(|about| about.prompts.clear());
        return None;
    }
    let child = child_slot.take()?;
    let id = child.trace.task_id.clone();
    let later_by = child.trace.started_at.since(parent.trace.started_at);
    let whole = Span::new(Millis::ZERO, parent.trace.task_wall_ms);
    for mut named in child.names {
        let start = named.span.start() + later_by;
        named.span = Span::from([start, named.span.duration()]).within(whole);
        parent.names.push(named);
    }
    parent.names.sort_by_key(|named| named.span);
    let (own, adopted) = parent.trace.adopt(child.trace, &callers);
    for (_, sequence) in &mut of_parent.callers {
        *sequence = own[*sequence as usize - 1];
    }
    parent.commands = renumbered([
        (take(&mut parent.commands), &own),
        (child.commands, &adopted),
    ]);
    parent.asked = renumbered([(take(&mut parent.asked), &own), (child.asked, &adopted)]);
    Some(id)
}

/// Joins texts that are keyed by sequence number, each map under the new numbers of its calls.
fn renumbered(maps: [(BTreeMap<u32, String>, &[u32]); 2]) -> BTreeMap<u32, String> {
    let mut joined = BTreeMap::new();
    for (texts, sequences) in maps {
        joined.extend(
            texts
                .into_iter()
                .map(|(sequence, text)| (sequences[sequence as usize - 1], text)),
        );
    }
    joined
}

/// The call that began the subagent and those that waited for it, or none if nothing waited.
///
/// `naming` are the calls that name it as theirs.
fn callers(parent: &TaskTrace, child: &TaskTrace, tools: &[&str], naming: &[u32]) -> Vec<u32> {
    let start = child.started_at.since(parent.started_at);
    let life = Span::new(start, start + child.task_wall_ms);
    let holds_its_life = |sequence: &&u32| {
        let span = parent.call(**sequence).map(Call::span).unwrap_or_default();
        span.start() <= life.start()
            && life.start() < span.end()
            && life.end() <= span.end() + SHORTEST_WAIT
    };
    if let Some(&own_call) = naming.iter().find(holds_its_life) {
        return vec![own_call];
    }
    let handles_agents = |call: &&Call| {
        call.parent.is_none()
            && call.label.is_none()
            && call.continues.is_none()
            && call.family != Family::Repository
            && (tools.is_empty() || tools.contains(&call.tool_name.as_str()))
    };
    let calls = || parent.calls.iter().filter(handles_agents);
    let waited = calls().filter(|call| call.run_span().within(life).duration() >= SHORTEST_WAIT);
    let mut callers: Vec<u32> = waited.map(|call| call.sequence).collect();
    if let Some(&first_wait) = callers.first() {
        let began_it = calls().rfind(|call| call.start_offset_ms <= start);
        if let Some(call) = began_it.filter(|call| call.sequence < first_wait) {
            callers.insert(0, call.sequence);
        }
    }
    callers
}
