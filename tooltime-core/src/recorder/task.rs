//! What the recorder is told as a task opens.

use crate::intent::source_intent;
use crate::{Agent, Arm, HostVersion, Id, Intent, Mode, Origin, PolicyVersion, RuleId};

/// What is known of a task when it starts.
#[derive(Clone, Debug)]
pub struct Task {
    pub(super) id: Id,
    pub(super) session: Id,
    pub(super) mode: Option<Mode>,
    pub(super) host: Agent,
    pub(super) host_version: Option<HostVersion>,
    pub(super) origin: Origin,
    pub(super) intent: Option<Intent>,
    pub(super) policy_version: Option<PolicyVersion>,
    pub(super) rules: Vec<RuleId>,
    pub(super) arm: Option<Arm>,
    pub(super) max_calls: usize,
}

impl Task {
    /// A task with no prompt and no guidance, which stores up to 500 calls.
    pub fn new(id: Id, session: Id, mode: impl Into<Option<Mode>>) -> Self {
        Self {
            id,
            session,
            mode: mode.into(),
            host: Agent::OTHER,
            host_version: None,
            origin: Origin::Prompt,
            intent: None,
            policy_version: None,
            rules: Vec::new(),
            arm: None,
            max_calls: 500,
        }
    }

    /// Names the host that runs it.
    pub fn host(self, host: Agent) -> Self {
        Self { host, ..self }
    }

    /// Names the host's version. Text that is no [`HostVersion`] leaves it unknown.
    pub fn host_version(self, version: &str) -> Self {
        Self {
            host_version: version.parse().ok(),
            ..self
        }
    }

    /// Says what began it, if not a prompt.
    pub fn origin(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }

    /// Takes the Source Intent from the prompt, and nothing else.
    pub fn prompt(self, prompt: &str) -> Self {
        Self {
            intent: source_intent(prompt),
            ..self
        }
    }

    /// Notes the guidance that the model got.
    pub fn guidance(self, version: PolicyVersion, rules: Vec<RuleId>) -> Self {
        Self {
            policy_version: Some(version),
            rules,
            ..self
        }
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
