//! Tooltime's hooks in an agent's settings. Every agent that has hooks lays them out alike:
//! `{"hooks": {EVENT: [{"hooks": [HANDLER]}]}}`.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};
use tooltime_core::{Agent, Id};

use super::FileError;
use super::read::items;
use crate::Environment;

/// What differs between the agents in whose hooks Tooltime runs.
pub struct HookTraits {
    /// The events that Tooltime's hook runs at, each with its time limit in seconds.
    pub events: &'static [(&'static str, u32)],
    /// The file that `tooltime setup` adds the hooks to.
    pub file: fn(&Environment) -> PathBuf,
    /// Whether the agent can read that file if it has a byte-order mark.
    pub takes_byte_order_mark: bool,
    /// What the user's settings say about the hooks.
    pub read: fn(&Environment) -> Result<Hooks, FileError>,
    /// Gives a handler its form for Windows. The text is the program's path.
    pub for_windows: fn(Handler, &str) -> Handler,
    /// What the user must be told, if the agent runs only hooks that they have trusted.
    pub trust: Option<Trust>,
    /// What to do when the hooks are installed and have never run.
    pub if_never_run: &'static str,
    /// Whether it keeps a key of our own from a hook's output in its transcript, and from the model.
    pub keeps_own_keys: bool,
    /// Whether that file can name a [command for a status line](super::status_line).
    pub has_status_line: bool,
    /// The variable that names the directory in which the session began.
    pub project_variable: Option<&'static str>,
    /// The variable that only a plugin's hooks have.
    pub plugin_variable: &'static str,
    /// Whether an event with a `timestamp` of its own, and with this transcript, is from another agent that runs
    /// this one's hooks.
    pub is_borrowed: fn(Option<&Path>) -> bool,
    /// The session that this transcript is a fork of, if the transcript tells.
    pub forked_from: fn(&Path) -> Option<Id>,
    /// Whether the subagent of this transcript begins with a copy of its parent's context, and this text in it.
    pub has_inherited: fn(&Path, &str) -> bool,
}

/// Sentences for an agent that runs only the hooks that the user has trusted.
pub struct Trust {
    /// After the hooks were added.
    pub step: &'static str,
    /// When taking ours out moves those of the user.
    pub if_others_move: &'static str,
}

/// What runs Tooltime at one event.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Handler {
    r#type: &'static str,
    /// A command line, or with `args` a program.
    pub command: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) args: Option<[String; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) command_windows: Option<String>,
    timeout: u32,
}

impl Handler {
    /// For a POSIX shell. `timeout` is in seconds.
    pub fn new(host: Agent, program: &str, timeout: u32) -> Self {
        let command = format!("'{}'{}", program.replace('\'', r"'\''"), command_tail(host));
        Self {
            r#type: "command",
            command,
            args: None,
            command_windows: None,
            timeout,
        }
    }
}

/// What one host's settings say about Tooltime's hooks.
#[derive(Clone, Default)]
pub struct Hooks {
    /// The program that the hooks of `tooltime setup` run, if it has added them.
    pub program: Option<PathBuf>,
    /// The plugin is installed and enabled.
    pub plugin: bool,
    /// The user has turned off all hooks.
    pub disabled: bool,
    /// The agent has no trust on record for some of them. Trust that an edit has outdated does not show here.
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
/// An agent's trust may be in this exact text, so a change to it makes every user review the hooks again.
fn command_tail(host: Agent) -> String {
    format!(" hook {host} 2>/dev/null || cat >/dev/null")
}

/// The arguments of a hook that the host runs with no shell.
pub fn arguments(host: Agent) -> [String; 2] {
    ["hook".into(), host.to_string()]
}

/// The program that a handler runs, if `setup` wrote the handler.
pub(crate) fn program_of(handler: &Value, host: Agent) -> Option<PathBuf> {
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

/// A handler's command, with its arguments if it has a list of them.
pub(crate) fn command_line(handler: &Value) -> String {
    let words = [&handler["command"]]
        .into_iter()
        .chain(items(&handler["args"]));
    Vec::from_iter(words.filter_map(Value::as_str)).join(" ")
}

/// Where one of our handlers stands.
#[allow(missing_docs, reason = "the module shows the layout")]
pub struct Position<'a> {
    pub event: &'a str,
    pub group: usize,
    pub index: usize,
    pub handler: &'a Value,
    pub program: PathBuf,
}

/// Our handlers in a file, in their order within each event.
pub fn ours(file: &Value, host: Agent) -> Vec<Position<'_>> {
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
