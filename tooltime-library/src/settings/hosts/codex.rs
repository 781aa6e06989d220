//! Codex's settings: `config.toml` and `hooks.json`, for the user and for a trusted project.

use std::fs;
use std::path::Path;

use serde_json::Value;
use tooltime_advice::HostFacts;
use tooltime_core::PermissionMode;

use crate::file::read::{self, items};
use crate::settings::hooks::{self, Hooks, Position};
use crate::settings::{Error, Host, Settings};

/// Codex warns at every start about more than 3 seconds for the last two.
pub(crate) const EVENTS: &[(&str, u32)] = &[
    ("SessionStart", 5),
    ("SubagentStart", 5),
    ("UserPromptSubmit", 5),
    ("Stop", 5),
    ("SubagentStop", 5),
    ("Interrupt", 3),
    ("SessionEnd", 3),
];

fn config(settings: &Settings) -> Result<Value, Error> {
    read::toml(&settings.codex.join("config.toml"))
}

/// What the user has said of the project, if anything.
pub(crate) fn trust_level<'a>(users_config: &'a Value, project: &Path) -> Option<&'a str> {
    let mut projects = users_config["projects"].as_object()?.iter();
    projects.find(|(path, _)| Path::new(path) == project)?.1["trust_level"].as_str()
}

/// The user's config, and then the project's, which Codex reads only once the user trusts the project.
pub(crate) fn configs(
    settings: &Settings,
    project: &Path,
    warn: &mut dyn FnMut(Error),
) -> Vec<Value> {
    let mut configs = vec![read::or_warn(config(settings), warn)];
    if trust_level(&configs[0], project) == Some("trusted") {
        configs.push(read::or_warn(
            read::toml(&project.join(".codex/config.toml")),
            warn,
        ));
    }
    configs
}

pub(crate) fn facts(configs: &[Value]) -> HostFacts {
    let mut facts = HostFacts::default();
    configs
        .iter()
        .for_each(|config| add_config(config, &mut facts));
    facts
}

fn add_config(config: &Value, facts: &mut HostFacts) {
    let policy = &config["approval_policy"];
    if policy == "never" {
        facts.default_mode = Some(PermissionMode::Never);
    } else if config["approvals_reviewer"]
        .as_str()
        .is_some_and(|reviewer| reviewer != "user")
    {
        facts.default_mode = Some(PermissionMode::Auto);
    } else if !policy.is_null() {
        facts.default_mode = Some(PermissionMode::Ask);
    }
    // The `notify` program is run only when a turn ends, so it does not count.
    let notifications = &config["tui"]["notifications"];
    facts.notifies |= notifications == true
        || items(notifications)
            .iter()
            .any(|it| it == "approval-requested");
}

pub(crate) fn hooks(settings: &Settings) -> Result<Hooks, Error> {
    let file = read::json(&settings.hooks_file(Host::Codex))?;
    let config = config(settings)?;
    let ours = hooks::ours(&file, Host::Codex);
    let mut plugins = config["plugins"].as_object().into_iter().flatten();
    let plugin =
        plugins.any(|(name, entry)| name.starts_with(hooks::PLUGIN) && entry["enabled"] != false);

    let states = config["hooks"]["state"].as_object().into_iter().flatten();
    let trusted =
        states.filter(|(_, state)| state["trusted_hash"].is_string() && state["enabled"] != false);
    let trusted: Vec<&String> = trusted.map(|(key, _)| key).collect();
    let folder = fs::canonicalize(&settings.codex).unwrap_or_else(|_| settings.codex.clone());
    let is_trusted = |hook: &Position| {
        [&folder, &settings.codex]
            .iter()
            .any(|folder| trusted.contains(&&trust_key(folder, hook)))
    };
    let setup_runs = !ours.is_empty() && ours.iter().all(is_trusted);
    let plugin_runs = plugin && trusted.iter().any(|key| key.starts_with(hooks::PLUGIN));

    let features = &config["features"];
    Ok(Hooks {
        program: ours.last().map(|hook| hook.program.clone()),
        plugin,
        disabled: features["hooks"] == false || features["codex_hooks"] == false,
        untrusted: (plugin || !ours.is_empty()) && !setup_runs && !plugin_runs,
    })
}

/// Codex files its trust under a hook's position, as in `/home/dev/.codex/hooks.json:session_start:0:0`.
fn trust_key(folder: &Path, hook: &Position) -> String {
    let mut event = String::new();
    for letter in hook.event.chars() {
        if letter.is_ascii_uppercase() && !event.is_empty() {
            event.push('_');
        }
        event.push(letter.to_ascii_lowercase());
    }
    format!(
        "{}:{event}:{}:{}",
        folder.join("hooks.json").display(),
        hook.group,
        hook.index
    )
}
