//! The part of a Tool Span that can hold the call's own approval, review and run.

use tooltime_core::{Call, Millis, TaskTrace};

use super::CallFacts;
use super::nature::runs_alongside;

/// Calls of one response are stamped together, so those that can hold a call up are near it.
const QUEUE_LENGTH: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Window {
    /// When its hooks, and the calls that it had to wait for, were done.
    pub ready: Millis,
    /// When every call that ended before it was done. No wait is put earlier, since results are often written in order.
    pub alone: Millis,
    /// When the hooks after it began.
    pub end: Millis,
}

impl Window {
    pub(super) fn of(trace: &TaskTrace, index: usize, facts: &CallFacts) -> Self {
        let call = &trace.calls[index];
        let span = call.span();
        let end = (span.end() - facts.hooks_after).max(span.start());
        let start = facts.not_before.map_or(span.start(), |at| {
            at.since(trace.started_at).max(span.start())
        });
        let mut ready = start;
        let mut alone = start.max(last_answer(trace, index, facts, end));
        for other in siblings(trace, index, facts)
            .filter(|other| (other.span().end(), other.sequence) < (span.end(), call.sequence))
        {
            alone = alone.max(other.span().end());
            let is_ahead =
                other.sequence < call.sequence && !(runs_alongside(other) && runs_alongside(call));
            if facts.queues && is_ahead {
                ready = ready.max(other.span().end());
            }
        }
        Self {
            ready: ready.min(end),
            alone: alone.min(end),
            end,
        }
    }
}

/// Counts each call's earlier ones back to the first that was not yet over. For most calls there is none.
pub(super) fn count_calls_ahead(trace: &TaskTrace, facts: &mut [CallFacts]) {
    let mut first_open = 0;
    for (index, call) in trace.calls.iter().enumerate() {
        while first_open < index {
            // A command that its script left behind may still wait for approval after its span.
            let began = facts[first_open].began.map(|at| at.since(trace.started_at));
            let end = trace.calls[first_open].span().end();
            if end.max(began.unwrap_or_default()) > call.start_offset_ms {
                break;
            }
            first_open += 1;
        }
        facts[index].calls_ahead = (index - first_open).min(QUEUE_LENGTH);
    }
}

/// The other calls of the same agent or script that can have been open beside this one.
fn siblings<'a>(
    trace: &'a TaskTrace,
    index: usize,
    facts: &CallFacts,
) -> impl Iterator<Item = &'a Call> + use<'a> {
    let call = &trace.calls[index];
    let earlier = trace.calls[..index].iter().rev().take(facts.calls_ahead);
    let later = trace.calls[index + 1..].iter().take(QUEUE_LENGTH);
    let later = later.take_while(|other| other.start_offset_ms < call.span().end());
    earlier
        .chain(later)
        .filter(|other| other.parent == call.parent)
}

/// When the user last answered for a sibling, up to `until`. They answer one question at a time.
pub(super) fn last_answer(
    trace: &TaskTrace,
    index: usize,
    facts: &CallFacts,
    until: Millis,
) -> Millis {
    let answers = siblings(trace, index, facts)
        .filter_map(|other| other.approval)
        .map(|approval| approval.span.end());
    answers.filter(|&at| at <= until).max().unwrap_or_default()
}
