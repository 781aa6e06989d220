//! Codex's settings: `config.toml`, for the user and for a trusted project.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tooltime_core::{AgentSettings, PermissionMode};

use super::instructions::CodexInstructions;
use crate::settings::read::{self, items};
use crate::settings::{FileError, Instructions, UserSettings, Warn, Workplace, is_among};

/// Codex's own folder.
pub(super) struct CodexSettings(pub PathBuf);

impl UserSettings for CodexSettings {
    fn in_project(&self, place: Workplace<'_>, warn: Warn<'_>) -> AgentSettings {
        let mut facts = AgentSettings::default();
        for config in configs(&self.0, place.project, warn) {
            add_config(&config, &mut facts);
        }
        facts
    }

    fn instructions<'a>(&self, place: Workplace<'a>, warn: Warn<'_>) -> Box<dyn Instructions + 'a> {
        let is_in_use = ["sessions", "config.toml"]
            .iter()
            .any(|name| self.0.join(name).exists());
        let configs = configs(&self.0, place.project, warn);
        Box::new(CodexInstructions::new(&configs, place, is_in_use))
    }

    fn is_shared(&self, real: &Path) -> bool {
        let files = ["AGENTS.md", "rules/default.rules"].map(|name| self.0.join(name));
        is_among(real, &files, &[self.0.clone(), self.0.join("rules")])
    }
}

pub(super) fn config(home: &Path) -> Result<Value, FileError> {
    read::toml(&home.join("config.toml"))
}

/// What the user has said of the project, if anything.
pub(super) fn trust_level<'a>(users_config: &'a Value, project: &Path) -> Option<&'a str> {
    let mut projects = users_config["projects"].as_object()?.iter();
    projects.find(|(path, _)| Path::new(path) == project)?.1["trust_level"].as_str()
}

/// The user's config, and then the project's, which Codex reads only once the user trusts the project.
fn configs(home: &Path, project: &Path, warn: Warn<'_>) -> Vec<Value> {
    let mut configs = vec![read::or_warn(config(home), warn)];
    if trust_level(&configs[0], project) == Some("trusted") {
        configs.push(read::or_warn(
            read::toml(&project.join(".codex/config.toml")),
            warn,
        ));
    }
    configs
}

fn add_config(config: &Value, facts: &mut AgentSettings) {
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
