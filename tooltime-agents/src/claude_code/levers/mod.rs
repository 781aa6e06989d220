//! Claude Code's levers. What each value does, and what wins over it, was seen in the real program.

mod background;
mod harmless;
mod models;
mod variables;

use serde_json::Value;
use tooltime_core::{AgentSettings, Effort, Lever, ModelName};

pub(super) use self::variables::VARIABLES;
use self::variables::{check_variable, is_on};
use super::settings::{OF_USER, SETTINGS, notifies};
use crate::settings::levers::{
    Decision, already_set_if, at, by_hand, check, check_above, in_force, is_about, is_at_most,
    number, wins,
};
use crate::settings::{LeverBook, NotWritten, Writing};

pub(super) static BOOK: LeverBook = LeverBook {
    files: &[SETTINGS],
    decide,
};

/// It compacts this far below `autoCompactWindow`, to leave room for a response and the summary.
const HEADROOM: u64 = 33_000;
const WINDOWS: std::ops::RangeInclusive<u64> = 100_000..=1_000_000;
const SMALL_WINDOW: u64 = 200_000;
/// By default it lets every model write at least this much.
const LEAST_OUTPUT: u64 = 32_000;

fn decide(lever: &Lever, settings: &AgentSettings) -> Decision {
    match lever {
        Lever::Effort { model, to } => effort(model, *to, settings),
        Lever::Model { to } => model(to, settings),
        Lever::SubagentModel { to } => subagent_model(to, settings),
        Lever::CompactAt { tokens } => compact_at((*tokens).into(), settings),
        Lever::OutputLimit { tokens } => output_limit((*tokens).into(), settings),
        Lever::CommandLimit { ms } => raise("BASH_DEFAULT_TIMEOUT_MS", ms.get(), settings),
        // The user's servers are in the file of state, which a running session rewrites all the time.
        Lever::ServerLimit { ms, .. } => by_hand(format!(
            "Set \"timeout\": {} in the server's entry, which is in .mcp.json or ~/.claude.json.",
            ms.get()
        )),
        Lever::LongCache => long_cache(settings),
        Lever::NoEditor => no_editor(settings),
        Lever::HookInBackground { event, hook } => background::decide(*event, hook, settings),
        Lever::Notify => notify(settings),
    }
}

/// The newest models take no notice of an `effortLevel` at the top of the user's file, so the model gets its own.
fn effort(model: &ModelName, to: Effort, settings: &AgentSettings) -> Decision {
    let model = models::canonical(model.as_str());
    if !models::efforts(model).contains(&to) {
        return by_hand(format!(
            "Claude Code's settings have no effort {to} for this model. /effort lists those that it has."
        ));
    }
    let is_enough = |value: &Value| is_at_most(value, to);
    let keys = ["modelSettings", model, "effortLevel"];
    check_above(settings, &["lockedEffortLevel"], is_enough)?;
    check_variable(settings, "CLAUDE_CODE_EFFORT_LEVEL", is_enough)?;
    already_set_if(in_force(settings, SETTINGS, &["maxEffortLevel"]).is_some_and(is_enough))?;
    check_above(settings, &keys, is_enough)?;
    check_above(settings, &["effortLevel"], is_enough)?;
    check(settings, SETTINGS, &keys, is_enough)?;
    let own = SETTINGS.content(settings);
    let goes_by_top = at(own, &keys).is_none() && models::takes_general_effort(model);
    already_set_if(goes_by_top && is_enough(&own["effortLevel"]))?;
    Ok(Writing::to(SETTINGS).set(&keys, to.as_str()))
}

fn model(to: &ModelName, settings: &AgentSettings) -> Decision {
    let is_enough = |value: &Value| models::names(value, to);
    check_variable(settings, "ANTHROPIC_MODEL", is_enough)?;
    check(settings, SETTINGS, &["model"], is_enough)?;
    check_name_will_do(to, settings, "Choose the model with /model.")?;
    if models::has_small_window(to.as_str()) && chosen_model(settings).ends_with("[1m]") {
        return by_hand(
            "Choose the model with /model, and its window: by itself it holds 200,000 tokens, and not 1M.",
        );
    }
    Ok(Writing::to(SETTINGS).set(&["model"], to.as_str()))
}

