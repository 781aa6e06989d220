//! `tooltime hook HOST`, which the hooks of Claude Code and Codex run with the event on standard input.
//!
//! It does not go through clap: the host waits for it, and a usage error's exit code would block the prompt.

use std::ffi::OsString;

use crate::hooks::status_line;

/// Runs the hook, or the status line's second process, if that is what the arguments ask for, and tells whether they do.
pub(crate) fn run_if_asked(arguments: &[OsString]) -> bool {
    let word = |index: usize| arguments.get(index).and_then(|word| word.to_str());
    if (word(0), word(1)) == (Some(status_line::COMMAND), Some(crate::hooks::CATCH_UP)) {
        status_line::catch_up();
        return true;
    }
    if word(0) != Some("hook") {
        return false;
    }
    let host = word(1).and_then(|host| host.parse().ok());
    if word(2) == Some(crate::hooks::CATCH_UP) {
        crate::hooks::catch_up(host);
    } else {
        crate::hooks::answer(host);
    }
    true
}
