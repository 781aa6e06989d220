//! Books the delay before a run as automatic review. Where the host does not record that, it is what nothing else explains.

use tooltime_core::{Call, Cover, Millis, Pause, PauseKind, Span, TaskTrace};

use super::delays::QUICKEST_REVIEW;
use super::nature::{is_harmless, is_question};
use super::{CallFacts, Review, inactive_spans, run_start};

/// A review is a request, and is given up by then. Any longer silence is a stall.
const LONGEST_REVIEW: Millis = Millis::new(600_000);

/// Takes calls whose runs and approvals are settled, each with the earliest instant at which its review can have begun.
pub(super) fn note(trace: &mut TaskTrace, reviewed: &[(usize, Millis)], facts: &[CallFacts]) {
    if reviewed.is_empty() {
        return;
    }
    let inactive = Cover::of(inactive_spans(trace));
    for &(index, from) in reviewed {
        let (call, facts) = (&trace.calls[index], &facts[index]);
        let is_file_tool = call.label.is_none() && !is_reviewed(call, facts);
        if call.approval.is_some() || is_question(call) || is_file_tool {
            continue;
        }
        let began = facts.began.map(|at| at.since(trace.started_at));
        let until = run_start(call, began).min(trace.task_wall_ms) - call.unclear_ms;
        let delays = inactive.gaps_in(Span::new(from, until)).into_iter();
        for delay in delays.filter(|delay| delay.duration() >= QUICKEST_REVIEW) {
            let review = Span::from([delay.start(), LONGEST_REVIEW]).within(delay);
            trace.pauses.push(Pause::new(PauseKind::Review, review));
            if review != delay {
                let rest = Span::new(review.end(), delay.end());
                trace.pauses.push(Pause::new(PauseKind::Stall, rest));
            }
        }
    }
}

/// Whether a model judges such a call before it runs, unless a rule that left no record allows it.
pub(super) fn is_reviewed(call: &Call, facts: &CallFacts) -> bool {
    match facts.review {
        Review::No => false,
        Review::Possible => !(is_harmless(call) || call.is_edit() && call.stays_in_project()),
        Review::Certain => true,
    }
}
