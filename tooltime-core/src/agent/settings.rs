//! What an agent's settings say today.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use crate::PermissionMode;

/// One agent's settings in one project, the user's own included. The default knows of none.
///
/// The rules, and what bears on them, are read only for an agent that has a [`RuleBook`](super::RuleBook).
#[derive(Clone, Default, PartialEq)]
pub struct AgentSettings {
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
    /// What the user's own files hold, by the id of each. They are for every project, and a lever is written there.
    pub own: BTreeMap<&'static str, Value>,
    /// The settings that win over those, the strongest last. Each has its place in fixed words.
    pub above: Vec<(&'static str, Value)>,
    /// Those of the shell's variables that bear on a lever.
    pub variables: BTreeMap<&'static str, String>,
    /// The agent's own description of each model, if it keeps a list.
    pub models: Arc<[Value]>,
    /// The same, for sessions that start in a subfolder or worktree with settings of its own.
    pub elsewhere: Vec<Self>,
}

// Rules and files hold commands and paths, and sometimes secrets.
impl fmt::Debug for AgentSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AgentSettings")
            .field("default_mode", &self.default_mode)
            .finish_non_exhaustive()
    }
}
