//! What differs between the hosts, one host a module.

mod claude_code;
mod codex;

use std::path::Path;

use tooltime_core::{Agent, Id};

pub(crate) struct Host {
    pub agent: Agent,
    /// Whether it keeps a key of our own from a hook's output in its transcript, and from the model.
    pub keeps_own_keys: bool,
    /// The variable that names the directory in which the session began.
    pub project_variable: Option<&'static str>,
    /// The session that this transcript is a fork of, if the transcript tells.
    pub forked_from: fn(&Path) -> Option<Id>,
    /// Whether the subagent of this transcript begins with a copy of its parent's context, and this text in it.
    pub has_inherited: fn(&Path, &str) -> bool,
    /// What to do when the hooks are installed and have never run.
    pub if_never_run: &'static str,
}

pub(crate) fn find(agent: Agent) -> Option<&'static Host> {
    [&claude_code::HOST, &codex::HOST]
        .into_iter()
        .find(|host| host.agent == agent)
}
