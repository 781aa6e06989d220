//! The variables that bear on a lever. They come from the shell, or from `env` in a settings file.

use serde_json::Value;
use tooltime_core::AgentSettings;

use crate::claude_code::settings::{OF_USER, SETTINGS};
use crate::settings::NotWritten;
use crate::settings::levers::{already_set_if, at, wins};

/// Each of these sends the requests to a cloud provider.
pub(super) const CLOUDS: [&str; 3] = [
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_FOUNDRY",
    "CLAUDE_CODE_USE_VERTEX",
];

/// The models that the aliases stand for.
pub(super) const ALIASES: [&str; 3] = [
    "ANTHROPIC_DEFAULT_HAIKU_MODEL",
    "ANTHROPIC_DEFAULT_OPUS_MODEL",
    "ANTHROPIC_DEFAULT_SONNET_MODEL",
];

/// Those that are read from the shell.
pub(crate) const VARIABLES: &[&str] = &[
    ALIASES[0],
    ALIASES[1],
    ALIASES[2],
    CLOUDS[0],
    CLOUDS[1],
    CLOUDS[2],
    "ANTHROPIC_MODEL",
    "BASH_DEFAULT_TIMEOUT_MS",
    "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE",
    "CLAUDE_CODE_AUTO_COMPACT_WINDOW",
    "CLAUDE_CODE_EFFORT_LEVEL",
    "CLAUDE_CODE_MAX_OUTPUT_TOKENS",
    "CLAUDE_CODE_PROMPT_CACHE_TTL",
    "CLAUDE_CODE_SUBAGENT_MODEL",
    "CLAUDE_CODE_SUBAGENT_MODEL_FORCE",
    "DISABLE_AUTO_COMPACT",
    "DISABLE_COMPACT",
    "DISABLE_PROMPT_CACHING",
    "ENABLE_PROMPT_CACHING_1H",
    "FORCE_PROMPT_CACHING_5M",
];

/// Where the variable is set, and to what. Any settings file wins over the shell.
pub(super) fn find(settings: &AgentSettings, name: &str) -> Option<(&'static str, Value)> {
    let own = (OF_USER, SETTINGS.content(settings));
    let above = settings.above.iter().map(|(place, file)| (*place, file));
    let mut files = above.rev().chain([own]);
    files
        .find_map(|(place, file)| Some((place, at(file, &["env", name])?.clone())))
        .or_else(|| Some(("your shell", settings.variables.get(name)?.as_str().into())))
        .filter(|(_, value)| value != "")
}

pub(super) fn is_on(settings: &AgentSettings, name: &str) -> bool {
    find(settings, name).is_some_and(|(_, value)| {
        let text = value.to_string().to_ascii_lowercase();
        matches!(text.trim_matches('"'), "1" | "true" | "yes" | "on")
    })
}

/// Stops if the variable is set, since it wins over the key that does the same.
pub(super) fn check_variable(
    settings: &AgentSettings,
    name: &str,
    is_enough: impl Fn(&Value) -> bool,
) -> Result<(), NotWritten> {
    let Some((place, value)) = find(settings, name) else {
        return Ok(());
    };
    already_set_if(is_enough(&value))?;
    wins(name, place)
}
