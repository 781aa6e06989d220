//! What the user's settings say today.

use std::collections::BTreeMap;
use std::fmt;

use tooltime_core::{Agent, PermissionMode};

use crate::Applied;

/// The settings in force in one project, the user's own included. The default knows of none.
#[derive(Clone, Default, PartialEq)]
pub struct Facts {
    /// Claude Code's.
    pub claude_code: HostFacts,
    /// Claude Code's for sessions that start in a subfolder or worktree with settings of its own.
    pub claude_code_elsewhere: Vec<HostFacts>,
    /// Codex's.
    pub codex: HostFacts,
    /// The lines of marked blocks that reach each host's model, as [`Action::Guide`](crate::Action) gave them.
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
    /// These entries of `permissions.allow`.
    ClaudeCodeRules(Vec<String>),
    /// Rules for Codex.
    CodexRules,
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

    /// The settings of a host that has permission rules.
    pub(crate) fn of(&self, host: Agent) -> Option<&HostFacts> {
        match host {
            Agent::ClaudeCode => Some(&self.claude_code),
            Agent::Codex => Some(&self.codex),
            _ => None,
        }
    }
}

/// One host's settings.
///
/// The rules and what bears on them are read only for Claude Code. A rule is written as in `Bash(make test)`.
#[derive(Clone, Default, PartialEq)]
pub struct HostFacts {
    /// Rules for what runs without a question.
    pub allow: Vec<String>,
    /// Rules for what is always asked about.
    pub ask: Vec<String>,
    /// Rules for what never runs.
    pub deny: Vec<String>,
    /// Whether a file could not be read, so that any of these may be incomplete.
    pub has_unread_files: bool,
    /// Whether commands run in a sandbox that they can ask to leave.
    pub has_leavable_sandbox: bool,
    /// What the host runs by itself that may run a file of the project, in fixed words such as "an MCP server".
    pub runs_project_files: Option<&'static str>,
    /// The mode that a session starts in, if the settings choose one.
    pub default_mode: Option<PermissionMode>,
    /// Whether the user has set up a notification for when the agent is blocked.
    pub notifies: bool,
}

// Rules hold commands and paths, and sometimes secrets.
impl fmt::Debug for HostFacts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HostFacts")
            .field("default_mode", &self.default_mode)
            .field("notifies", &self.notifies)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Facts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Facts")
            .field("claude_code", &self.claude_code)
            .field("codex", &self.codex)
            .finish_non_exhaustive()
    }
}
