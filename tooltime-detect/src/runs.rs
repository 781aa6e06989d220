//! A task as detectors see it: one run for each call with its polls, and what changed between any two.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tooltime_core::{
    Call, CallEvidence, Digest, Ending, Evidence, Family, Intent, Millis, Operation, ResultKind, TaskTrace,
};

use crate::Thresholds;

/// Most calls are like no other, so a small group needs no allocation.
type Group<'r, 'a> = SmallVec<[&'r Run<'a>; 2]>;

pub(crate) struct Runs<'a> {
    /// In order of start.
    runs: Vec<Run<'a>>,
    user_input: Vec<Millis>,
    pub intent: Option<Intent>,
}

pub(crate) struct Run<'a> {
    pub call: &'a Call,
    pub seen: &'a CallEvidence,
    pub polls: Vec<u32>,
    pub end: Millis,
    pub ending: Ending,
    pub is_slow: bool,
    pub is_expensive: bool,
    pub is_empty: bool,
    /// The call that runs the subagent which made this one. A script's calls belong to the agent that wrote it.
    agent: Option<u32>,
    time: Millis,
    /// Whether it is a change for other calls.
    changes: bool,
    changes_before: usize,
    /// Earlier waits and test runs, during which a server or a tracker may have moved on.
    pauses_before: usize,
    scratch_writes_before: usize,
    overlaps_earlier_change: bool,
    overlaps_later_change: bool,
}

impl<'a> Runs<'a> {
    pub(crate) fn new(trace: &'a TaskTrace, evidence: &'a Evidence, thresholds: Thresholds) -> Self {
        let mut runs: Vec<Run<'a>> = Vec::with_capacity(trace.calls.len());
        for (call, seen) in trace.calls.iter().zip(&evidence.calls) {
            let find = |runs: &[Run<'_>], link: Option<u32>| {
                runs.binary_search_by_key(&link?, |run| run.call.sequence).ok()
            };
            let agent = find(&runs, call.parent).and_then(|parent| match seen.turn {
                // A subagent changes nothing but through its calls. Any other tool may.
                Some(_) => {
                    runs[parent].changes = false;
                    call.parent
                }
                None => runs[parent].agent,
            });
            match find(&runs, call.continues) {
                Some(origin) => runs[origin].add_poll(call, seen),
                None => runs.push(Run::new(call, seen, agent)),
            }
        }

        let (mut changes, mut pauses, mut scratch_writes, mut changing_until) = (0, 0, 0, Millis::ZERO);
        for run in &mut runs {
            run.is_slow = !run.seen.bounded_only && run.time >= thresholds.slow;
            run.is_expensive = !run.seen.bounded_only && run.time >= thresholds.expensive;
            (run.changes_before, run.pauses_before) = (changes, pauses);
            run.scratch_writes_before = scratch_writes;
            scratch_writes += usize::from(run.seen.writes_scratch);
            run.overlaps_earlier_change = changing_until > run.start();
            pauses += usize::from(run.seen.wait.is_some() || run.call.family == Family::Test);
            if run.changes {
                changes += 1;
                changing_until = changing_until.max(run.end);
            }
        }
        let mut next_change = None;
        for run in runs.iter_mut().rev() {
            run.overlaps_later_change = next_change.is_some_and(|start| start < run.end);
            next_change = if run.changes { Some(run.start()) } else { next_change };
        }

        let mut user_input = evidence.user_input.clone();
        user_input.sort_unstable();
        Self { runs, user_input, intent: trace.intent }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Run<'a>> {
        self.runs.iter()
    }

    /// The runs that each agent asked for itself. A subagent does not see what its parent or its siblings got.
    pub(crate) fn by_agent(&self) -> impl Iterator<Item = Group<'_, 'a>> {
        self.grouped(|run| (run.call.parent == run.agent).then_some(()))
    }

