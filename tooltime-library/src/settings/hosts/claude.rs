//! Claude Code's settings: JSON files for the user, the project, the user in the project, and the organisation.

mod self_run;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tooltime_advice::HostFacts;
use tooltime_core::PermissionMode;

pub(crate) use self::self_run::UsersServers;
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

/// Where an organisation's settings lie. They win over all others.
const MANAGED_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};

/// The settings files that hold in a project. Lists add up, and of single values the last file's wins.
pub(crate) struct Files {
    pub all: Vec<Value>,
    start: PathBuf,
    /// Whether one of them could not be read.
    is_partial: bool,
}

impl Files {
    /// For a session that starts in the folder `start` of the project.
    pub(crate) fn read(
        settings: &Settings,
        project: &Path,
        start: &Path,
        warn: &mut dyn FnMut(Error),
    ) -> Self {
        let mut paths = vec![
            settings.hooks_file(Host::ClaudeCode),
            start.join(".claude/settings.json"),
            start.join(Target::ClaudeRules.relative_path()),
            project.join(Target::ClaudeRules.relative_path()),
        ];
        paths.dedup();
        paths.extend(managed_files());
        let mut is_partial = false;
        let mut note = |error| {
            is_partial = true;
            warn(error);
        };
        let all = paths
            .iter()
            .map(|path| read::or_warn(read::json(path), &mut note))
            .collect();
        Self {
            all,
            start: start.into(),
            is_partial,
        }
    }

    /// The value at a JSON pointer, from the last file that has one.
    pub(crate) fn last(&self, pointer: &str) -> Option<&Value> {
        self.all.iter().rev().find_map(|file| file.pointer(pointer))
    }

    /// A command can ask to run outside the sandbox, or be listed as one that always does.
    fn has_leavable_sandbox(&self) -> bool {
        let can_ask = self.last("/sandbox/allowUnsandboxedCommands") != Some(&Value::Bool(false));
        let has_exceptions = self
            .all
            .iter()
            .any(|file| !items(&file["sandbox"]["excludedCommands"]).is_empty());
        self.last("/sandbox/enabled") == Some(&Value::Bool(true)) && (can_ask || has_exceptions)
    }
}

fn managed_files() -> Vec<PathBuf> {
    let folder = Path::new(MANAGED_FOLDER);
    let parts = fs::read_dir(folder.join("managed-settings.d"))
        .into_iter()
        .flatten()
        .flatten();
    let mut files: Vec<PathBuf> = parts.map(|entry| entry.path()).collect();
    files.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "json")
    });
    files.sort();
    files.insert(0, folder.join("managed-settings.json"));
    files
}

/// The facts for sessions that start in those of these folders that have settings of their own.
pub(crate) fn facts_elsewhere(
    settings: &Settings,
    project: &Path,
    starts: &[PathBuf],
    warn: &mut dyn FnMut(Error),
) -> Vec<HostFacts> {
    let has_settings = |start: &&PathBuf| {
        *start != project
            && [".claude", ".mcp.json"]
                .iter()
                .any(|name| start.join(name).exists())
    };
    let of_start = |start: &PathBuf| {
        facts(
            &Files::read(settings, project, start, warn),
            settings,
            project,
        )
    };
    starts.iter().filter(has_settings).map(of_start).collect()
}

pub(crate) fn facts(files: &Files, settings: &Settings, project: &Path) -> HostFacts {
    let mut facts = HostFacts::default();
    facts.has_unread_files = files.is_partial;
    facts.has_leavable_sandbox = files.has_leavable_sandbox();
    facts.runs_project_files = self_run::what_may_run_project_files(files, settings, project);
    for file in &files.all {
        let permissions = &file["permissions"];
        facts.allow.extend(rules(&permissions["allow"]));
        facts.ask.extend(rules(&permissions["ask"]));
        facts.deny.extend(rules(&permissions["deny"]));
        facts.default_mode = permissions["defaultMode"]
            .as_str()
            .and_then(mode)
            .or(facts.default_mode);
        facts.notifies |= notifies(file);
    }
    facts
}

fn rules(list: &Value) -> impl Iterator<Item = String> {
    items(list)
        .iter()
        .filter_map(Value::as_str)
        .map(String::from)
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
    let chose_a_channel =
        channel.is_some_and(|name| !matches!(name, "auto" | "notifications_disabled"));
    chose_a_channel || !items(&file["hooks"]["Notification"]).is_empty()
}

pub(crate) fn hooks(settings: &Settings) -> Result<Hooks, Error> {
    let file = read::json(&settings.hooks_file(Host::ClaudeCode))?;
    let mut plugins = file["enabledPlugins"].as_object().into_iter().flatten();
    Ok(Hooks {
        program: hooks::ours(&file, Host::ClaudeCode)
            .pop()
            .map(|hook| hook.program),
        plugin: plugins.any(|(name, enabled)| name.starts_with(hooks::PLUGIN) && enabled == true),
        disabled: file["disableAllHooks"] == true,
        untrusted: false,
    })
}
