use tooltime_core::Family;

use super::{Explanation, Hits, high_if};
use crate::runs::{Task, Turn, TurnCall};

pub(super) const EXPLANATION: Explanation = Explanation {
    happened: "The same quick call ran many times in a row, each costing a round trip to the model.",
    instead: "Reuse the result. To wait for it to change, use one call that blocks.",
    refers_to: "Four or more turns in a row that make the same cheap calls, which succeed and change \
        nothing: all but the first.",
    stays_silent: "When anything else comes between, and for waits, polls and tests.",
    confidence: "high for files, and medium for a process, a server or a tracker, which change by \
        themselves",
    bad: &["ls dist", "ls dist", "ls dist", "ls dist"],
    good: &["ls dist"],
};

const MIN_TURNS: usize = 4;

pub(super) fn check(task: &Task<'_>, hits: &mut Hits) {
    for turns in &task.agents {
        for streak in turns.chunk_by(|a, b| is_repeat(a, b) && task.runs.is_undisturbed(a, b)) {
            if streak.len() >= MIN_TURNS {
                let is_local = streak[0]
                    .calls()
                    .all(|call| matches!(call.family, Family::Repository | Family::Shell));
                hits.calls(high_if(is_local), streak[1..].iter().flat_map(Turn::calls));
            }
        }
    }
}

fn is_repeat(earlier: &Turn<'_>, later: &Turn<'_>) -> bool {
    let is_same = |(a, b): (&TurnCall<'_>, &TurnCall<'_>)| {
        is_cheap_look(a) && is_cheap_look(b) && a.run.seen.identity == b.run.seen.identity
    };
    earlier.steps.len() == later.steps.len() && earlier.steps.iter().zip(&later.steps).all(is_same)
}

fn is_cheap_look(step: &TurnCall<'_>) -> bool {
    let run = step.run;
    // Tests are run again and again to catch one that is flaky.
    let only_looks = !run.call.mutates && !run.is_wait() && run.call.family != Family::Test;
    only_looks
        && !step.is_poll()
        && run.succeeded()
        && !run.is_expensive
        && run.seen.identity.is_some()
}
