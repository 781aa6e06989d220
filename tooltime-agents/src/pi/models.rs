//! The models that Pi's files describe: those of `models.json`, and the catalogues that it has fetched.
//!
//! The list that is built into Pi is not among them, so a model that is missing here may still exist.

use std::path::Path;

use serde_json::{Value, json};
use tooltime_core::{Effort, ModelName};

use crate::settings::read::{self, items};

/// Each model with its provider, and only the fields that a lever needs. The user's own come first.
pub(super) fn read(agent_dir: &Path) -> Vec<Value> {
    // It may change any model, so without it nothing is known.
    let Ok(own) = read::json(&agent_dir.join("models.json")) else {
        return Vec::new();
    };
    let fetched = read::json(&agent_dir.join("models-store.json")).unwrap_or_default();
    let providers = [&own["providers"], &fetched]
        .into_iter()
        .filter_map(Value::as_object);

    let mut models = Vec::new();
    for (provider, entry) in providers.flatten() {
        for model in items(&entry["models"]) {
            let id = model["id"].as_str().unwrap_or_default();
            let changes = &own["providers"][provider]["modelOverrides"][id];
            let mut known = json!({ "provider": provider, "id": id });
            for field in ["contextWindow", "reasoning", "thinkingLevelMap"] {
                known[field] = changes.get(field).unwrap_or(&model[field]).clone();
            }
            models.push(known);
        }
    }
    models
}

/// Whether an id such as `maker/name` is that of the model whose stored name this is.
pub(super) fn is_named(id: &str, name: &ModelName) -> bool {
    id.rsplit('/').next() == Some(name.as_str())
}

/// Whether a model thinks at this level. Pi would take the nearest one that it has, which may be the present one.
pub(super) fn has_level(model: Option<&Value>, level: Effort) -> bool {
    let Some(model) = model else {
        return matches!(level, Effort::Low | Effort::Medium | Effort::High);
    };
    let is_listed = model["thinkingLevelMap"]
        .get(level.as_str())
        .map(Value::is_string);
    model["reasoning"] == true && is_listed.unwrap_or(level <= Effort::High)
}