fn subagent_model(to: &ModelName, settings: &AgentSettings) -> Decision {
    let model = ["env", "CLAUDE_CODE_SUBAGENT_MODEL"];
    // Without this, the built-in Explore and Plan keep the session's model.
    let force = ["env", "CLAUDE_CODE_SUBAGENT_MODEL_FORCE"];
    let is_enough = |value: &Value| models::names(value, to);
    let is_named = variables::find(settings, model[1]).is_some_and(|(_, it)| is_enough(&it));
    already_set_if(is_named && is_on(settings, force[1]))?;
    check_above(settings, &model, is_enough)?;
    if !is_on(settings, force[1]) {
        check_above(settings, &force, |_| false)?;
    }
    check_name_will_do(
        to,
        settings,
        "Set CLAUDE_CODE_SUBAGENT_MODEL under env in your settings.json.",
    )?;
    Ok(Writing::to(SETTINGS)
        .set(&model, to.as_str())
        .set(&force, "1")
        .note("Every subagent gets this model, also one whose definition names another."))
}

/// Stops where a model's name from a transcript may not be one that Claude Code takes.
fn check_name_will_do(
    to: &ModelName,
    settings: &AgentSettings,
    how: &str,
) -> Result<(), NotWritten> {
    if !to.as_str().starts_with("claude-") {
        return by_hand(format!(
            "{how} It needs the provider that you used it with."
        ));
    }
    // A stored name has lost what came before a slash, as in `anthropic/claude-sonnet-5` at a gateway.
    let has_slash = |name: &&str| {
        variables::find(settings, name).is_some_and(|(_, model)| model.to_string().contains('/'))
    };
    let has_long_names =
        chosen_model(settings).contains('/') || variables::ALIASES.iter().any(has_slash);
    if has_long_names || variables::CLOUDS.iter().any(|name| is_on(settings, name)) {
        return by_hand(format!("{how} Your provider has its own name for it."));
    }
    let mut lists = ["availableModels", "deniedModels"].into_iter();
    match lists.find(|list| in_force(settings, SETTINGS, &[list]).is_some()) {
        Some(list) => by_hand(format!(
            "{how} Check that {list} in your settings lets you use it."
        )),
        None => Ok(()),
    }
}

fn compact_at(tokens: u64, settings: &AgentSettings) -> Decision {
    const KEY: &str = "autoCompactWindow";
    let window = tokens + HEADROOM;
    if !WINDOWS.contains(&window) {
        return by_hand(
            "Claude Code compacts by itself only between 67,000 and 967,000 tokens. Run /compact to do it sooner.",
        );
    }
    let is_enough = |value: &Value| is_about(value, window);
    check_variable(settings, "CLAUDE_CODE_AUTO_COMPACT_WINDOW", is_enough)?;
    check_variable(settings, "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", |_| false)?;
    if ["DISABLE_AUTO_COMPACT", "DISABLE_COMPACT"]
        .iter()
        .any(|name| is_on(settings, name))
        || in_force(settings, SETTINGS, &["autoCompactEnabled"]) == Some(&false.into())
    {
        return by_hand(format!(
            "Turn automatic compaction back on, and set {KEY} to {window} in your settings.json."
        ));
    }

    let own = (OF_USER, SETTINGS.content(settings));
    let above = settings.above.iter().map(|(place, file)| (*place, file));
    for (place, file) in above.rev().chain([own]) {
        let of_models = file["modelSettings"].as_object().into_iter().flatten();
        let windows = Vec::from_iter(of_models.filter_map(|(_, model)| model.get(KEY)));
        if !windows.into_iter().all(is_enough) {
            return wins(&format!("{KEY} under modelSettings"), place);
        }
    }
    check(settings, SETTINGS, &[KEY], is_enough)?;
    if window > SMALL_WINDOW && models::has_small_window(&chosen_model(settings)) {
        return by_hand(format!(
            "Your model holds 200,000 tokens. Choose one with a window of 1M in /model, and set {KEY} to {window} in your settings.json."
        ));
    }
    Ok(Writing::to(SETTINGS)
        .set(&[KEY], window)
        .note("Claude Code compacts 33,000 tokens below this window, or below the model's own if that is smaller."))
}

