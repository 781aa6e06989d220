//! The Task Trace, in the shape that the store holds.

use std::iter::Sum;

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use crate::decode::{self, SchemaVersion};
use crate::{
    Agent, Arm, Confidence, Family, FindingCode, Fingerprint, Id, Intent, Label, Millis, Mode, Operation,
    Outcome, PolicyVersion, ResultKind, RuleId, Scope, Span, Timestamp, ToolId, union,
};

/// Task Trace: one run of the agent, from the prompt until it settles.
///
/// Read stored lines with [`TaskTrace::from_json`], which also restores the invariants
/// `suspected_waste_ms <= tool_wall_ms <= task_wall_ms` and that every span lies inside the task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TaskTrace {
    pub(crate) schema_version: SchemaVersion,
    /// Names the task on this machine.
    pub task_id: Id,
    /// The host's session.
    pub session_id: Id,
    /// When the task began.
    pub started_at: Timestamp,
    /// When it settled.
    pub completed_at: Timestamp,
    /// How it ended.
    pub outcome: Outcome,
    /// The mode at its start.
    pub mode: Mode,
    /// Source Intent of its prompt.
    #[serde(default, deserialize_with = "decode::known", skip_serializing_if = "Option::is_none")]
    pub intent: Option<Intent>,
    /// Policy Version of the guidance that it got.
    #[serde(default, deserialize_with = "decode::known", skip_serializing_if = "Option::is_none")]
    pub policy_version: Option<PolicyVersion>,
    /// The Guidance Rules that it got.
    #[serde(default, deserialize_with = "decode::known_rules")]
    pub injected_rule_ids: Vec<RuleId>,
    /// Task Wall Time.
    pub task_wall_ms: Millis,
    /// Tool Wall Time: the union of all Tool Spans.
    pub tool_wall_ms: Millis,
    /// Tool Call Time: the sum of all Tool Spans.
    pub tool_call_ms: Millis,
    /// Suspected Avoidable Wall Time: the union of the Tool Spans that findings refer to.
    pub suspected_waste_ms: Millis,
    /// The stored calls, in order of `sequence`.
    pub calls: Vec<Call>,
    /// Its Efficiency Findings.
    #[serde(deserialize_with = "decode::known_findings")]
    pub findings: Vec<Finding>,
    /// Calls beyond the cap. They count in the times above.
    #[serde(default)]
    pub dropped_call_count: u32,
    /// How many of the dropped calls failed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dropped_failure_count: u32,
    /// Where Task Wall Time went. Traces of the TypeScript extension have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub split: Option<Split>,
    /// Its side of a randomised holdout.
    #[serde(default, deserialize_with = "decode::known", skip_serializing_if = "Option::is_none")]
    pub arm: Option<Arm>,
    /// The host that ran it.
    #[serde(default = "decode::first_host", deserialize_with = "decode::host")]
    pub host: Agent,
    /// When the model was at work, a span a turn.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub turns: Vec<Span>,
    /// When the agent waited for the user.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waits: Vec<Span>,
}

impl TaskTrace {
    /// The stored call with this sequence number.
    pub fn call(&self, sequence: u32) -> Option<&Call> {
        let index = self.calls.binary_search_by_key(&sequence, |call| call.sequence).ok()?;
        Some(&self.calls[index])
    }

    /// All calls, the dropped ones included.
    pub fn call_count(&self) -> u64 {
        self.calls.len() as u64 + u64::from(self.dropped_call_count)
    }

    /// All failed calls, the dropped ones included.
    pub fn failure_count(&self) -> u64 {
        self.calls.iter().filter(|call| call.is_error).count() as u64 + u64::from(self.dropped_failure_count)
    }

    /// The union of the Tool Spans that these findings refer to.
    pub fn suspected_time<'a>(&self, findings: impl IntoIterator<Item = &'a Finding>) -> Millis {
        self.wall_time_of(findings.into_iter().flat_map(|finding| &finding.call_sequences))
    }

    /// The union of the Tool Spans with these sequence numbers.
    pub fn wall_time_of<'a>(&self, sequences: impl IntoIterator<Item = &'a u32>) -> Millis {
        union(sequences.into_iter().filter_map(|&sequence| self.call(sequence)).map(Call::span))
    }
}

