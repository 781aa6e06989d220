//! How long each kind of call usually takes in one session.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use tooltime_core::{Call, CallEvidence, Label, Millis};

use super::nature::Nature;
use super::{Asking, CallFacts};
use crate::tasks::draft::{Mark, mark};

const KEPT_TIMES: usize = 15;
/// Several approvals in a row must not make a quick command look slow by habit.
const LONGEST_USUAL_QUICK: Millis = Millis::new(30_000);

/// The latest times of each command, and of each kind of command.
#[derive(Default)]
pub(crate) struct UsualTimes(FxHashMap<Mark, VecDeque<Millis>>);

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
        for key in keys(call, seen).into_iter().flatten() {
            let times = self.0.entry(key).or_default();
            if times.len() == KEPT_TIMES {
                times.pop_front();
            }
            times.push_back(time);
        }
    }

    /// The time a third of the way up, since approvals only ever add. The call's own time is among those noted.
    pub(super) fn of(&self, call: &Call, seen: &CallEvidence, nature: Nature) -> Option<Millis> {
        let needed = match nature {
            Nature::Quick => 3,
            Nature::Open => 2,
            _ => return None,
        };
        let mut known = keys(call, seen)
            .into_iter()
            .flatten()
            .filter_map(|key| self.0.get(&key));
        let mut times: Vec<Millis> = known
            .find(|times| times.len() >= needed)?
            .iter()
            .copied()
            .collect();
        times.sort_unstable();
        let usual = times[(times.len() - 1) / 3];
        Some(if nature == Nature::Quick {
            usual.min(LONGEST_USUAL_QUICK)
        } else {
            usual
        })
    }
}

/// The same command, and then the same kind. Programs that the table does not know are not one kind.
fn keys(call: &Call, seen: &CallEvidence) -> [Option<Mark>; 2] {
    let kind = (call.label != Some(Label::OTHER))
        .then(|| mark((&call.tool_name, call.label, call.operation)));
    [seen.unfiltered.map(mark), kind]
}
