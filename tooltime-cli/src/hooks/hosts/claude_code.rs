//! Claude Code.

use tooltime_core::Agent;

use super::Host;

pub(super) const HOST: Host = Host {
    agent: Agent::ClaudeCode,
    keeps_own_keys: true,
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    // A fork has no transcript yet when it starts. Claude Code itself drops a text that the context holds.
    forked_from: |_| None,
    has_inherited: |_, _| false,
    if_never_run: "Start a new Claude Code session, and look for them in its /hooks.",
};
