//! What advice keeps of a task that waited for the user.

use tooltime_core::{Approval, AskedCall, Call, PauseKind, PermissionMode, Span, TaskRecord};

pub(crate) struct Waits {
    /// In order of their calls.
    pub approvals: Box<[Asked]>,
    pub questions: Box<[Span]>,
    /// The permission mode at the task's end.
    pub ended_in: Option<PermissionMode>,
    directory: Option<String>,
}

/// A call that the user was asked about.
pub(crate) struct Asked {
    pub call: Call,
    pub approval: Approval,
    subject: Option<String>,
}

impl Waits {
    /// `None` if the task never waited.
    pub(crate) fn of(record: &TaskRecord) -> Option<Self> {
        let trace = &record.trace;
        let asked = |call: &Call| {
            Some(Asked {
                approval: call.approval?,
                call: call.clone(),
                subject: record.asked.get(&call.sequence).cloned(),
            })
        };
        let approvals: Box<[Asked]> = trace.calls.iter().filter_map(asked).collect();
        let pauses = trace
            .pauses
            .iter()
            .filter(|pause| pause.kind == PauseKind::Question);
        let questions: Box<[Span]> = pauses.map(|pause| pause.span).collect();
        if approvals.is_empty() && questions.is_empty() {
            return None;
        }
        Some(Self {
            approvals,
            questions,
            ended_in: trace.permission_mode,
            directory: record.directory.clone(),
        })
    }

    /// One of its approvals, with all that a rule is matched against.
    pub(crate) fn in_full<'a>(&'a self, asked: &'a Asked) -> AskedCall<'a> {
        AskedCall {
            call: &asked.call,
            subject: asked.subject.as_deref(),
            directory: self.directory.as_deref(),
        }
    }
}