    /// One agent's runs that share a digest.
    pub(crate) fn alike(
        &self,
        digest: fn(&CallEvidence) -> Option<Digest>,
    ) -> impl Iterator<Item = Group<'_, 'a>> {
        self.grouped(move |run| digest(run.seen))
    }

    fn grouped<K: Eq + std::hash::Hash>(
        &self,
        key: impl Fn(&Run<'_>) -> Option<K>,
    ) -> impl Iterator<Item = Group<'_, 'a>> {
        let mut groups = FxHashMap::<_, Group<'_, 'a>>::default();
        for run in &self.runs {
            if let Some(key) = key(run) {
                groups.entry((run.agent, key)).or_default().push(run);
            }
        }
        groups.into_values()
    }

    /// Whether the agent had the first one's result, and no word from the user, when it asked for the second.
    pub(crate) fn follows(&self, earlier: &Run<'_>, later: &Run<'_>) -> bool {
        let input_before = |time| self.user_input.partition_point(|&input| input <= time);
        let same_turn = earlier.seen.turn.is_some() && earlier.seen.turn == later.seen.turn;
        earlier.end <= later.start()
            && !same_turn
            && input_before(earlier.start()) == input_before(later.start())
    }

    /// Whether the second run followed the first with nothing that could have altered its result.
    pub(crate) fn unchanged(&self, earlier: &Run<'_>, later: &Run<'_>) -> bool {
        // What lies outside the files changes by itself, and a process with any call that reaches it.
        let stood_still = match later.call.family {
            Family::Repository | Family::Test => true,
            _ if later.seen.build => true,
            Family::Process => {
                later.call.sequence <= earlier.polls.last().unwrap_or(&earlier.call.sequence) + 1
            }
            _ => later.pauses_before == earlier.pauses_before,
        };
        let scratch_writes = earlier.scratch_writes_before + usize::from(earlier.seen.writes_scratch);
        self.follows(earlier, later)
            && (!later.seen.uses_scratch || later.scratch_writes_before == scratch_writes)
            && later.changes_before == earlier.changes_before + usize::from(earlier.changes)
            && stood_still
            && !earlier.overlaps_earlier_change
            && !later.overlaps_later_change
    }

    /// Whether the second run only made again, at some cost, what the first had already given.
    pub(crate) fn repeats(&self, earlier: &Run<'_>, later: &Run<'_>) -> bool {
        later.is_expensive
            && (!later.call.mutates || later.seen.build)
            && later.seen.wait.is_none()
            && later.call.operation != Operation::TestFull
            && earlier.ending == Ending::Succeeded
            && self.unchanged(earlier, later)
    }
}

impl<'a> Run<'a> {
    fn new(call: &'a Call, seen: &'a CallEvidence, agent: Option<u32>) -> Self {
        Self {
            call,
            seen,
            polls: Vec::new(),
            end: call.span().end(),
            ending: seen.ending,
            is_slow: false,
            is_expensive: false,
            is_empty: call.result_kind == ResultKind::Empty,
            agent,
            time: call.run_time(),
            changes: call.mutates,
            changes_before: 0,
            pauses_before: 0,
            scratch_writes_before: 0,
            overlaps_earlier_change: false,
            overlaps_later_change: false,
        }
    }

    fn add_poll(&mut self, poll: &Call, seen: &CallEvidence) {
        self.polls.push(poll.sequence);
        self.end = self.end.max(poll.span().end());
        self.ending = seen.ending;
        self.is_empty &= poll.result_kind == ResultKind::Empty;
        self.time += poll.run_time();
        self.changes |= poll.mutates;
    }

    pub(crate) fn start(&self) -> Millis {
        self.call.start_offset_ms
    }

    /// Whether it failed by itself, as opposed to being stopped with the task.
    pub(crate) fn failed(&self) -> bool {
        matches!(self.ending, Ending::Failed | Ending::TimedOut)
    }

    pub(crate) fn searches_repository(&self) -> bool {
        self.call.family == Family::Repository && self.call.operation == Operation::Search
    }
}