/// One Tool Span, with what is known of the call that made it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", from = "decode::StoredCall")]
#[non_exhaustive]
pub struct Call {
    /// Tool Identifier.
    pub tool_name: ToolId,
    /// Local Fingerprint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<Fingerprint>,
    /// Tool Family.
    pub family: Family,
    /// Tool Operation.
    pub operation: Operation,
    /// Tool Scope.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<Scope>,
    /// Whether it may have changed something.
    pub mutates: bool,
    /// Its place among the task's calls, from 1, in order of start.
    pub sequence: u32,
    /// When the span began.
    pub start_offset_ms: Millis,
    /// How long the span was, any approval included.
    pub duration_ms: Millis,
    /// Whether it failed.
    pub is_error: bool,
    /// Result Kind.
    pub result_kind: ResultKind,
    /// For a shell call, the kind of command.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<Label>,
    /// How long the tool really ran, where that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_ms: Option<Millis>,
    /// For an inner call, the sequence number of the call that made it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<u32>,
    /// For a poll, the sequence number of the call whose process it waits on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub continues: Option<u32>,
    /// Whether its timing was worked out instead of measured.
    #[serde(skip_serializing_if = "is_default")]
    pub inferred: bool,
}

impl Call {
    /// Its Tool Span.
    pub fn span(&self) -> Span {
        [self.start_offset_ms, self.duration_ms].into()
    }

    /// The time that thresholds and tables use: `run_ms` where known, or else the whole span.
    pub fn run_time(&self) -> Millis {
        self.run_ms.unwrap_or(self.duration_ms)
    }
}

/// Efficiency Finding: evidence, and never proof, that some calls were avoidable.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// What was seen.
    pub code: FindingCode,
    /// How much weight it carries.
    pub confidence: Confidence,
    /// The calls that it refers to.
    pub call_sequences: Vec<u32>,
    /// The union of their Tool Spans.
    pub suspected_waste_ms: Millis,
    /// Model time of the turns that made only these calls. It is never added to the suspected time.
    pub round_trip_ms: Option<Millis>,
}

impl Finding {
    /// A finding with no round-trip time.
    pub fn new(
        code: FindingCode,
        confidence: Confidence,
        call_sequences: Vec<u32>,
        suspected: Millis,
    ) -> Self {
        Self { code, confidence, call_sequences, suspected_waste_ms: suspected, round_trip_ms: None }
    }
}

// `signature` and `guidanceId` follow from the code, so no stored line can make them disagree with it.
impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields =
            serializer.serialize_struct("Finding", 6 + usize::from(self.round_trip_ms.is_some()))?;
        fields.serialize_field("code", &self.code)?;
        fields.serialize_field("signature", &self.code)?;
        fields.serialize_field("confidence", &self.confidence)?;
        fields.serialize_field("callSequences", &self.call_sequences)?;
        fields.serialize_field("suspectedWasteMs", &self.suspected_waste_ms)?;
        fields.serialize_field("guidanceId", &self.code.rule())?;
        if let Some(round_trip) = &self.round_trip_ms {
            fields.serialize_field("roundTripMs", round_trip)?;
        }
        fields.end()
    }
}

/// Task Wall Time, with each millisecond given to the first of these that applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Split {
    /// A dialog, an approval or a question was open.
    pub user_wait_ms: Millis,
    /// A tool was running.
    pub tool_ms: Millis,
    /// The model was answering.
    pub model_ms: Millis,
    /// Anything else: retries, compaction, the host.
    pub other_ms: Millis,
}

impl Split {
    pub(crate) fn new(task_wall: Millis, waits: &[Span], tools: &[Span], turns: &[Span]) -> Self {
        let waiting = union(waits.iter().copied());
        let with_tools = union([waits, tools].concat());
        let with_model = union([waits, tools, turns].concat());
        Self {
            user_wait_ms: waiting,
            tool_ms: with_tools - waiting,
            model_ms: with_model - with_tools,
            other_ms: task_wall - with_model,
        }
    }

    /// The sum of the four parts.
    pub fn total(&self) -> Millis {
        self.user_wait_ms + self.tool_ms + self.model_ms + self.other_ms
    }
}

impl Sum for Split {
    fn sum<I: Iterator<Item = Self>>(splits: I) -> Self {
        splits.fold(Self::default(), |sum, split| Self {
            user_wait_ms: sum.user_wait_ms + split.user_wait_ms,
            tool_ms: sum.tool_ms + split.tool_ms,
            model_ms: sum.model_ms + split.model_ms,
            other_ms: sum.other_ms + split.other_ms,
        })
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
