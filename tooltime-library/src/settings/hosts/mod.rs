//! One module for each host: where its settings are, and what they mean.

pub(crate) mod claude;
pub(crate) mod codex;

use tooltime_core::Agent;

/// A host whose settings Tooltime can edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    /// Claude Code.
    ClaudeCode,
    /// Codex.
    Codex,
}

impl Host {
    /// The same host as a Task Trace names it, if it is one of these.
    pub fn of(agent: Agent) -> Option<Self> {
        match agent {
            Agent::ClaudeCode => Some(Self::ClaudeCode),
            Agent::Codex => Some(Self::Codex),
            _ => None,
        }
    }

    /// Its name in a Task Trace and on the command line.
    pub fn agent(self) -> Agent {
        match self {
            Self::ClaudeCode => Agent::ClaudeCode,
            Self::Codex => Agent::Codex,
        }
    }

    /// Its name in a sentence.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
        }
    }

    /// The events that Tooltime's hook runs at, each with its time limit in seconds.
    pub fn events(self) -> &'static [(&'static str, u32)] {
        match self {
            Self::ClaudeCode => claude::EVENTS,
            Self::Codex => codex::EVENTS,
        }
    }
}
