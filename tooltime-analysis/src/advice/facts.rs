//! What the user's settings say today.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use tooltime_core::{Agent, AgentSettings};

use crate::advice::Applied;

/// The settings in force in one project, the user's own included. The default knows of none.
#[derive(Clone, Default, PartialEq)]
pub struct Facts {
    /// Each agent's.
    pub settings: BTreeMap<Agent, AgentSettings>,
    /// The lines of marked blocks that reach each host's model, as [`Action::Guide`](super::Action) gave them.
    pub guidance: BTreeMap<Agent, Vec<String>>,
    /// The project's applied changes that its files still hold.
    pub in_force: Vec<InForce>,
    /// Whether the project's root is the user's home or a folder above it. It then gets no rule or guidance.
    pub holds_home: bool,
}

/// An applied change, and what the files still hold of it.
#[derive(Clone, PartialEq)]
pub struct InForce {
    /// Its record.
    pub applied: Applied,
    /// What it wrote.
    pub written: Written,
}

/// What an applied change wrote.
#[derive(Clone, PartialEq)]
pub enum Written {
    /// Permission rules.
    Rules {
        /// The agent that has them.
        host: Agent,
        /// As they stand in its settings.
        rules: Vec<String>,
    },
    /// Something that an earlier release wrote and this one would not, for this reason.
    Unsafe(&'static str),
    /// Lines in a marked block.
    Guidance {
        /// Whether they, or the file that was made for them, keep an agent from reading the user's instructions.
        hides_instructions: bool,
    },
}

impl Facts {
    /// Whether this host's model is already given the sentence.
    pub(crate) fn guides(&self, host: Agent, sentence: &str) -> bool {
        self.guidance
            .get(&host)
            .into_iter()
            .flatten()
            .any(|line| line.contains(sentence))
    }

    pub(crate) fn of(&self, host: Agent) -> &AgentSettings {
        static NONE: LazyLock<AgentSettings> = LazyLock::new(AgentSettings::default);
        self.settings.get(&host).unwrap_or(&NONE)
    }
}
