//! One call with its polls.

use tooltime_core::{
    Call, CallEvidence, Ending, Family, FoldedCall, Label, Millis, Operation, ResultKind,
};

use crate::Thresholds;

pub(crate) struct Run<'a> {
    pub call: &'a Call,
    pub seen: &'a CallEvidence,
    pub polls: Vec<&'a Call>,
    pub end: Millis,
    pub ending: Ending,
    /// How long it is known to have run. That is zero where there is only an upper bound, or the time cannot be its own.
    pub time: Millis,
    pub is_expensive: bool,
    pub is_slow: bool,
    pub is_long: bool,
    /// The turn that asked for it, or for the script that made it.
    pub turn: Option<usize>,
    /// The call that runs the subagent which made this one. A script's calls belong to the agent that wrote it.
    pub(super) agent: Option<u32>,
    /// Whether it is a script, and its calls are known.
    pub(super) is_wrapper: bool,
    /// Whether it is a change for other calls.
    pub(super) changes: bool,
    pub(super) overlaps_earlier_change: bool,
    pub(super) overlaps_later_change: bool,
    pub before: Counts,
}

/// What the runs up to some point have done.
#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    pub changes: usize,
    pub scratch_writes: usize,
    pub commits: usize,
    pub targeted_tests: usize,
}

impl<'a> Run<'a> {
    pub(super) fn new(
        folded: FoldedCall<'a>,
        seen: &'a CallEvidence,
        ending: Ending,
        thresholds: Thresholds,
    ) -> Self {
        let is_timed = !folded.is_bounded() && !seen.instant;
        let FoldedCall {
            call,
            polls,
            run_ms,
            ..
        } = folded;
        let began = call.run_span().start();
        let last_result = polls
            .iter()
            .map(|poll| poll.span().end())
            .max()
            .unwrap_or(call.span().end());
        // What ran on in the background after the agent's last look held nobody up.
        let time = if is_timed {
            run_ms.min(last_result - began)
        } else {
            Millis::ZERO
        };
        // A server runs on, but it has made its changes by the time it answers.
        let life = call
            .process_ms
            .filter(|_| !call.label.is_some_and(Label::is_server))
            .unwrap_or_default();
        Self {
            call,
            seen,
            end: last_result.max(began + life),
            ending,
            time,
            is_expensive: time >= thresholds.expensive,
            is_slow: time >= thresholds.slow,
            is_long: time >= thresholds.long(),
            turn: None,
            agent: None,
            is_wrapper: false,
            changes: call.mutates || polls.iter().any(|poll| poll.mutates),
            overlaps_earlier_change: false,
            overlaps_later_change: false,
            before: Counts::default(),
            polls,
        }
    }

    /// The call, and then its polls.
    pub(crate) fn calls(&self) -> impl Iterator<Item = &'a Call> {
        std::iter::once(self.call).chain(self.polls.iter().copied())
    }

    /// The counts with this run in them.
    pub(crate) fn after(&self) -> Counts {
        let mut counts = self.before;
        counts.changes += usize::from(self.changes);
        counts.scratch_writes += usize::from(self.seen.writes_scratch);
        counts.commits += usize::from(self.seen.commits);
        counts.targeted_tests += usize::from(self.call.operation == Operation::TestTargeted);
        counts
    }

    pub(crate) fn start(&self) -> Millis {
        self.call.start_offset_ms
    }

    pub(crate) fn succeeded(&self) -> bool {
        self.ending == Ending::Succeeded
    }

    /// Whether it failed by itself, as opposed to being stopped with the task.
    pub(crate) fn failed(&self) -> bool {
        matches!(self.ending, Ending::Failed | Ending::TimedOut)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.calls()
            .all(|call| call.result_kind == ResultKind::Empty)
    }

    pub(crate) fn is_wait(&self) -> bool {
        self.seen.wait.is_some() || self.seen.sleeps
    }

    /// Its calls in which the agent let time pass, so that a server or a tracker may have moved on.
    pub(super) fn idle_calls(&self) -> impl Iterator<Item = &'a Call> {
        let is_idle = self.is_wait() || self.call.family == Family::Test;
        let own = is_idle.then_some(self.call);
        own.into_iter().chain(self.polls.iter().copied())
    }

    /// Whether it asks for the output of the same work in another form than an earlier run did.
    pub(crate) fn refilters(&self, earlier: &Run<'_>) -> bool {
        // A suite may also be given other flags for its output.
        let has_other_filter =
            self.seen.unfiltered == earlier.seen.unfiltered || self.seen.filtered;
        self.seen.identity != earlier.seen.identity && has_other_filter
    }

    pub(crate) fn is_server(&self) -> bool {
        self.call.label.is_some_and(Label::is_server)
    }

    pub(crate) fn searches_repository(&self) -> bool {
        self.call.family == Family::Repository && self.call.operation == Operation::Search
    }
}

/// Whether it runs a script that the agent wrote, which does nothing but through its inner calls.
pub(super) fn is_script(call: &Call) -> bool {
    matches!(call.tool_name.as_str(), "codemode" | "exec_script")
}
