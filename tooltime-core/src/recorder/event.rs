//! What a host tells the recorder.

use crate::intent::source_intent;
use crate::{Agent, Arm, Id, Input, Intent, Millis, Mode, PolicyVersion, RuleId};

/// What is known of a task when it starts.
#[derive(Clone, Debug)]
pub struct Task {
    pub(super) id: Id,
    pub(super) session: Id,
    pub(super) mode: Mode,
    pub(super) host: Agent,
    pub(super) intent: Option<Intent>,
    pub(super) policy_version: Option<PolicyVersion>,
    pub(super) rules: Vec<RuleId>,
    pub(super) arm: Option<Arm>,
    pub(super) max_calls: usize,
}

impl Task {
    /// A task with no prompt and no guidance, which stores up to 500 calls.
    pub fn new(id: Id, session: Id, mode: Mode) -> Self {
        let (intent, policy_version, arm) = (None, None, None);
        Self {
            id,
            session,
            mode,
            host: Agent::Other,
            intent,
            policy_version,
            rules: Vec::new(),
            arm,
            max_calls: 500,
        }
    }

    /// Names the host that runs it.
    pub fn host(self, host: Agent) -> Self {
        Self { host, ..self }
    }

    /// Takes the Source Intent from the prompt, and nothing else.
    pub fn prompt(self, prompt: &str) -> Self {
        Self { intent: source_intent(prompt), ..self }
    }

    /// Notes the guidance that the model got.
    pub fn guidance(self, version: PolicyVersion, rules: Vec<RuleId>) -> Self {
        Self { policy_version: Some(version), rules, ..self }
    }

    /// Notes its side of a randomised holdout.
    pub fn arm(self, arm: Option<Arm>) -> Self {
        Self { arm, ..self }
    }

    /// Sets how many calls are stored. Later ones count only in the totals.
    pub fn max_calls(self, max_calls: usize) -> Self {
        Self { max_calls, ..self }
    }
}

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
    /// The agent begins to wait for the user.
    WaitStart,
    /// The user has answered.
    WaitEnd,
    /// The user sent a message into the running task.
    Steered,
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
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Timing {
    #[default]
    Measured,
    Rebuilt,
    UpperBound,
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
        Self { output: Some(output), ..self }
    }

    /// How long the tool really ran, if the host says.
    pub fn ran_for(self, run: Option<Millis>) -> Self {
        Self { run, ..self }
    }

    /// Says that the start was stamped wrongly, and that the span is this long. Marks the call inferred.
    pub fn rebuilt(self, duration: Millis) -> Self {
        Self { duration: Some(duration), timing: Timing::Rebuilt, ..self }
    }

    /// Says that the tool took at most this time, so no threshold applies. Marks the call inferred.
    pub fn upper_bound(self) -> Self {
        Self { timing: Timing::UpperBound, ..self }
    }

    /// Says that the call only polled the process that an earlier call started.
    pub fn continuing(self, origin: &'a str) -> Self {
        Self { continues: Some(origin), ..self }
    }
}

impl<'a> From<CallEnd<'a>> for Event<'a> {
    fn from(end: CallEnd<'a>) -> Self {
        Self::CallEnd(end)
    }
}
