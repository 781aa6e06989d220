//! The stretches of a task in which neither the model nor a tool was at work.

use serde::Serialize;
use tooltime_analysis::figures::Cause;
use tooltime_core::{HookEvent, Millis, PauseKind, Span, TaskTrace, attended};

use super::catalogue::Catalogue;

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct StretchKind {
    /// The cause whose colour it has.
    cause: &'static str,
    /// The name of its lane in a waterfall.
    lane: &'static str,
    /// Its row in the table of hooks.
    #[serde(skip_serializing_if = "Option::is_none")]
    hook: Option<HookEvent>,
}

/// Its kind, start and length, and what the table of hooks charges if that is less.
#[derive(Serialize)]
pub(super) struct StretchFacts(
    usize,
    Millis,
    Millis,
    #[serde(skip_serializing_if = "Option::is_none")] Option<Millis>,
);

impl StretchKind {
    fn of(cause: Cause) -> Self {
        Self {
            cause: cause.key(),
            lane: cause.name(),
            hook: None,
        }
    }
}

/// Approvals are kept on their calls, and only their time away is here.
pub(super) fn facts(trace: &TaskTrace, kinds: &mut Catalogue<StretchKind>) -> Vec<StretchFacts> {
    let mut stretches = Vec::new();
    let mut waits: Vec<Span> = trace
        .calls
        .iter()
        .filter_map(|call| call.approval)
        .map(|approval| approval.span)
        .collect();
    for pause in &trace.pauses {
        let (kind, span) = match pause.kind {
            PauseKind::Question => {
                waits.push(pause.span);
                (StretchKind::of(Cause::Question), attended(pause.span))
            }
            PauseKind::Hook => continue,
            PauseKind::Review => (StretchKind::of(Cause::Review), pause.span),
            PauseKind::Away => (StretchKind::of(Cause::Away), pause.span),
            PauseKind::Retry => (StretchKind::of(Cause::Retry), pause.span),
            PauseKind::Compaction => (StretchKind::of(Cause::Compaction), pause.span),
            PauseKind::Stall => (StretchKind::of(Cause::Stall), pause.span),
        };
        stretches.push((kind, span));
    }

    stretches.extend(
        waits
            .into_iter()
            .filter_map(away)
            .map(|span| (StretchKind::of(Cause::Away), span)),
    );

    let mut facts = Vec::new();
    for (pause, charged) in trace.hook_charges() {
        let hook = Some(pause.hook.unwrap_or(HookEvent::Other));
        let kind = kinds.index(StretchKind {
            hook,
            ..StretchKind::of(Cause::Hook)
        });
        let [start, length] = pause.span.into();
        facts.push(StretchFacts(
            kind,
            start,
            length,
            Some(charged).filter(|&it| it < length),
        ));
    }
    for (kind, span) in stretches {
        facts.push(StretchFacts(
            kinds.index(kind),
            span.start(),
            span.duration(),
            None,
        ));
    }
    facts
}

/// The part of a wait in which the user had gone away.
pub(super) fn away(wait: Span) -> Option<Span> {
    let rest = Span::new(attended(wait).end(), wait.end());
    (rest.duration() > Millis::ZERO).then_some(rest)
}
