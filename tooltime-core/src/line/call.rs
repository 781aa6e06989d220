//! A call as it is stored.

use serde::Deserialize;

use crate::decode::{Term, known};
use crate::{
    Approval, Call, Family, Fingerprint, Label, Millis, Operation, ResultKind, Scope, StoppedBy,
    Timing, ToolId,
};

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
    #[serde(default, deserialize_with = "known")]
    stopped_by: Option<StoppedBy>,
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
            stopped_by: stored.stopped_by,
            label: stored.label.map(|label| label.0.unwrap_or(Label::OTHER)),
            run_ms: stored.run_ms,
            parent: stored.parent,
            continues: stored.continues,
            timing,
            run_offset_ms: stored.run_offset_ms,
            unclear_ms: stored.unclear_ms,
            process_ms: stored.process_ms,
            approval: stored.approval,
            turn: stored.turn,
        }
    }
}
