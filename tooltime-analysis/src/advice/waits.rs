//! What advice keeps of a task that waited for the user.

use tooltime_core::{
    Approval, AskedCall, AskedKind, Call, PauseKind, PermissionMode, Span, TaskRecord,
};

pub(crate) struct Waits {
    /// In order of their calls.
    pub approvals: Box<[Asked]>,
    pub questions: Box<[Span]>,
    /// The permission mode at the task's end.
    pub ended_in: Option<PermissionMode>,
    /// Only a rule for a command or a path needs it.
    directory: Option<Box<str>>,
}

/// A call that the user was asked about.
pub(crate) struct Asked {
    pub sequence: u32,
    pub call: AskedKind,
    pub approval: Approval,
    subject: Option<Box<str>>,
}

impl Waits {
    /// `None` if the task never waited.
    pub(crate) fn of(record: &TaskRecord) -> Option<Self> {
        let trace = &record.trace;
        let asked = |call: &Call| {
            Some(Asked {
                approval: call.approval?,
                sequence: call.sequence,
                call: AskedKind::of(call),
                subject: record
                    .asked
                    .get(&call.sequence)
                    .map(|text| text.as_str().into()),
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
            directory: record
                .directory
                .as_deref()
                .filter(|_| !record.asked.is_empty())
                .map(Into::into),
        })
    }

    /// One of its approvals, with all that a rule is matched against.
    pub(crate) fn in_full<'a>(&'a self, asked: &'a Asked) -> AskedCall<'a> {
        AskedCall {
            call: asked.call,
            subject: asked.subject.as_deref(),
            directory: self.directory.as_deref(),
        }
    }
}
