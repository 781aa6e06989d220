//! The causes of time, as a list that outputs can walk.

use tooltime_core::{Causes, Claim, Millis};

use super::Part;

/// One field of [`Causes`]. Review is shown apart from the rest of the host's time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Model,
    Tool,
    Unclear,
    Approval,
    Question,
    Hook,
    Retry,
    Compaction,
    Review,
    Host,
    Away,
    Stall,
}

impl Cause {
    /// Those that add up to active time.
    pub const ACTIVE: [Self; 10] = [
        Self::Model,
        Self::Tool,
        Self::Unclear,
        Self::Approval,
        Self::Question,
        Self::Hook,
        Self::Retry,
        Self::Compaction,
        Self::Review,
        Self::Host,
    ];
    pub const INACTIVE: [Self; 2] = [Self::Away, Self::Stall];

    pub fn of(self, causes: &Causes) -> Millis {
        match self {
            Self::Model => causes.model_ms,
            Self::Tool => causes.tool_ms,
            Self::Unclear => causes.unclear_ms,
            Self::Approval => causes.approval_ms,
            Self::Question => causes.question_ms,
            Self::Hook => causes.hook_ms,
            Self::Retry => causes.retry_ms,
            Self::Compaction => causes.compaction_ms,
            Self::Review => causes.review_ms,
            Self::Host => causes.host_ms - causes.review_ms,
            Self::Away => causes.away_ms,
            Self::Stall => causes.stall_ms,
        }
    }

    /// Its key in JSON, without the `Ms`.
    pub fn key(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::Tool => "tool",
            Self::Unclear => "unclear",
            Self::Approval => "approval",
            Self::Question => "question",
            Self::Hook => "hook",
            Self::Retry => "retry",
            Self::Compaction => "compaction",
            Self::Review => "review",
            Self::Host => "host",
            Self::Away => "away",
            Self::Stall => "stall",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Model => "Model",
            Self::Tool => "Tools",
            Self::Unclear => "Unclear",
            Self::Approval => "Approvals",
            Self::Question => "Questions",
            Self::Hook => "Hooks",
            Self::Retry => "Retries",
            Self::Compaction => "Compaction",
            Self::Review => "Review",
            Self::Host => "Host",
            Self::Away => "Away",
            Self::Stall => "Stalls",
        }
    }

    /// How a sentence about its time begins.
    pub fn subject(self) -> &'static str {
        match self {
            Self::Model => "The model",
            Self::Unclear => "Calls that either ran or waited for approval",
            Self::Approval => "Waiting for approvals",
            Self::Question => "Waiting for your answers",
            Self::Review => "Automatic review of calls",
            Self::Host => "The host's own work",
            other => other.name(),
        }
    }

    pub(super) fn meaning(self) -> &'static str {
        match self {
            Self::Model => "thinking and writing",
            Self::Tool => "a tool or a subagent ran",
            Self::Unclear => "a tool or an approval: nothing says which",
            Self::Approval => "waiting for your permission",
            Self::Question => "waiting for your answer",
            Self::Hook => "your hooks ran",
            Self::Retry => "failed requests, and the pauses after them",
            Self::Compaction => "shortening the conversation",
            Self::Review => "a model judged calls in your place",
            Self::Host => "the agent's own program",
            Self::Away => "waits beyond their first 10 minutes",
            Self::Stall => "a sleeping machine or a dead request",
        }
    }

    /// The part of the split that it is a subtotal of.
    pub fn part(self) -> Part {
        match self {
            Self::Model => Part::Model,
            Self::Tool | Self::Unclear => Part::Tool,
            Self::Approval | Self::Question | Self::Away => Part::Wait,
            Self::Hook
            | Self::Retry
            | Self::Compaction
            | Self::Review
            | Self::Host
            | Self::Stall => Part::Other,
        }
    }
}

impl From<Claim> for Cause {
    fn from(claim: Claim) -> Self {
        match claim {
            Claim::Approval => Self::Approval,
            Claim::Question => Self::Question,
            Claim::Away => Self::Away,
            Claim::Run | Claim::InnerTurn | Claim::OuterRun => Self::Tool,
            Claim::Unclear => Self::Unclear,
            Claim::Stall => Self::Stall,
            Claim::Hook => Self::Hook,
            Claim::Compaction => Self::Compaction,
            Claim::Retry => Self::Retry,
            Claim::Review => Self::Review,
            Claim::Model => Self::Model,
            Claim::Host => Self::Host,
        }
    }
}
