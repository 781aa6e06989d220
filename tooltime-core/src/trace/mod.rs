//! The Task Trace, in the shape that the store holds.

mod adopt;
mod call;
mod causes;
mod finding;
mod fold;
mod order;
mod split;
mod totals;
mod turn;

use serde::{Deserialize, Serialize, Serializer};

pub use self::call::{Approval, Call};
pub use self::causes::{Causes, Pause};
pub use self::finding::Finding;
pub use self::fold::FoldedCall;
pub use self::split::Split;
pub use self::turn::{ModelTurn, Tokens};
use crate::decode::{self, SchemaVersion};
use crate::{
    Agent, Arm, Id, Intent, Millis, Mode, Origin, Outcome, PermissionMode, PolicyVersion, RuleId,
    Span, Timestamp, union,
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
    #[serde(deserialize_with = "decode::outcome")]
    pub outcome: Outcome,
    /// The mode at its start, which a transcript does not say. A line has `unknown` for none.
    #[serde(deserialize_with = "decode::known", serialize_with = "mode_or_unknown")]
    pub mode: Option<Mode>,
    /// Source Intent of its prompt.
    #[serde(
        default,
        deserialize_with = "decode::known",
        skip_serializing_if = "Option::is_none"
    )]
    pub intent: Option<Intent>,
    /// Policy Version of the guidance that it got.
    #[serde(
        default,
        deserialize_with = "decode::known",
        skip_serializing_if = "Option::is_none"
    )]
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
    #[serde(
        default,
        deserialize_with = "decode::known",
        skip_serializing_if = "Option::is_none"
    )]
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
    /// The subtotals of the split. Read them with [`TaskTrace::causes`], which also serves older traces.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) causes: Option<Causes>,
    /// What began it.
    #[serde(default = "decode::first_origin", deserialize_with = "decode::origin")]
    #[serde(skip_serializing_if = "is_prompt")]
    pub origin: Origin,
    /// The host's permission mode at its end, if the host says.
    #[serde(
        default,
        deserialize_with = "decode::known",
        skip_serializing_if = "Option::is_none"
    )]
    pub permission_mode: Option<PermissionMode>,
    /// Each request that gave an answer, in order of start, those of subagents included.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub model_turns: Vec<ModelTurn>,
    /// Questions, hooks, retries, compactions and stalls, in order of start.
    #[serde(
        default,
        deserialize_with = "decode::known_pauses",
        skip_serializing_if = "Vec::is_empty"
    )]
    pub pauses: Vec<Pause>,
    /// Calls of a transcript that never got a result. They are in no other figure.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unfinished_call_count: u32,
}

impl TaskTrace {
    /// The stored call with this sequence number.
    pub fn call(&self, sequence: u32) -> Option<&Call> {
        let index = self
            .calls
            .binary_search_by_key(&sequence, |call| call.sequence)
            .ok()?;
        Some(&self.calls[index])
    }

    /// All calls, the dropped ones included.
    pub fn call_count(&self) -> u64 {
        self.calls.len() as u64 + u64::from(self.dropped_call_count)
    }

    /// All failed calls, the dropped ones included.
    pub fn failure_count(&self) -> u64 {
        self.calls.iter().filter(|call| call.is_error).count() as u64
            + u64::from(self.dropped_failure_count)
    }

    /// The union of the Tool Spans that these findings refer to.
    pub fn suspected_time<'a>(&self, findings: impl IntoIterator<Item = &'a Finding>) -> Millis {
        self.wall_time_of(
            findings
                .into_iter()
                .flat_map(|finding| &finding.call_sequences),
        )
    }

    /// The union of the Tool Spans with these sequence numbers.
    pub fn wall_time_of<'a>(&self, sequences: impl IntoIterator<Item = &'a u32>) -> Millis {
        union(
            sequences
                .into_iter()
                .filter_map(|&sequence| self.call(sequence))
                .map(Call::span),
        )
    }

    /// How long at least one of these calls really ran. It holds no approval, hook or unclear time.
    pub fn run_time_of<'a>(&self, sequences: impl IntoIterator<Item = &'a u32>) -> Millis {
        union(
            sequences
                .into_iter()
                .filter_map(|&sequence| self.call(sequence))
                .map(Call::run_span),
        )
    }

    /// The subtotals of the split, if it has one.
    pub fn causes(&self) -> Option<Causes> {
        self.causes.or_else(|| Causes::of_older_trace(self))
    }

    /// Active time: Task Wall Time, less time away and stalls.
    pub fn active_time(&self) -> Millis {
        self.task_wall_ms - self.causes().unwrap_or_default().inactive()
    }
}

fn mode_or_unknown<S: Serializer>(mode: &Option<Mode>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(mode.map_or("unknown", Mode::as_str))
}

fn is_prompt(origin: &Origin) -> bool {
    *origin == Origin::Prompt
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
