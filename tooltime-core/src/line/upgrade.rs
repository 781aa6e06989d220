//! Gives the lines of older releases today's shape, so that nothing else needs to know of them.

use crate::{
    Agent, Approval, Causes, Millis, ModelTurn, Operation, Pause, PauseKind, Span, Split,
    TaskTrace, attended, union,
};

/// The host of a line that names none. The TypeScript extension wrote those, and ran in no other.
pub(super) const FIRST_HOST: Agent = Agent::named("pi");

/// Release 1.0 stored the split, and when the turns and waits were. It did not say what each was for.
pub(super) fn from_split(trace: &mut TaskTrace, split: Split, turns: &[Span], waits: &[Span]) {
    let whole = Span::new(Millis::ZERO, trace.task_wall_ms);
    let waits: Vec<Span> = waits.iter().map(|wait| wait.within(whole)).collect();
    trace.causes = Some(causes(trace, split, &waits));

    if trace.model_turns.is_empty() {
        let bare_turn = |span: &Span| ModelTurn {
            span: span.within(whole),
            ..ModelTurn::default()
        };
        trace.model_turns = turns.iter().map(bare_turn).collect();
    }
    if trace.waits().is_empty() {
        for wait in waits {
            add_wait(trace, wait);
        }
    }
}

fn causes(trace: &TaskTrace, split: Split, waits: &[Span]) -> Causes {
    let all = || waits.iter().copied();
    let away_ms = (union(all()) - union(all().map(attended))).min(split.user_wait_ms);
    let approvals = all().filter(|&wait| working_call(trace, wait).is_some());
    let approval_ms = union(approvals.map(attended)).min(split.user_wait_ms - away_ms);
    Causes {
        approval_ms,
        question_ms: split.user_wait_ms - away_ms - approval_ms,
        away_ms,
        tool_ms: split.tool_ms,
        model_ms: split.model_ms,
        host_ms: split.other_ms,
        ..Causes::default()
    }
}

fn add_wait(trace: &mut TaskTrace, wait: Span) {
    let call = working_call(trace, wait).map(|index| &mut trace.calls[index]);
    match call.filter(|call| call.approval.is_none()) {
        Some(call) => {
            call.approval = Some(Approval {
                inferred: true,
                ..Approval::new(wait)
            })
        }
        None => trace.pauses.push(Pause::new(PauseKind::Question, wait)),
    }
}

/// The place of the call that the wait opened inside. Such a wait is taken to be its approval.
fn working_call(trace: &TaskTrace, wait: Span) -> Option<usize> {
    let started = trace
        .calls
        .partition_point(|call| call.start_offset_ms <= wait.start());
    let latest = started.checked_sub(1)?;
    let call = &trace.calls[latest];
    (wait.start() < call.span().end() && call.operation != Operation::Interact).then_some(latest)
}
