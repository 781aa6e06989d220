//! What a host's reader learns of a call's time, beyond its two timestamps.

use tooltime_core::{Approval, Millis, PermissionMode, Span, Timestamp};

/// A prompt and its answer take at least this long. Less is the host starting a process.
const QUICKEST_EXPECTED_APPROVAL: Millis = Millis::new(1_000);
const QUICKEST_UNMARKED_APPROVAL: Millis = Millis::new(2_000);
/// A reviewing model answers within this time, so a longer delay went to the user after all.
const LONGEST_REVIEW: Millis = Millis::new(60_000);

#[derive(Clone, Copy, Default)]
pub(crate) struct CallFacts {
    pub asked: Asking,
    /// The host's mode when the call began, if it says.
    pub mode: Option<PermissionMode>,
    /// Whether the host runs calls one at a time, unless they only look.
    pub queues: bool,
    /// Whether the host would have shown progress had it run for some seconds, and showed none.
    pub ran_briefly: bool,
    /// Whether it is known to run a subagent, which may work for any length of time.
    pub runs_subagent: bool,
    /// Nothing of the call happened earlier, as when its hooks ended then.
    pub not_before: Option<Timestamp>,
    /// When it really began to run.
    pub began: Option<Timestamp>,
    /// How long it really ran, if that is learned after its result.
    pub run: Option<Millis>,
    /// How long hooks held its result back.
    pub hooks_after: Millis,
    /// After how long the host stops it, or stops waiting for it.
    pub limit: Option<Millis>,
    /// How long its process lived, if that outlasted the call.
    pub process: Option<Millis>,
    /// Whether that process failed after the call had returned.
    pub failed_later: bool,
}

/// Whether the user was asked to approve a call.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Asking {
    /// The host says not, or has no way to ask.
    #[default]
    No,
    /// The host does not ask by itself, but an extension may.
    Seldom,
    /// The host asks for some calls, and does not say which.
    Maybe,
    /// The call is of a kind that needs approval, unless a rule allows it.
    Likely,
    /// The host says so.
    Yes,
}

impl CallFacts {
    /// The shortest unexplained delay that counts as an approval, or `None` if nobody can have been asked.
    pub(super) fn shortest_approval(&self) -> Option<Millis> {
        match (self.asked, self.mode) {
            (Asking::Yes, _) => Some(Millis::ZERO),
            (Asking::No, _) | (_, Some(PermissionMode::Never)) => None,
            (_, Some(PermissionMode::Auto)) => Some(LONGEST_REVIEW),
            (Asking::Likely, _) => Some(QUICKEST_EXPECTED_APPROVAL),
            (Asking::Maybe | Asking::Seldom, _) => Some(QUICKEST_UNMARKED_APPROVAL),
        }
    }

    pub(super) fn approval(&self, wait: Span) -> Approval {
        let mut approval = Approval::new(wait);
        approval.inferred = self.asked != Asking::Yes;
        approval
    }
}
