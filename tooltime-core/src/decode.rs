//! Reading stored Task Traces. No stored text is trusted, and none is repeated in an error.

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{
    Agent, Approval, Call, Confidence, Family, Finding, FindingCode, Fingerprint, HookEvent, Label,
    Millis, Operation, Origin, Outcome, Pause, PauseKind, ResultKind, RuleId, Scope, Span,
    TaskTrace, Timing, ToolId,
};

/// Text did not have the form that was asked for. The message gives the form, never the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {0}")]
pub struct Invalid(pub(crate) &'static str);

/// Why a line is not a Task Trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// It is not JSON, as when a write was cut short.
    #[error("torn or not JSON")]
    Torn,
    /// It is JSON, with another `schemaVersion` or without the fields of a Task Trace.
    #[error("not a Task Trace of schema version 1")]
    Unrecognised,
}

impl TaskTrace {
    /// Decodes one line of the store. Unknown optional terms, findings and rules are dropped.
    pub fn from_json(line: &[u8]) -> Result<Self, DecodeError> {
        let text = str::from_utf8(line).map_err(|_| DecodeError::Torn)?;
        let mut trace: Self = serde_json::from_str(text).map_err(|error| {
            if error.is_data() {
                DecodeError::Unrecognised
            } else {
                DecodeError::Torn
            }
        })?;
        trace.restore_invariants();
        Ok(trace)
    }

    fn restore_invariants(&mut self) {
        let task = Span::new(Millis::ZERO, self.task_wall_ms);
        self.tool_wall_ms = self.tool_wall_ms.min(self.task_wall_ms);
        self.suspected_waste_ms = self.suspected_waste_ms.min(self.tool_wall_ms);
        self.split = self
            .split
            .filter(|split| split.total() == self.task_wall_ms);
        self.causes = self
            .causes
            .filter(|causes| Some(causes.split()) == self.split);
        for pause in &mut self.pauses {
            pause.span = pause.span.within(task);
        }
        for turn in &mut self.model_turns {
            turn.span = turn.span.within(task);
            turn.thinking_ms = turn
                .thinking_ms
                .map(|thinking| thinking.min(turn.span.duration()));
        }
        self.dropped_failure_count = self.dropped_failure_count.min(self.dropped_call_count);
        for span in self.turns.iter_mut().chain(&mut self.waits) {
            *span = span.within(task);
        }
        for finding in &mut self.findings {
            finding.suspected_waste_ms = finding.suspected_waste_ms.min(self.suspected_waste_ms);
        }
        self.calls.sort_by_key(|call| call.sequence);
        self.calls.shrink_to_fit();
        for call in &mut self.calls {
            [call.start_offset_ms, call.duration_ms] = call.span().within(task).into();
            call.run_ms = call.run_ms.map(|run| run.min(call.duration_ms));
            call.unclear_ms = call.unclear_span().duration();
            if let Some(approval) = &mut call.approval {
                approval.span = approval.span.within(task);
            }
            call.turn = call
                .turn
                .filter(|&turn| (turn as usize) < self.model_turns.len());
            // Links point backwards, so following them always ends.
            call.parent = call.parent.filter(|&parent| parent < call.sequence);
            call.continues = call.continues.filter(|&origin| origin < call.sequence);
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SchemaVersion;

impl Serialize for SchemaVersion {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(1)
    }
}

impl<'de> Deserialize<'de> for SchemaVersion {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u8::deserialize(deserializer)? {
            1 => Ok(Self),
            _ => Err(de::Error::custom("expected schema version 1")),
        }
    }
}

/// A string, and whether it parsed.
struct Term<T>(Result<T, Invalid>);

impl<'de, T: FromStr<Err = Invalid>> Deserialize<'de> for Term<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor<T>(PhantomData<T>);
        impl<T: FromStr<Err = Invalid>> de::Visitor<'_> for Visitor<T> {
            type Value = Term<T>;
            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }
            fn visit_str<E>(self, text: &str) -> Result<Term<T>, E> {
                Ok(Term(text.parse()))
            }
        }
        deserializer.deserialize_str(Visitor(PhantomData))
    }
}

pub(crate) fn parsed<'de, D: Deserializer<'de>, T: FromStr<Err = Invalid>>(
    deserializer: D,
) -> Result<T, D::Error> {
    Term::deserialize(deserializer)?
        .0
        .map_err(de::Error::custom)
}

pub(crate) fn known<'de, D: Deserializer<'de>, T: FromStr<Err = Invalid>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    Ok(Option::<Term<T>>::deserialize(deserializer)?.and_then(|term| term.0.ok()))
}

