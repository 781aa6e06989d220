//! Finds a sleep of the machine, where the host states how long the task was awake.

use std::cmp::Reverse;

use tooltime_core::{Cover, Millis, Pause, PauseKind, Span, TaskTrace, Timing, union};

use super::inactive_spans;

/// The host's clock and its timestamps agree to within this.
const SLACK: Millis = Millis::new(5_000);

/// Something that went on while the machine may have slept, by its index.
#[derive(Clone, Copy)]
enum Work {
    Turn(usize),
    Pause(usize),
    Run(usize),
    /// It is a wait either way.
    Approval,
}

/// Books this much of the task as stalls: first where nothing is known to have gone on, then in the longest work.
pub(crate) fn cut_out_sleep(trace: &mut TaskTrace, slept: Millis) {
    let mut left = slept - union(inactive_spans(trace));
    if left <= SLACK {
        return;
    }
    let busy = work(trace);
    let idle = idle_stretches(trace, &busy)
        .into_iter()
        .map(|span| (None, span));
    let busy = busy.into_iter().map(|(work, span)| (Some(work), span));
    let mut stretches: Vec<(Option<Work>, Span)> = idle.chain(busy).collect();
    // One sleep lies in one stretch, so an idle one comes first only if it can hold most of it.
    stretches.sort_by_key(|&(work, span)| {
        let holds_it = work.is_none() && span.duration() + span.duration() >= left;
        Reverse((holds_it, span.duration()))
    });
    let mut while_idle = Vec::new();
    for (work, span) in stretches {
        let sleep = Span::from([span.start(), left]).within(span);
        if sleep.duration() <= SLACK {
            break;
        }
        left = left - sleep.duration();
        match work {
            Some(Work::Approval) => continue,
            Some(work) => shorten(trace, work, Span::new(sleep.end(), span.end())),
            None => while_idle.push(sleep),
        }
        trace.pauses.push(Pause::new(PauseKind::Stall, sleep));
    }
    shorten_approvals(trace, while_idle);
}

/// An approval that only a delay spoke for is among these.
fn idle_stretches(trace: &TaskTrace, busy: &[(Work, Span)]) -> Vec<Span> {
    let runs = trace.calls.iter().map(|call| call.run_span());
    let pauses = trace.pauses.iter().map(|pause| pause.span);
    let others = busy.iter().map(|&(_, span)| span);
    let whole = Span::new(Millis::ZERO, trace.task_wall_ms);
    Cover::of(runs.chain(pauses).chain(others)).gaps_in(whole)
}

/// A run time that the host states was taken by the clock that stood still, and so holds no sleep.
fn work(trace: &TaskTrace) -> Vec<(Work, Span)> {
    let mut work = Vec::new();
    for (index, turn) in trace.model_turns.iter().enumerate() {
        work.push((Work::Turn(index), turn.span));
    }
    for (index, pause) in trace.pauses.iter().enumerate() {
        if matches!(
            pause.kind,
            PauseKind::Retry | PauseKind::Compaction | PauseKind::Review
        ) {
            work.push((Work::Pause(index), pause.span));
        }
    }
    for (index, call) in trace.calls.iter().enumerate() {
        work.extend(
            call.run_ms
                .is_none()
                .then(|| (Work::Run(index), call.span())),
        );
        let recorded = call.approval.filter(|approval| !approval.inferred);
        work.extend(recorded.map(|approval| (Work::Approval, approval.span)));
    }
    work
}

fn shorten(trace: &mut TaskTrace, work: Work, awake: Span) {
    match work {
        Work::Turn(index) => {
            let turn = &mut trace.model_turns[index];
            (turn.span, turn.thinking_ms, turn.inferred) = (awake, None, true);
        }
        Work::Pause(index) => trace.pauses[index].span = awake,
        Work::Run(index) => {
            let call = &mut trace.calls[index];
            (call.run_ms, call.timing) = (Some(awake.duration()), Timing::Rebuilt);
        }
        Work::Approval => {}
    }
}

/// An approval that was inferred from a delay keeps only what follows the last sleep in it.
fn shorten_approvals(trace: &mut TaskTrace, mut sleeps: Vec<Span>) {
    sleeps.sort_unstable();
    for call in &mut trace.calls {
        let Some(mut approval) = call.approval else {
            continue;
        };
        let begun = sleeps.partition_point(|sleep| sleep.start() < approval.span.end());
        let last_sleep = sleeps[..begun].last();
        if let Some(sleep) = last_sleep.filter(|sleep| sleep.end() > approval.span.start()) {
            approval.span = Span::new(sleep.end(), approval.span.end());
            call.approval = Some(approval).filter(|it| it.refused || it.span.duration() > SLACK);
        }
    }
}
