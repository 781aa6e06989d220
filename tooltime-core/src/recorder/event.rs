//! What a host tells the recorder.

use crate::{HookEvent, Input, Millis, PermissionMode, Purpose, Timing, Tokens};

/// Something that happened during a task. Unknown, repeated and missing events are all tolerated.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A request goes to the model. The calls that start from now on belong to this turn.
    TurnStart,
    /// The model's response, or one more piece of it, is complete.
    ResponseEnd,
    /// A Tool Span begins.
    CallStart {
        /// The host's id for the call.
        id: &'a str,
        /// The tool's name.
        tool: &'a str,
    },
    /// The input of a call that has started. A later one replaces it.
    CallInput {
        /// The host's id for the call.
        id: &'a str,
        /// Its input.
        input: &'a Input<'a>,
    },
    /// A Tool Span ends.
    CallEnd(CallEnd<'a>),
    /// The agent begins to wait for the user. Inside a call that has yet to run, that is its approval.
    WaitStart,
    /// The user has answered.
    WaitEnd,
    /// The user sent a message into the running task.
    Steered,
    /// What the host says of the current turn. A later one adds to it.
    TurnDetails(TurnDetails<'a>),
    /// A thinking block of the current turn is complete.
    ThinkingEnd,
    /// The current turn's request failed. Its time, and the pause until the next request, count as a retry.
    RequestFailed,
    /// The host begins to compact the conversation.
    CompactionStart,
    /// It has finished, or given up.
    CompactionEnd,
    /// The user's hooks for one event have just ended.
    HookEnd {
        /// What they ran for.
        event: HookEvent,
        /// How long they held the agent up.
        duration: Millis,
    },
    /// The host's permission mode from now on.
    Permissions(PermissionMode),
}

/// The model, effort and tokens of a turn. What is not given stays unknown.
#[derive(Clone, Copy, Default)]
#[must_use]
pub struct TurnDetails<'a> {
    pub(super) model: &'a str,
    pub(super) effort: &'a str,
    pub(super) tokens: Tokens,
    pub(super) purpose: Option<Purpose>,
    pub(super) cut_off: bool,
}

impl<'a> TurnDetails<'a> {
    /// The model's name. Only what follows its last slash is kept, and only if it is a [`ModelName`](crate::ModelName).
    pub fn model(self, model: &'a str) -> Self {
        Self { model, ..self }
    }

    /// The host's word for the [`Effort`](crate::Effort).
    pub fn effort(self, effort: &'a str) -> Self {
        Self { effort, ..self }
    }

    /// The usage of the whole response so far.
    pub fn tokens(self, tokens: Tokens) -> Self {
        Self { tokens, ..self }
    }

    /// Whether the limit on its output cut the response off.
    pub fn cut_off(self, cut_off: bool) -> Self {
        Self { cut_off, ..self }
    }

    /// What the turn was for, where its calls would not show it.
    pub fn purpose(self, purpose: Purpose) -> Self {
        Self {
            purpose: Some(purpose),
            ..self
        }
    }
}

impl<'a> From<TurnDetails<'a>> for Event<'a> {
    fn from(details: TurnDetails<'a>) -> Self {
        Self::TurnDetails(details)
    }
}

/// How a call ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// It did its work.
    Succeeded,
    /// It reported an error. If the output's last line says that it timed out or was aborted, that counts.
    Failed,
    /// Its time limit stopped it.
    TimedOut,
    /// The user stopped it.
    Aborted,
    /// It was still open when the task ended.
    #[default]
    Unfinished,
    /// The user refused it, so it never ran.
    Refused,
    /// The host, a rule or a hook kept it from running.
    Cancelled,
}

/// The end of a call.
#[derive(Clone, Copy)]
#[must_use]
pub struct CallEnd<'a> {
    pub(super) id: &'a str,
    pub(super) ending: Ending,
    pub(super) output: Option<&'a str>,
    pub(super) run: Option<Millis>,
    pub(super) duration: Option<Millis>,
    pub(super) timing: Timing,
    pub(super) continues: Option<&'a str>,
}

impl<'a> CallEnd<'a> {
    /// The end of the call that started with this id.
    pub fn new(id: &'a str, ending: Ending) -> Self {
        Self {
            id,
            ending,
            output: None,
            run: None,
            duration: None,
            timing: Timing::Measured,
            continues: None,
        }
    }

    /// The result's text. Of a long one, the end is enough.
    pub fn output(self, output: &'a str) -> Self {
        Self {
            output: Some(output),
            ..self
        }
    }

    /// How long the tool really ran, if the host says.
    pub fn ran_for(self, run: Option<Millis>) -> Self {
        Self { run, ..self }
    }

    /// Says that the start was stamped wrongly, and that the span is this long. Marks the call inferred.
    pub fn rebuilt(self, duration: Millis) -> Self {
        Self {
            duration: Some(duration),
            timing: Timing::Rebuilt,
            ..self
        }
    }

    /// Says that the tool took at most this time, so no threshold applies. Marks the call inferred.
    pub fn upper_bound(self) -> Self {
        Self {
            timing: Timing::Bounded,
            ..self
        }
    }

    /// Says that the call only polled the process that an earlier call started.
    pub fn continuing(self, origin: &'a str) -> Self {
        Self {
            continues: Some(origin),
            ..self
        }
    }
}

impl<'a> From<CallEnd<'a>> for Event<'a> {
    fn from(end: CallEnd<'a>) -> Self {
        Self::CallEnd(end)
    }
}
