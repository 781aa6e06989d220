//! Telling Tooltime's hooks from the user's. Both hosts lay hooks out alike:
//! `{"hooks": {EVENT: [{"hooks": [HANDLER]}]}}`.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::file::read::items;
use crate::settings::Host;

/// What one host's settings say about Tooltime's hooks.
#[derive(Clone, Default)]
pub struct Hooks {
    /// The program that the hooks of `tooltime setup` run, if it has added them.
    pub program: Option<PathBuf>,
    /// The plugin is installed and enabled.
    pub plugin: bool,
    /// The user has turned off all hooks.
    pub disabled: bool,
    /// Codex has no trust on record for some of them. Trust that an edit has outdated does not show here.
    pub untrusted: bool,
}

impl Hooks {
    /// Whether they are there, in either way.
    pub fn is_installed(&self) -> bool {
        self.program.is_some() || self.plugin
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

/// The arguments of a hook that the host runs with no shell.
pub(crate) fn arguments(host: Host) -> [&'static str; 2] {
    ["hook", host.agent().as_str()]
}

/// The program that a handler runs, if `setup` wrote the handler.
pub(crate) fn program_of(handler: &Value, host: Host) -> Option<PathBuf> {
    let command = handler["command"].as_str()?;
    if handler["args"] == json!(arguments(host)) {
        let name = command.rsplit(['/', '\\']).next()?;
        return name.starts_with("tooltime").then(|| command.into());
    }
    let path = command
        .strip_suffix(&command_tail(host))?
        .strip_prefix('\'')?
        .strip_suffix('\'')?;
    // Any other quote means that the user has built a command of their own around ours.
    let is_one_word = !path.replace(r"'\''", "").contains('\'');
    is_one_word.then(|| path.replace(r"'\''", "'").into())
}

/// Where one of our handlers stands.
pub(crate) struct Position<'a> {
    pub event: &'a str,
    pub group: usize,
    pub index: usize,
    pub handler: &'a Value,
    pub program: PathBuf,
}

/// Our handlers in a file, in their order within each event.
pub(crate) fn ours(file: &Value, host: Host) -> Vec<Position<'_>> {
    let mut found = Vec::new();
    for (event, groups) in file["hooks"].as_object().into_iter().flatten() {
        for (group, handlers) in items(groups).iter().enumerate() {
            for (index, handler) in items(&handlers["hooks"]).iter().enumerate() {
                if let Some(program) = program_of(handler, host) {
                    found.push(Position {
                        event,
                        group,
                        index,
                        handler,
                        program,
                    });
                }
            }
        }
    }
    found
}
