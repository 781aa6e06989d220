//! The rows above the calls: the model, waits and the other pauses.

use std::collections::BTreeMap;

use tooltime_analysis::figures::{Cause, Holder};
use tooltime_core::format::count;
use tooltime_core::{
    Approval, Claim, Cover, HookEvent, Millis, ModelTurn, Owner, Pause, PauseKind, Span, TaskTrace,
    attended, union,
};

use super::{Precision, Row};

/// Those that have a span.
pub(super) fn of(trace: &TaskTrace) -> Vec<Row> {
    let mut lanes = model_lanes(trace);
    let approvals = Vec::from_iter(trace.calls.iter().filter_map(|call| call.approval));
    let waits = approvals.iter().map(Approval::attended).collect();
    lanes.push(Row {
        precision: Precision::inferred_if(approvals.iter().any(|it| it.inferred)),
        ..lane("approval", Cause::Approval, waits)
    });
    let pauses = Vec::from_iter(trace.pauses.iter().enumerate());
    let of_kind = |noun, cause, kind| {
        let its = pauses.iter().copied().filter(|(_, it)| it.kind == kind);
        pause_lane(noun, cause, its.collect())
    };
    let mut questions = of_kind("question", Cause::Question, PauseKind::Question);
    questions.spans = questions.spans.into_iter().map(attended).collect();
    lanes.push(questions);

    // The cap has cut off what these were for.
    let unexplained = trace.dropped_waits.iter().copied().map(attended);
    lanes.push(Row::new(
        "waiting for you".into(),
        Cause::Question,
        unexplained.collect(),
    ));

    let mut hooks = BTreeMap::<HookEvent, Vec<_>>::new();
    for &(index, pause) in pauses.iter().filter(|(_, it)| it.kind == PauseKind::Hook) {
        let event = pause.hook.unwrap_or(HookEvent::Other);
        hooks.entry(event).or_default().push((index, pause));
    }
    for (event, runs) in hooks {
        lanes.push(pause_lane(&format!("{event} hook"), Cause::Hook, runs));
    }
    lanes.push(of_kind("failed request", Cause::Retry, PauseKind::Retry));
    lanes.push(of_kind(
        "compaction",
        Cause::Compaction,
        PauseKind::Compaction,
    ));
    lanes.push(Row {
        precision: Precision::inferred_if(trace.pauses.iter().any(Pause::is_inferred_review)),
        ..of_kind("automatic review", Cause::Review, PauseKind::Review)
    });
    lanes.push(Row {
        holders: vec![Holder::Away],
        ..Row::new("away".into(), Cause::Away, away(trace))
    });
    lanes.push(Row {
        precision: Precision::Inferred,
        ..of_kind("stall", Cause::Stall, PauseKind::Stall)
    });
    lanes.retain(|lane| !lane.spans.is_empty());
    lanes
}

/// The time in which nothing else went on. There is none where the trace has lost some of what did.
pub(super) fn of_the_host(trace: &TaskTrace) -> Option<Row> {
    let silences = trace.slices().into_iter();
    let silences = silences.filter(|slice| slice.claim == Claim::Host);
    let spans = silences.map(|slice| slice.span).collect();
    let lane = Row {
        holders: vec![Holder::Host],
        ..Row::new("the host's own work".into(), Cause::Host, spans)
    };
    let is_whole = lane.time() == Cause::Host.of(&trace.causes?);
    (is_whole && !lane.spans.is_empty()).then_some(lane)
}

fn lane(noun: &str, cause: Cause, spans: Vec<Span>) -> Row {
    Row::new(count(spans.len() as u64, noun), cause, spans)
}

fn pause_lane(noun: &str, cause: Cause, pauses: Vec<(usize, &Pause)>) -> Row {
    let holder = |&(index, _): &(usize, _)| Holder::Own(Owner::Pause(index));
    Row {
        holders: pauses.iter().map(holder).collect(),
        ..lane(noun, cause, pauses.iter().map(|(_, it)| it.span).collect())
    }
}

/// The row of some turns, each with its place. `spans` also has those that a cap has cut.
pub(super) fn turn_row(trace: &TaskTrace, turns: &[(usize, &ModelTurn)], spans: Vec<Span>) -> Row {
    let name = format!("model, {}", count(spans.len() as u64, "turn"));
    let is_inferred = trace.bounded_turns || turns.iter().any(|(_, turn)| turn.inferred);
    let holder = |&(index, _): &(usize, _)| Holder::Own(Owner::Turn(index));
    Row {
        precision: Precision::inferred_if(is_inferred),
        holders: turns.iter().map(holder).collect(),
        ..Row::new(name, Cause::Model, spans)
    }
}

/// The turns, and under them thinking and writing if the host tells them apart.
fn model_lanes(trace: &TaskTrace) -> Vec<Row> {
    let mut turns = Vec::from_iter(trace.model_turns.iter().enumerate());
    turns.retain(|(_, turn)| turn.parent.is_none());
    let mut lanes = vec![turn_row(trace, &turns, trace.turn_spans())];

    let (mut thinking, mut writing) = (Vec::new(), Vec::new());
    for turn in trace.own_turns() {
        let thought_until = turn.span.start() + turn.thinking_ms.unwrap_or_default();
        thinking.extend(
            turn.thinking_ms
                .map(|_| Span::new(turn.span.start(), thought_until)),
        );
        writing.push(Span::new(thought_until, turn.span.end()));
    }
    if !thinking.is_empty() {
        lanes.push(Row {
            depth: 1,
            precision: Precision::inferred_if(trace.bounded_turns),
            ..Row::new("thinking".into(), Cause::Model, thinking)
        });
        lanes.push(Row {
            depth: 1,
            ..Row::new("writing".into(), Cause::Model, writing)
        });
    }
    lanes
}

fn away(trace: &TaskTrace) -> Vec<Span> {
    let rests = trace
        .waits()
        .into_iter()
        .map(|wait| Span::new(attended(wait).end(), wait.end()));
    let pauses = trace
        .pauses
        .iter()
        .filter(|pause| pause.kind == PauseKind::Away)
        .map(|pause| pause.span);
    rests
        .chain(pauses)
        .filter(|span| span.duration() > Millis::ZERO)
        .collect()
}

/// Time away and stalls, in order and joined where they touch.
pub(super) fn gaps(trace: &TaskTrace) -> Vec<Span> {
    let mut spans = away(trace);
    spans.extend(
        trace
            .pauses
            .iter()
            .filter(|pause| pause.kind == PauseKind::Stall)
            .map(|pause| pause.span),
    );
    let gaps = Cover::of(spans).into_spans();
    // With nothing else to draw, the gaps are the task.
    if union(gaps.iter().copied()) >= trace.task_wall_ms {
        Vec::new()
    } else {
        gaps
    }
}
