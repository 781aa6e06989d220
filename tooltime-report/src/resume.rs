//! The command that takes a user back into a task's session.

use tooltime_core::format::printable;
use tooltime_core::{Profiles, Provenance, TaskRecord};

/// What to run in the session's directory, if the host can resume it.
pub(crate) fn resume_command(record: &TaskRecord, agents: Profiles) -> Option<String> {
    let session = record.trace.session_id.as_str();
    // The id of a Remote Trace's session is made up, and an export of one has no causes either.
    let is_remote = record.provenance == Provenance::Envelope
        || (record.project.is_none() && record.trace.causes.is_none());
    // An id from someone else's export must not pass for a flag.
    if is_remote || session.starts_with('-') {
        return None;
    }
    let command = agents.of(record.trace.host)?.resume_command?;
    Some(format!("{command} {session}"))
}

/// The command that goes to the session's directory, if every common shell would read it alike.
pub(crate) fn cd_command(record: &TaskRecord) -> Option<String> {
    let directory = record.directory.as_deref()?;
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/._-".contains(c);
    // PowerShell also ends a string at a curly quote, and fish takes a backslash before a quote as an escape.
    let ends_quotes = directory.contains(['\'', '‘', '’', '‚', '‛']) || directory.ends_with('\\');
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
