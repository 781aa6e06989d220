//! Arithmetic on spans and durations.

use std::collections::BTreeSet;

use tooltime_core::{Call, Millis, PauseKind, Span, TaskTrace, union};

/// How long one of `spans` is open while none of `others` is.
pub(crate) fn time_outside(spans: impl IntoIterator<Item = Span>, others: &[Span]) -> Millis {
    union(spans.into_iter().chain(others.iter().copied())) - union(others.iter().copied())
}

/// The calls that do their own work. A subagent's or a script's time is that of its inner calls.
pub(crate) fn innermost_calls(trace: &TaskTrace) -> impl Iterator<Item = &Call> {
    let parents: BTreeSet<u32> = trace.calls.iter().filter_map(|call| call.parent).collect();
    trace
        .calls
        .iter()
        .filter(move |call| !parents.contains(&call.sequence))
}

/// Waits, stalls and unclear time, which neither a hook nor guidance can save.
pub(crate) fn idle_spans(trace: &TaskTrace) -> Vec<Span> {
    let stalls = trace
        .pauses
        .iter()
        .filter(|pause| pause.kind == PauseKind::Stall)
        .map(|pause| pause.span);
    let unclear = trace.calls.iter().map(Call::unclear_span);
    trace
        .waits()
        .into_iter()
        .chain(stalls)
        .chain(unclear)
        .collect()
}
