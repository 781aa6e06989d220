//! Telling Tooltime's hooks from the user's. Both hosts lay hooks out alike:
//! `{"hooks": {EVENT: [{"hooks": [HANDLER]}]}}`.

use serde_json::Value;

use crate::settings::Host;
use crate::settings::read::items;

/// What one host's settings say about Tooltime's hooks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hooks {
    /// `tooltime setup` has added them.
    pub set_up: bool,
    /// The plugin is installed and enabled.
    pub plugin: bool,
    /// The user has turned off all hooks.
    pub disabled: bool,
    /// Codex has no trust on record for some of them. Trust that an edit has outdated does not show here.
    pub untrusted: bool,
}

impl Hooks {
    /// Whether they are there, in either way.
    pub fn is_installed(self) -> bool {
        self.set_up || self.plugin
    }
}

/// How the plugin's name starts in a host's settings. The marketplace's name follows.
pub(crate) const PLUGIN: &str = "tooltime@";

/// What follows the program in a hook's command.
///
/// Whether the program is gone, too old or broken, the hook is silent, reads its input and exits 0.
/// Codex's trust is in this exact text, so a change to it makes every user review the hooks again.
pub(crate) fn command_tail(host: Host) -> String {
    format!(" hook {} 2>/dev/null || cat >/dev/null", host.agent())
}

/// Whether `setup` wrote this handler, wherever the program was then.
pub(crate) fn is_ours(handler: &Value, host: Host) -> bool {
    let command = handler["command"].as_str().unwrap_or_default();
    let program = command.strip_suffix(&command_tail(host)).unwrap_or_default();
    let quoted = program.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    // Any other quote means that the user has built a command of their own around ours.
    quoted.is_some_and(|path| !path.replace(r"'\''", "").contains('\''))
}

/// Where one of our handlers stands.
pub(crate) struct Position<'a> {
    pub event: &'a str,
    pub group: usize,
    pub index: usize,
    pub handler: &'a Value,
}

/// Our handlers in a file, in their order within each event.
pub(crate) fn ours(file: &Value, host: Host) -> Vec<Position<'_>> {
    let mut found = Vec::new();
    for (event, groups) in file["hooks"].as_object().into_iter().flatten() {
        for (group, handlers) in items(groups).iter().enumerate() {
            for (index, handler) in items(&handlers["hooks"]).iter().enumerate() {
                if is_ours(handler, host) {
                    found.push(Position { event, group, index, handler });
                }
            }
        }
    }
    found
}
