//! How long each kind of call usually takes in one session.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tooltime_core::{Call, CallEvidence, Label, Millis};

use super::delays::Delays;
use super::nature::Nature;
use super::{Asking, CallFacts};
use crate::tasks::draft::{Mark, mark};

const KEPT_TIMES: usize = 15;
/// Several approvals in a row must not make a quick command look slow by habit.
const LONGEST_USUAL_QUICK: Millis = Millis::new(30_000);

/// A long session forgets the commands that were not among its latest calls, so that a bookmark stays small.
const REMEMBERED_CALLS: u64 = 1_000;

/// The latest times of each command, and of each kind of command.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct UsualTimes {
    /// How many calls have been noted.
    calls: u64,
    commands: FxHashMap<Mark, Times>,
    kinds: FxHashMap<Mark, Times>,
    pub(super) delays: Delays,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Times {
    /// The number of the last call.
    call: u64,
    latest: Latest,
}

/// The last few of some times.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Latest(VecDeque<Millis>);

impl Latest {
    pub(super) fn push(&mut self, time: Millis) {
        self.0.push_back(time);
        if self.0.len() > KEPT_TIMES {
            self.0.pop_front();
        }
    }

    pub(super) fn times(&self) -> impl Iterator<Item = Millis> {
        self.0.iter().copied()
    }

    /// The time a third of the way up, since waits only ever add. `None` if there are fewer than `needed`.
    pub(super) fn usual(&self, needed: usize) -> Option<Millis> {
        let mut times: Vec<Millis> = self.times().collect();
        times.sort_unstable();
        (times.len() >= needed).then(|| times[(times.len() - 1) / 3])
    }
}

impl UsualTimes {
    /// Takes a run time, or the longest that the call can have run.
    pub(super) fn note(
        &mut self,
        call: &Call,
        seen: &CallEvidence,
        facts: &CallFacts,
        time: Millis,
    ) {
        // Hosts that never leave time unclear need no such memory.
        if !facts.queues && facts.asked != Asking::Likely {
            return;
        }
        self.calls += 1;
        let (command, kind) = keys(call, seen);
        for (known, key) in [(&mut self.commands, command), (&mut self.kinds, kind)] {
            let Some(key) = key else { continue };
            let times = known.entry(key).or_default();
            times.latest.push(time);
            times.call = self.calls;
        }
        if self.calls.is_multiple_of(REMEMBERED_CALLS) {
            self.commands
                .retain(|_, times| times.call + REMEMBERED_CALLS > self.calls);
        }
    }

    /// That of the same command, or else of its kind. The call's own time is among those noted.
    pub(super) fn of(&self, call: &Call, seen: &CallEvidence, nature: Nature) -> Option<Millis> {
        let needed = match nature {
            Nature::Quick => 3,
            Nature::Open => 2,
            _ => return None,
        };
        let (command, kind) = keys(call, seen);
        let of_command = command.and_then(|key| self.commands.get(&key));
        let of_kind = kind.and_then(|key| self.kinds.get(&key));
        let mut known = of_command.into_iter().chain(of_kind);
        let usual = known.find_map(|times| times.latest.usual(needed))?;
        Some(if nature == Nature::Quick {
            usual.min(LONGEST_USUAL_QUICK)
        } else {
            usual
        })
    }
}

/// The same command, and then the same kind. Programs that the table does not know are not one kind.
fn keys(call: &Call, seen: &CallEvidence) -> (Option<Mark>, Option<Mark>) {
    // By their words, since another release may number them differently.
    let kind = (
        call.tool_name.as_str(),
        call.label.map(Label::as_str),
        call.operation.as_str(),
    );
    let is_one_kind = call.label != Some(Label::OTHER);
    (seen.unfiltered.map(mark), is_one_kind.then(|| mark(kind)))
}
