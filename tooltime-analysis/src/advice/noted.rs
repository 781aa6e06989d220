//! One task, while the topics take their shares of it.

use tooltime_core::{
    Call, Claim, Family, FoldedCall, Millis, ModelTurn, NamedThing, Origin, Owner, TaskRecord,
    TaskTrace, Timing, is_name_of_a_wait,
};

use super::late::token_ms;
use super::log::TaskRef;
use crate::activity::Activities;

/// A task, with what several topics need to know of it.
pub(crate) struct NotedTask<'a> {
    pub record: &'a TaskRecord,
    pub trace: &'a TaskTrace,
    pub id: TaskRef,
    /// Its calls, each with its polls.
    pub runs: Vec<FoldedCall<'a>>,
    pub activities: Activities,
    /// See [`token_ms`].
    pub token_ms: Option<f64>,
}

impl<'a> NotedTask<'a> {
    pub(crate) fn new(record: &'a TaskRecord) -> Self {
        let trace = &record.trace;
        Self {
            record,
            trace,
            id: TaskRef::of(trace),
            runs: trace.folded_calls(),
            activities: Activities::of(trace),
            token_ms: token_ms(trace),
        }
    }

    /// The turns that the user's own choice of model and effort holds for, each with its place.
    pub(crate) fn own_turns(&self) -> impl Iterator<Item = (usize, &'a ModelTurn)> + use<'a> {
        let is_a_subagents = self.trace.origin == Origin::Background;
        let turns = self.trace.model_turns.iter().enumerate();
        turns.filter(move |(_, turn)| !is_a_subagents && turn.parent.is_none() && !turn.inferred)
    }

    /// Whether a call runs a script of the user's whose name says that it only waits.
    pub(crate) fn waits_by_name(&self, call: &Call) -> bool {
        let name = self.record.name_of(NamedThing::Script, call.span());
        call.family != Family::Test && !call.is_build() && name.is_some_and(is_name_of_a_wait)
    }

    /// The place of the turn that asked for a call, or for the script that made it.
    pub(crate) fn turn_of(&self, call: &Call) -> Option<usize> {
        self.trace.turn_of(call).map(|(index, _)| index)
    }
}

/// The time of a task that no topic has taken yet. What one takes, no later one gets, so nothing is saved twice.
///
/// It holds no wait for the user, no unclear time and no upper bound.
#[derive(Clone)]
pub(crate) struct Unclaimed<'a> {
    trace: &'a TaskTrace,
    calls: Vec<Held>,
    turns: Vec<Held>,
    pauses: Vec<Held>,
    /// For each turn, whether its wait for the first token is still free.
    waits: Vec<bool>,
    /// The place of the one turn whose start was taken, and how much of it.
    delay: Option<(usize, Millis)>,
}

/// How long something held its task up.
#[derive(Clone, Copy, Default)]
pub(crate) struct Held {
    pub time: Millis,
    /// The part in which nothing else did, and which the task would be shorter by without it.
    pub alone: Millis,
}

impl<'a> Unclaimed<'a> {
    pub(crate) fn all_of(trace: &'a TaskTrace) -> Self {
        let mut all = Self {
            trace,
            calls: vec![Held::default(); trace.calls.len()],
            turns: vec![Held::default(); trace.model_turns.len()],
            pauses: vec![Held::default(); trace.pauses.len()],
            waits: vec![true; trace.model_turns.len()],
            delay: None,
        };
        for slice in trace.slices() {
            let held = match (slice.owner, slice.claim) {
                (Some(Owner::Call(index)), Claim::Run | Claim::OuterRun)
                    if trace.calls[index].timing != Timing::Bounded =>
                {
                    &mut all.calls[index]
                }
                (Some(Owner::Turn(index)), _) => &mut all.turns[index],
                (Some(Owner::Pause(index)), _) if slice.is_active() => &mut all.pauses[index],
                _ => continue,
            };
            held.time += slice.span.duration();
            if slice.is_alone {
                held.alone += slice.span.duration();
            }
        }
        all
    }

    pub(crate) fn take_call(&mut self, call: &Call) -> Held {
        let index = self.trace.position(call.sequence);
        index.map_or_else(Held::default, |it| std::mem::take(&mut self.calls[it]))
    }

    /// A call together with its polls.
    pub(crate) fn take_run(&mut self, run: &FoldedCall<'_>) -> Held {
        let calls = run.polls.iter().copied().chain([run.call]);
        calls.map(|call| self.take_call(call)).sum()
    }

    pub(crate) fn take_turn(&mut self, index: usize) -> Held {
        self.waits[index] = false;
        std::mem::take(&mut self.turns[index])
    }

    /// Takes only what comes before a turn's writing, and leaves that. Tells whether it was free.
    pub(crate) fn take_wait(&mut self, index: usize) -> bool {
        std::mem::take(&mut self.waits[index])
    }

    /// Takes the start of the task's first turn, and leaves its thinking and writing.
    pub(crate) fn take_delay(&mut self, index: usize, delay: Millis) {
        self.turns[index].time = self.turns[index].time - delay;
        self.delay = Some((index, delay));
    }

    /// What was taken from the start of a turn.
    pub(crate) fn delay(&self, index: usize) -> Millis {
        self.delay
            .filter(|&(it, _)| it == index)
            .map_or(Millis::ZERO, |(_, delay)| delay)
    }

    pub(crate) fn take_pause(&mut self, index: usize) -> Held {
        std::mem::take(&mut self.pauses[index])
    }

    /// What has been taken since this was as `before`, each with its time. Of a wait, that is the whole turn's.
    pub(crate) fn taken_since(&self, before: &Self) -> Vec<(Owner, Millis)> {
        let mut taken = Vec::new();
        let mut add = |owner, time| taken.extend((time > Millis::ZERO).then_some((owner, time)));
        for (index, (was, is)) in before.calls.iter().zip(&self.calls).enumerate() {
            add(Owner::Call(index), was.time - is.time);
        }
        for (index, (was, is)) in before.turns.iter().zip(&self.turns).enumerate() {
            match before.waits[index] && !self.waits[index] {
                true => add(Owner::Turn(index), was.time),
                false => add(Owner::Turn(index), was.time - is.time),
            }
        }
        for (index, (was, is)) in before.pauses.iter().zip(&self.pauses).enumerate() {
            add(Owner::Pause(index), was.time - is.time);
        }
        taken
    }

    /// What is left of a call.
    pub(crate) fn call(&self, call: &Call) -> Millis {
        let index = self.trace.position(call.sequence);
        index.map_or(Millis::ZERO, |index| self.calls[index].time)
    }

    /// What is left of a turn.
    pub(crate) fn turn(&self, index: usize) -> Millis {
        self.turns[index].time
    }
}

impl std::iter::Sum for Held {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, held| Self {
            time: sum.time + held.time,
            alone: sum.alone + held.alone,
        })
    }
}
