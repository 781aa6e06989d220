//! Claude Code's settings: JSON files for the user, the project, and the user in the project.

use std::path::Path;

use serde_json::Value;
use tooltime_advice::HostFacts;
use tooltime_core::PermissionMode;

use crate::file::read::{self, items};
use crate::settings::hooks::{self, Hooks};
use crate::settings::ledger::Target;
use crate::settings::{Error, Host, Settings};

pub(crate) const EVENTS: &[(&str, u32)] = &[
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

pub(crate) fn facts(settings: &Settings, project: &Path, warn: &mut dyn FnMut(Error)) -> HostFacts {
    // Lists add up. Of single values, the last file's wins.
    let mut files = vec![
        settings.hooks_file(Host::ClaudeCode),
        project.join(".claude/settings.json"),
        project.join(Target::ClaudeRules.relative_path()),
    ];
    files.dedup();

    let mut facts = HostFacts::default();
    for path in files {
        let file = read::or_warn(read::json(&path), warn);
        let permissions = &file["permissions"];
        facts.allow.extend(rules(&permissions["allow"]));
        facts.ask.extend(rules(&permissions["ask"]));
        facts.deny.extend(rules(&permissions["deny"]));
        facts.default_mode = permissions["defaultMode"].as_str().and_then(mode).or(facts.default_mode);
        facts.notifies |= notifies(&file);
    }
    facts
}

fn rules(list: &Value) -> impl Iterator<Item = String> {
    items(list).iter().filter_map(Value::as_str).map(String::from)
}

fn mode(name: &str) -> Option<PermissionMode> {
    match name {
        "default" | "manual" => Some(PermissionMode::Ask),
        "acceptEdits" => Some(PermissionMode::AcceptEdits),
        "plan" => Some(PermissionMode::Plan),
        "auto" => Some(PermissionMode::Auto),
        "dontAsk" | "bypassPermissions" => Some(PermissionMode::Never),
        _ => None,
    }
}

fn notifies(file: &Value) -> bool {
    let channel = file["preferredNotifChannel"].as_str();
    let chose_a_channel = channel.is_some_and(|name| !matches!(name, "auto" | "notifications_disabled"));
    chose_a_channel || !items(&file["hooks"]["Notification"]).is_empty()
}

pub(crate) fn hooks(settings: &Settings) -> Result<Hooks, Error> {
    let file = read::json(&settings.hooks_file(Host::ClaudeCode))?;
    let mut plugins = file["enabledPlugins"].as_object().into_iter().flatten();
    Ok(Hooks {
        program: hooks::ours(&file, Host::ClaudeCode).pop().map(|hook| hook.program),
        plugin: plugins.any(|(name, enabled)| name.starts_with(hooks::PLUGIN) && enabled == true),
        disabled: file["disableAllHooks"] == true,
        untrusted: false,
    })
}
