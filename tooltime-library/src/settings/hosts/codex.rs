//! Codex's settings: `config.toml`, `hooks.json` and `rules/*.rules`, for the user and for a trusted project.

mod rules;

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde_json::Value;
use tooltime_advice::HostFacts;
use tooltime_core::PermissionMode;

pub(crate) use self::rules::{MARKERS, allow_line};
use crate::file::At;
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

pub(crate) fn config(settings: &Settings) -> Result<Value, Error> {
    read::toml(&settings.codex.join("config.toml"))
}

/// Codex reads a project's `.codex` folder only once the user has said that they trust the project.
pub(crate) fn trusts(config: &Value, project: &Path) -> bool {
    let mut projects = config["projects"].as_object().into_iter().flatten();
    projects.any(|(path, entry)| Path::new(path) == project && entry["trust_level"] == "trusted")
}

pub(crate) fn facts(settings: &Settings, project: &Path, warn: &mut dyn FnMut(Error)) -> HostFacts {
    let mut facts = HostFacts::default();
    let user = read::or_warn(config(settings), warn);
    add_config(&user, &mut facts);
    add_rules(&settings.codex, &mut facts, warn);

    let folder = project.join(".codex");
    let allowed_by_user = facts.allow.len();
    add_rules(&folder, &mut facts, warn);
    if trusts(&user, project) {
        add_config(&read::or_warn(read::toml(&folder.join("config.toml")), warn), &mut facts);
    } else {
        // Its stricter rules still count, since they come into force together with any that we add.
        facts.allow.truncate(allowed_by_user);
    }
    facts
}

/// Adds the rules in a `.codex` folder. What cannot be read may hide a rule that asks or forbids.
pub(crate) fn add_rules(folder: &Path, facts: &mut HostFacts, warn: &mut dyn FnMut(Error)) {
    let mut errors = Vec::new();
    let folder = folder.join("rules");
    for path in read::or_warn(rule_files(&folder).at(&folder), &mut |error| errors.push(error)) {
        let outcome = read::text(&path).and_then(|text| {
            rules::read_into(read::split_mark(&text.unwrap_or_default()).1, facts).at(&path)
        });
        errors.extend(outcome.err());
    }
    facts.has_unread_rules |= !errors.is_empty();
    errors.into_iter().for_each(warn);
}

fn add_config(config: &Value, facts: &mut HostFacts) {
    let policy = &config["approval_policy"];
    if policy == "never" {
        facts.default_mode = Some(PermissionMode::Never);
    } else if config["approvals_reviewer"].as_str().is_some_and(|reviewer| reviewer != "user") {
        facts.default_mode = Some(PermissionMode::Auto);
    } else if !policy.is_null() {
        facts.default_mode = Some(PermissionMode::Ask);
    }
    // The `notify` program is run only when a turn ends, so it does not count.
    let notifications = &config["tui"]["notifications"];
    facts.notifies |=
        notifications == true || items(notifications).iter().any(|it| it == "approval-requested");
}

fn rule_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(Vec::new());
        }
        other => other?,
    };
    let mut files = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|path| path.extension().is_some_and(|extension| extension == "rules"));
    files.sort();
    Ok(files)
}

pub(crate) fn hooks(settings: &Settings) -> Result<Hooks, Error> {
    let file = read::json(&settings.hooks_file(Host::Codex))?;
    let config = config(settings)?;
    let ours = hooks::ours(&file, Host::Codex);
    let mut plugins = config["plugins"].as_object().into_iter().flatten();
    let plugin = plugins.any(|(name, entry)| name.starts_with(hooks::PLUGIN) && entry["enabled"] != false);

    let states = config["hooks"]["state"].as_object().into_iter().flatten();
    let trusted = states.filter(|(_, state)| state["trusted_hash"].is_string() && state["enabled"] != false);
    let trusted: Vec<&String> = trusted.map(|(key, _)| key).collect();
    let folder = fs::canonicalize(&settings.codex).unwrap_or_else(|_| settings.codex.clone());
    let is_trusted = |hook: &Position| {
        [&folder, &settings.codex].iter().any(|folder| trusted.contains(&&trust_key(folder, hook)))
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
    format!("{}:{event}:{}:{}", folder.join("hooks.json").display(), hook.group, hook.index)
}
