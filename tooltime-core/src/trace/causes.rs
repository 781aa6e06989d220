//! The causes of time: subtotals of the split's four parts.

use std::iter::Sum;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::is_default;
use crate::{HookEvent, Millis, PauseKind, Span, Split};

/// After this long, a wait means that the user has gone away.
const ATTENTION: Millis = Millis::new(600_000);

/// The part of a wait in which the user may still have been there.
pub fn attended(wait: Span) -> Span {
    Span::new(wait.start(), wait.end().min(wait.start() + ATTENTION))
}

/// A stretch of a task in which neither the model nor a tool was at work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Pause {
    /// Why.
    pub kind: PauseKind,
    /// When.
    pub span: Span,
    /// For a hook, its event.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hook: Option<HookEvent>,
    /// Whether it is a review that the host recorded. Any other review follows from the delay before a run.
    #[serde(rename = "recorded", skip_serializing_if = "is_default")]
    pub is_recorded_review: bool,
}

impl Pause {
    /// A pause that is no hook.
    pub fn new(kind: PauseKind, span: Span) -> Self {
        Self {
            kind,
            span,
            hook: None,
            is_recorded_review: false,
        }
    }

    /// The time that the hooks of one event took.
    pub fn hook(event: HookEvent, span: Span) -> Self {
        Self {
            hook: Some(event),
            ..Self::new(PauseKind::Hook, span)
        }
    }

    /// Whether it is a review that no record shows.
    pub fn is_inferred_review(&self) -> bool {
        self.kind == PauseKind::Review && !self.is_recorded_review
    }
}

/// Task Wall Time by cause. Each millisecond has one, so they add up to the [`Split`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Causes {
    /// The first ten minutes of each wait for permission.
    pub approval_ms: Millis,
    /// The first ten minutes of each question, or plan to review.
    pub question_ms: Millis,
    /// The rest of any wait.
    pub away_ms: Millis,
    /// A tool ran.
    pub tool_ms: Millis,
    /// A tool ran or waited for approval, and nothing says which.
    pub unclear_ms: Millis,
    /// A request that gave an answer.
    pub model_ms: Millis,
    /// The user's hooks.
    pub hook_ms: Millis,
    /// Failed requests, and the pauses after them.
    pub retry_ms: Millis,
    /// Compaction.
    pub compaction_ms: Millis,
    /// A sleeping machine or a dead request.
    pub stall_ms: Millis,
    /// The rest: the host's own work, and its automatic review of calls.
    pub host_ms: Millis,
    /// The part of `host_ms` that was automatic review. JSON has it beside the causes, so that those still add up.
    #[serde(skip)]
    pub review_ms: Millis,
}

impl Causes {
    /// The four parts that these add up to.
    pub fn split(&self) -> Split {
        Split {
            user_wait_ms: self.approval_ms + self.question_ms + self.away_ms,
            tool_ms: self.tool_ms + self.unclear_ms,
            model_ms: self.model_ms,
            other_ms: self.hook_ms
                + self.retry_ms
                + self.compaction_ms
                + self.stall_ms
                + self.host_ms,
        }
    }

    /// Each time multiplied by a factor, as for a mean.
    #[must_use]
    pub fn times(mut self, factor: f64) -> Self {
        for time in self.fields_mut() {
            *time = time.times(factor);
        }
        self
    }

    /// Every field, in their order.
    fn fields_mut(&mut self) -> [&mut Millis; 12] {
        [
            &mut self.approval_ms,
            &mut self.question_ms,
            &mut self.away_ms,
            &mut self.tool_ms,
            &mut self.unclear_ms,
            &mut self.model_ms,
            &mut self.hook_ms,
            &mut self.retry_ms,
            &mut self.compaction_ms,
            &mut self.stall_ms,
            &mut self.host_ms,
            &mut self.review_ms,
        ]
    }

    /// What active time leaves out: time away, and stalls.
    pub fn inactive(&self) -> Millis {
        self.away_ms + self.stall_ms
    }
}

impl AddAssign for Causes {
    fn add_assign(&mut self, mut other: Self) {
        for (sum, time) in self.fields_mut().into_iter().zip(other.fields_mut()) {
            *sum += *time;
        }
    }
}

impl Sum for Causes {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let mut sum = Self::default();
        for causes in all {
            sum += causes;
        }
        sum
    }
}
