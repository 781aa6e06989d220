//! The command that takes a user back into a task's session.

use tooltime_core::Agent;
use tooltime_core::format::printable;

use crate::Entry;

impl Entry {
    /// What to run in the session's directory, if the host can resume it.
    pub(crate) fn resume_command(&self) -> Option<String> {
        let session = self.trace.session_id.as_str();
        // A Remote Trace has no project or split, and its session's id is made up.
        let is_remote = self.project.is_none() && self.trace.causes.is_none();
        // An id from someone else's export must not pass for a flag.
        if is_remote || session.starts_with('-') {
            return None;
        }
        match self.trace.host {
            Agent::Pi => Some(format!("pi --session {session}")),
            Agent::ClaudeCode => Some(format!("claude --resume {session}")),
            Agent::Codex => Some(format!("codex resume {session}")),
            _ => None,
        }
    }

    /// The command that goes to the session's directory, if every common shell would read it alike.
    pub(crate) fn cd_command(&self) -> Option<String> {
        let directory = self.directory.as_deref()?;
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "/._-".contains(c);
        // PowerShell also ends a string at a curly quote, and fish takes a backslash before a quote as an escape.
        let ends_quotes =
            directory.contains(['\'', '‘', '’', '‚', '‛']) || directory.ends_with('\\');
        if directory.is_empty()
            || directory.starts_with('-')
            || ends_quotes
            || printable(directory) != directory
        {
            None
        } else if directory.chars().all(is_plain) {
            Some(format!("cd {directory}"))
        } else {
            Some(format!("cd '{directory}'"))
        }
    }
}
