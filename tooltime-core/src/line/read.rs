//! Reads a line of any release. What only a later release knows is dropped, or becomes unknown.

use serde::{Deserialize, Deserializer, de};

use super::{SCHEMA_VERSION, upgrade};
use crate::decode::Term;
use crate::{
    Agent, Arm, Call, Causes, Confidence, Finding, FindingCode, HookEvent, HostVersion, Id, Intent,
    Millis, Mode, ModelTurn, Origin, Outcome, Pause, PauseKind, PermissionMode, PolicyVersion,
    RuleId, Span, Split, Subagent, TaskTrace, Timestamp, Tokens,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StoredTrace {
    #[serde(rename = "schemaVersion", deserialize_with = "known_version")]
    _version: (),
    task_id: Id,
    session_id: Id,
    started_at: Timestamp,
    completed_at: Timestamp,
    outcome: Term<Outcome>,
    mode: Term<Mode>,
    intent: Option<Term<Intent>>,
    policy_version: Option<Term<PolicyVersion>>,
    #[serde(default)]
    injected_rule_ids: Vec<Term<RuleId>>,
    task_wall_ms: Millis,
    tool_wall_ms: Millis,
    tool_call_ms: Millis,
    suspected_waste_ms: Millis,
    calls: Vec<Call>,
    findings: Vec<StoredFinding>,
    #[serde(default)]
    dropped_call_count: u32,
    #[serde(default)]
    dropped_failure_count: u32,
    split: Option<Split>,
    arm: Option<Term<Arm>>,
    host: Option<Term<Agent>>,
    host_version: Option<Term<HostVersion>>,
    #[serde(default)]
    turns: Vec<Span>,
    #[serde(default)]
    waits: Vec<Span>,
    causes: Option<Causes>,
    origin: Option<Term<Origin>>,
    permission_mode: Option<Term<PermissionMode>>,
    #[serde(default)]
    model_turns: Vec<ModelTurn>,
    #[serde(default)]
    other_tokens: Tokens,
    #[serde(default)]
    pauses: Vec<StoredPause>,
    #[serde(default)]
    subagents: Vec<Subagent>,
    #[serde(default)]
    unfinished_call_count: u32,
    #[serde(default)]
    review_ms: Millis,
    #[serde(default)]
    clock_stepped: bool,
    #[serde(default)]
    bounded_turns: bool,
}

#[derive(Deserialize)]
struct StoredPause {
    kind: Term<PauseKind>,
    span: Span,
    hook: Option<Term<HookEvent>>,
    #[serde(default)]
    recorded: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredFinding {
    code: Term<FindingCode>,
    confidence: Term<Confidence>,
    call_sequences: Vec<u32>,
    suspected_waste_ms: Millis,
    round_trip_ms: Option<Millis>,
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<(), D::Error> {
    match u8::deserialize(deserializer)? {
        SCHEMA_VERSION => Ok(()),
        _ => Err(de::Error::custom("expected schema version 1")),
    }
}

impl From<StoredTrace> for TaskTrace {
    fn from(stored: StoredTrace) -> Self {
        let split = stored
            .split
            .filter(|split| split.total() == stored.task_wall_ms);
        let causes = stored.causes.map(|causes| Causes {
            review_ms: stored.review_ms.min(causes.host_ms),
            ..causes
        });
        let mut trace = Self {
            task_id: stored.task_id,
            session_id: stored.session_id,
            started_at: stored.started_at,
            completed_at: stored.completed_at,
            outcome: stored.outcome.known(),
            mode: stored.mode.known(),
            intent: stored.intent.and_then(Term::known),
            policy_version: stored.policy_version.and_then(Term::known),
            injected_rule_ids: stored
                .injected_rule_ids
                .into_iter()
                .filter_map(Term::known)
                .collect(),
            task_wall_ms: stored.task_wall_ms,
            tool_wall_ms: stored.tool_wall_ms,
            tool_call_ms: stored.tool_call_ms,
            suspected_waste_ms: stored.suspected_waste_ms,
            calls: stored.calls,
            findings: stored
                .findings
                .into_iter()
                .filter_map(StoredFinding::known)
                .collect(),
            dropped_call_count: stored.dropped_call_count,
            dropped_failure_count: stored.dropped_failure_count,
            causes: causes.filter(|causes| Some(causes.split()) == split),
            arm: stored.arm.and_then(Term::known),
            host: match stored.host {
                Some(host) => host.known().unwrap_or(Agent::OTHER),
                None => upgrade::FIRST_HOST,
            },
            host_version: stored.host_version.and_then(Term::known),
            // A prompt's task stores no origin, so an unknown one is at least no prompt.
            origin: match stored.origin {
                Some(origin) => origin.known().unwrap_or(Origin::WakeUp),
                None => Origin::Prompt,
            },
            permission_mode: stored.permission_mode.and_then(Term::known),
            model_turns: stored.model_turns,
            other_tokens: stored.other_tokens,
            pauses: stored
                .pauses
                .into_iter()
                .filter_map(StoredPause::known)
                .collect(),
            subagents: stored.subagents,
            unfinished_call_count: stored.unfinished_call_count,
            clock_stepped: stored.clock_stepped,
            bounded_turns: stored.bounded_turns,
            dropped_turns: Vec::new(),
            dropped_waits: Vec::new(),
        };
        trace.restore_invariants();
        let whole = Span::new(Millis::ZERO, trace.task_wall_ms);
        let [turns, waits] = [stored.turns, stored.waits].map(|mut spans| {
            spans.iter_mut().for_each(|span| *span = span.within(whole));
            spans
        });
        match (trace.causes, split) {
            (None, Some(split)) => upgrade::from_split(&mut trace, split, &turns, &waits),
            _ => trace.note_dropped(turns, waits),
        }
        trace
    }
}

impl StoredPause {
    fn known(self) -> Option<Pause> {
        Some(Pause {
            kind: self.kind.known()?,
            span: self.span,
            hook: self
                .hook
                .map(|event| event.known().unwrap_or(HookEvent::Other)),
            is_recorded_review: self.recorded,
        })
    }
}

impl StoredFinding {
    fn known(self) -> Option<Finding> {
        Some(Finding {
            code: self.code.known()?,
            confidence: self.confidence.known()?,
            call_sequences: self.call_sequences,
            suspected_waste_ms: self.suspected_waste_ms,
            round_trip_ms: self.round_trip_ms,
        })
    }
}
