//! Claude Code's hooks.

use std::path::PathBuf;

use super::AGENT;
use super::settings::SETTINGS;
use crate::Environment;
use crate::settings::hooks::{self, Handler};
use crate::settings::{FileError, HookTraits, Hooks, read};

pub(super) const TRAITS: HookTraits = HookTraits {
    events: EVENTS,
    file,
    takes_byte_order_mark: true,
    read,
    for_windows,
    trust: None,
    if_never_run: "Start a new Claude Code session, and look for them in its /hooks.",
    keeps_own_keys: true,
    has_status_line: true,
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    plugin_variable: "CLAUDE_PLUGIN_ROOT",
    // Copilot CLI runs the hooks in a project's `.claude`. Claude Code names its transcript at every event.
    is_borrowed: |transcript| transcript.is_none_or(|path| path.ends_with("events.jsonl")),
    // A fork has no transcript yet when it starts. Claude Code itself drops a text that the context holds.
    forked_from: |_| None,
    has_inherited: |_, _| false,
};

const EVENTS: &[(&str, u32)] = &[
    ("SessionStart", 5),
    ("SubagentStart", 5),
    ("UserPromptSubmit", 5),
    ("PostToolUse", 5),
    ("PostToolUseFailure", 5),
    ("Stop", 5),
    ("StopFailure", 5),
    ("SubagentStop", 5),
    ("SessionEnd", 5),
];

fn file(environment: &Environment) -> PathBuf {
    SETTINGS.path(environment)
}

fn read(environment: &Environment) -> Result<Hooks, FileError> {
    let file = read::json(&file(environment))?;
    let mut plugins = file["enabledPlugins"].as_object().into_iter().flatten();
    Ok(Hooks {
        program: hooks::ours(&file, AGENT).pop().map(|hook| hook.program),
        plugin: plugins.any(|(name, enabled)| name.starts_with(hooks::PLUGIN) && enabled == true),
        disabled: file["disableAllHooks"] == true,
        untrusted: false,
    })
}

/// Its shell there is Git Bash or PowerShell, whichever is installed. With `args` it uses none.
fn for_windows(mut handler: Handler, program: &str) -> Handler {
    handler.command = program.into();
    handler.args = Some(hooks::arguments(AGENT));
    handler
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn on_windows_the_hook_needs_no_shell_and_is_known_again() {
        let path = "C:/Users/O'Neil B/tooltime.exe";
        let handler = json!(for_windows(Handler::new(AGENT, path, 5), path));
        let expected = json!({ "type": "command", "command": path, "args": ["hook", "claude-code"], "timeout": 5 });
        assert_eq!(handler, expected);
        assert_eq!(hooks::program_of(&handler, AGENT), Some(path.into()));
    }
}