pub(crate) fn known_rules<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<RuleId>, D::Error> {
    Ok(Vec::<Term<RuleId>>::deserialize(deserializer)?
        .into_iter()
        .filter_map(|term| term.0.ok())
        .collect())
}

/// Lines with no `host` come from the TypeScript extension, which ran only in Pi.
pub(crate) fn first_host() -> Agent {
    Agent::Pi
}

pub(crate) fn host<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Agent, D::Error> {
    Ok(known(deserializer)?.unwrap_or(Agent::Other))
}

/// A task that ended in a way that this release does not know is not known to have completed.
pub(crate) fn outcome<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Outcome, D::Error> {
    Ok(Term::deserialize(deserializer)?
        .0
        .unwrap_or(Outcome::Aborted))
}

pub(crate) fn first_origin() -> Origin {
    Origin::Prompt
}

/// A prompt's task stores no origin, so an unknown one is at least no prompt.
pub(crate) fn origin<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Origin, D::Error> {
    Ok(known(deserializer)?.unwrap_or(Origin::WakeUp))
}

#[derive(Deserialize)]
struct StoredPause {
    kind: Term<PauseKind>,
    span: Span,
    hook: Option<Term<HookEvent>>,
}

pub(crate) fn known_pauses<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<Pause>, D::Error> {
    let decode = |stored: StoredPause| {
        let hook = stored.hook.map(|event| event.0.unwrap_or(HookEvent::Other));
        Some(Pause {
            kind: stored.kind.0.ok()?,
            span: stored.span,
            hook,
        })
    };
    Ok(Vec::deserialize(deserializer)?
        .into_iter()
        .filter_map(decode)
        .collect())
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

pub(crate) fn known_findings<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<Finding>, D::Error> {
    let decode = |stored: StoredFinding| {
        Some(Finding {
            code: stored.code.0.ok()?,
            confidence: stored.confidence.0.ok()?,
            call_sequences: stored.call_sequences,
            suspected_waste_ms: stored.suspected_waste_ms,
            round_trip_ms: stored.round_trip_ms,
        })
    };
    Ok(Vec::deserialize(deserializer)?
        .into_iter()
        .filter_map(decode)
        .collect())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StoredCall {
    tool_name: Term<ToolId>,
    #[serde(default, deserialize_with = "known")]
    fingerprint: Option<Fingerprint>,
    family: Term<Family>,
    operation: Term<Operation>,
    #[serde(default, deserialize_with = "known")]
    scope: Option<Scope>,
    mutates: bool,
    sequence: u32,
    start_offset_ms: Millis,
    duration_ms: Millis,
    is_error: bool,
    result_kind: Term<ResultKind>,
    label: Option<Term<Label>>,
    run_ms: Option<Millis>,
    parent: Option<u32>,
    continues: Option<u32>,
    #[serde(default)]
    inferred: bool,
    #[serde(default, deserialize_with = "known")]
    timing: Option<Timing>,
    run_offset_ms: Option<Millis>,
    #[serde(default)]
    unclear_ms: Millis,
    process_ms: Option<Millis>,
    approval: Option<Approval>,
    turn: Option<u32>,
}

impl StoredCall {
    /// Release 1.0 stored no kind of timing, and gave a run time to every call that it rebuilt.
    fn timing(&self) -> Timing {
        match (self.timing, self.inferred, self.run_ms) {
            (Some(timing), ..) => timing,
            (None, false, _) => Timing::Measured,
            (None, true, Some(_)) => Timing::Rebuilt,
            (None, true, None) => Timing::Bounded,
        }
    }
}

impl From<StoredCall> for Call {
    fn from(stored: StoredCall) -> Self {
        let timing = stored.timing();
        let family = stored.family.0.unwrap_or(Family::Other);
        Self {
            tool_name: stored.tool_name.0.unwrap_or_else(|_| family.into()),
            fingerprint: stored.fingerprint,
            family,
            operation: stored.operation.0.unwrap_or(Operation::Unknown),
            scope: stored.scope,
            mutates: stored.mutates,
            sequence: stored.sequence,
            start_offset_ms: stored.start_offset_ms,
            duration_ms: stored.duration_ms,
            is_error: stored.is_error,
            result_kind: stored.result_kind.0.unwrap_or(ResultKind::Unknown),
            label: stored.label.map(|label| label.0.unwrap_or(Label::OTHER)),
            run_ms: stored.run_ms,
            parent: stored.parent,
            continues: stored.continues,
            inferred: timing != Timing::Measured,
            timing,
            run_offset_ms: stored.run_offset_ms,
            unclear_ms: stored.unclear_ms,
            process_ms: stored.process_ms,
            approval: stored.approval,
            turn: stored.turn,
        }
    }
}
