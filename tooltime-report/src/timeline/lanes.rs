//! The rows above the calls: the model, waits and the other pauses.

use std::collections::BTreeMap;

use tooltime_analysis::figures::Cause;
use tooltime_core::format::count;
use tooltime_core::{Approval, Cover, Millis, Pause, PauseKind, Span, TaskTrace, attended, union};

use super::Row;

/// Those that have a span.
pub(super) fn of(trace: &TaskTrace) -> Vec<Row> {
    let mut lanes = model_lanes(trace);
    let approvals: Vec<Approval> = trace
        .calls
        .iter()
        .filter_map(|call| call.approval)
        .collect();
    lanes.push(Row {
        inferred: approvals.iter().any(|approval| approval.inferred),
        ..lane(
            "approval",
            Cause::Approval,
            approvals.iter().map(Approval::attended).collect(),
        )
    });
    let pauses = |kind| {
        trace
            .pauses
            .iter()
            .filter(move |pause| pause.kind == kind)
            .map(|pause| pause.span)
    };

    lanes.push(lane(
        "question",
        Cause::Question,
        pauses(PauseKind::Question).map(attended).collect(),
    ));

    // The cap has cut off what these were for.
    let unexplained = trace.dropped_waits.iter().copied().map(attended);
    lanes.push(Row::new(
        "waiting for you".into(),
        Cause::Question,
        unexplained.collect(),
    ));

    let mut hooks = BTreeMap::<_, Vec<Span>>::new();
    for pause in &trace.pauses {
        if let Some(event) = pause.hook {
            hooks.entry(event).or_default().push(pause.span);
        }
    }
    lanes.extend(
        hooks
            .into_iter()
            .map(|(event, spans)| lane(&format!("{event} hook"), Cause::Hook, spans)),
    );
    lanes.push(lane(
        "failed request",
        Cause::Retry,
        pauses(PauseKind::Retry).collect(),
    ));
    lanes.push(lane(
        "compaction",
        Cause::Compaction,
        pauses(PauseKind::Compaction).collect(),
    ));
    lanes.push(Row {
        inferred: trace.pauses.iter().any(Pause::is_inferred_review),
        ..lane(
            "automatic review",
            Cause::Review,
            pauses(PauseKind::Review).collect(),
        )
    });
    lanes.push(Row::new("away".into(), Cause::Away, away(trace)));
    lanes.push(Row {
        inferred: true,
        ..lane("stall", Cause::Stall, pauses(PauseKind::Stall).collect())
    });
    lanes.retain(|lane| !lane.spans.is_empty());
    lanes
}

fn lane(noun: &str, cause: Cause, spans: Vec<Span>) -> Row {
    Row::new(count(spans.len() as u64, noun), cause, spans)
}

/// The turns, and under them thinking and writing if the host tells them apart.
fn model_lanes(trace: &TaskTrace) -> Vec<Row> {
    let spans = trace.turn_spans();
    let name = format!("model, {}", count(spans.len() as u64, "turn"));
    let inferred = trace.bounded_turns || trace.own_turns().any(|turn| turn.inferred);
    let mut lanes = vec![Row {
        inferred,
        ..Row::new(name, Cause::Model, spans)
    }];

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
            inferred: trace.bounded_turns,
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