fn output_limit(tokens: u64, settings: &AgentSettings) -> Decision {
    let most = models::most_output(&chosen_model(settings));
    if tokens > most {
        return by_hand(format!(
            "Claude Code lets this model write at most {most} tokens in one response. Lower the effort, or ask for smaller steps."
        ));
    }
    const VARIABLE: &str = "CLAUDE_CODE_MAX_OUTPUT_TOKENS";
    if tokens < 2 * LEAST_OUTPUT && variables::find(settings, VARIABLE).is_none() {
        return by_hand(
            "Claude Code itself allows longer responses than these, so raise the limit of your gateway or server.",
        );
    }
    raise(VARIABLE, tokens, settings)
}

/// The model that a session starts with. It is empty if Claude Code chooses.
fn chosen_model(settings: &AgentSettings) -> String {
    let of_variable = variables::find(settings, "ANTHROPIC_MODEL").map(|(_, name)| name);
    let name = of_variable.or_else(|| in_force(settings, SETTINGS, &["model"]).cloned());
    name.unwrap_or_default().as_str().unwrap_or_default().into()
}

/// Whether the settings make a session start with this model.
pub(super) fn starts_with_model(settings: &AgentSettings, model: &ModelName) -> bool {
    models::names(&chosen_model(settings).into(), model)
}

/// Raises a limit that is a variable. One under `env` wins over the shell's.
fn raise(variable: &str, limit: u64, settings: &AgentSettings) -> Decision {
    let is_enough = |value: &Value| number(value).is_some_and(|value| value >= limit);
    let keys = ["env", variable];
    already_set_if(variables::find(settings, variable).is_some_and(|(_, it)| is_enough(&it)))?;
    check_above(settings, &keys, is_enough)?;
    Ok(Writing::to(SETTINGS).set(&keys, limit.to_string()))
}

fn long_cache(settings: &AgentSettings) -> Decision {
    let is_enough = |value: &Value| value == "1h";
    for name in ["DISABLE_PROMPT_CACHING", "FORCE_PROMPT_CACHING_5M"] {
        if is_on(settings, name) {
            check_variable(settings, name, |_| false)?;
        }
    }
    check_variable(settings, "CLAUDE_CODE_PROMPT_CACHE_TTL", is_enough)?;
    check(settings, SETTINGS, &["promptCacheTtl"], is_enough)?;
    let is_unset = at(SETTINGS.content(settings), &["promptCacheTtl"]).is_none();
    already_set_if(is_unset && is_on(settings, "ENABLE_PROMPT_CACHING_1H"))?;
    Ok(Writing::to(SETTINGS)
        .set(&["promptCacheTtl"], "1h")
        .note("This is for the main conversation. Subagents keep their own cache lifetime."))
}

fn no_editor(settings: &AgentSettings) -> Decision {
    let variables = [
        ("GIT_SEQUENCE_EDITOR", "true"),
        ("GIT_PAGER", "cat"),
        ("GIT_TERMINAL_PROMPT", "0"),
    ];
    let writing = Writing::to(SETTINGS)
        .note("Current versions of Claude Code already give their commands GIT_EDITOR=true.");
    writing.set_variables(settings, &["env"], &variables)
}

/// Only the terminal UI notifies, and that does not start offline, so no test can show that a channel works.
fn notify(settings: &AgentSettings) -> Decision {
    let mut files = settings.above.iter().map(|(_, file)| file);
    already_set_if(notifies(SETTINGS.content(settings)) || files.any(notifies))?;
    by_hand("Choose a notification channel in /config, or add a Notification hook.")
}
