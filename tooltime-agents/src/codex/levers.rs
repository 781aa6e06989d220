//! Codex's levers. What each value does, and what wins over it, was seen in the real program.

use serde_json::Value;
use tooltime_core::{AgentSettings, Effort, Lever, ModelName};

use super::settings::CONFIG;
use crate::settings::levers::{
    Decision, already_set_if, by_hand, check, check_above, in_force, is_about, is_at_most, number,
    server_limit,
};
use crate::settings::read::items;
use crate::settings::{LeverBook, NotWritten, Writing};

pub(super) static BOOK: LeverBook = LeverBook {
    files: &[CONFIG],
    decide,
};

const EFFORT: &str = "model_reasoning_effort";
/// The window that most models start with, and the one that the newer ones can be given.
const USUAL_WINDOW: u64 = 272_000;
const LARGEST_WINDOW: u64 = 872_000;
const MODELS_THAT_GROW: [&str; 2] = ["gpt-5.6", "gpt-6"];

fn decide(lever: &Lever, settings: &AgentSettings) -> Decision {
    match lever {
        Lever::Effort { model, to } => effort(model, *to, settings),
        Lever::Model { to } => model(to, settings),
        Lever::SubagentModel { to } => subagent_model(to, settings),
        Lever::CompactAt { tokens } => compact_at((*tokens).into(), settings),
        Lever::ServerLimit { server, ms } => {
            let keys = ["mcp_servers", "tool_timeout_sec"];
            server_limit(settings, CONFIG, keys, server, ms.get().div_ceil(1_000))
        }
        Lever::NoEditor => no_editor(settings),
        Lever::Notify => notify(settings),
        // Codex asks the user to trust a hook again once it has changed.
        Lever::HookInBackground { .. } => by_hand(
            "If the hook need not stop the agent or tell it anything, add \"async\": true to it in hooks.json, and \
             trust it again in /hooks.",
        ),
        Lever::OutputLimit { .. } | Lever::CommandLimit { .. } | Lever::LongCache => {
            Err(NotWritten::NoSuchSetting)
        }
    }
}

/// Codex sends whatever effort is set, and the request fails if the model does not have it.
fn effort(model: &ModelName, to: Effort, settings: &AgentSettings) -> Decision {
    let starts_with_it =
        chosen_model(settings).is_none_or(|name| name.rsplit('/').next() == Some(model.as_str()));
    if !starts_with_it {
        return by_hand(format!(
            "Start Codex with -c {EFFORT}={to} when you use this model. Your config.toml has one effort, and names another model."
        ));
    }
    check(settings, CONFIG, &[EFFORT], |value| {
        value == "none" || is_at_most(value, to)
    })?;
    let has_it = match to {
        Effort::Low | Effort::Medium | Effort::High => true,
        Effort::ExtraHigh => has_rare_effort(settings),
        Effort::Off | Effort::Minimal | Effort::Max => false,
    };
    if !has_it {
        return by_hand(format!(
            "Choose the effort with /model, since not every model has {to}."
        ));
    }
    Ok(Writing::to(CONFIG)
        .set(&[EFFORT], to.as_str())
        .note("Codex has one effort for all models."))
}

/// Whether the effort is one above `xhigh`, which only some models have.
fn has_rare_effort(settings: &AgentSettings) -> bool {
    let effort = in_force(settings, CONFIG, &[EFFORT]).and_then(Value::as_str);
    matches!(effort, Some("max" | "ultra" | "persistent"))
}

fn chosen_model(settings: &AgentSettings) -> Option<&str> {
    in_force(settings, CONFIG, &["model"])?.as_str()
}

fn model(to: &ModelName, settings: &AgentSettings) -> Decision {
    let writing = name_model(&["model"], to, settings)?;
    if has_rare_effort(settings) {
        return by_hand(
            "Choose the model with /model, since it may not have the effort that you have set.",
        );
    }
    Ok(writing)
}

fn subagent_model(to: &ModelName, settings: &AgentSettings) -> Decision {
    let writing = name_model(&["agents", "default_subagent_model"], to, settings)?;
    Ok(writing.note(
        "A subagent that starts with the whole conversation keeps the session's model, and one whose role names a model keeps that.",
    ))
}

/// A stored name has lost what came before a slash, as in `openai/gpt-5.5` at a gateway.
fn name_model(keys: &[&str], to: &ModelName, settings: &AgentSettings) -> Decision {
    let is_it = |value: &Value| {
        value.as_str().and_then(|name| name.rsplit('/').next()) == Some(to.as_str())
    };
    check(settings, CONFIG, keys, is_it)?;
    if chosen_model(settings).is_some_and(|name| name.contains('/')) {
        return by_hand(format!(
            "Set {} in your config.toml to your provider's full name for the model.",
            keys.join(".")
        ));
    }
    let is_of_openai = |name: &str| name.starts_with("gpt-") && !name.starts_with("gpt-oss");
    if !is_of_openai(to.as_str()) || !chosen_model(settings).is_none_or(is_of_openai) {
        return by_hand(format!(
            "Set {} in your config.toml, and the model_provider that you used that model with.",
            keys.join(".")
        ));
    }
    Ok(Writing::to(CONFIG).set(keys, to.as_str()))
}

/// Whatever the limit says, Codex compacts at nine tenths of the window, so a higher limit needs a larger one.
fn compact_at(tokens: u64, settings: &AgentSettings) -> Decision {
    const LIMIT: [&str; 1] = ["model_auto_compact_token_limit"];
    const WINDOW: [&str; 1] = ["model_context_window"];
    let needed = (tokens * 10).div_ceil(9_000) * 1_000;
    let window = in_force(settings, CONFIG, &WINDOW).and_then(number);
    let writing = Writing::to(CONFIG).set(&LIMIT, tokens);
    if needed <= window.unwrap_or(USUAL_WINDOW) {
        check(settings, CONFIG, &LIMIT, |value| is_about(value, tokens))?;
        return Ok(writing);
    }

    check_above(settings, &LIMIT, |_| false)?;
    check_above(settings, &WINDOW, |_| false)?;
    let can_grow = chosen_model(settings)
        .is_none_or(|name| MODELS_THAT_GROW.iter().any(|it| name.starts_with(it)));
    if !can_grow || needed > LARGEST_WINDOW {
        return by_hand(format!(
            "If your model holds {needed} tokens, set model_context_window to that in your config.toml, and \
             model_auto_compact_token_limit to {tokens}."
        ));
    }
    Ok(writing.set(&WINDOW, needed).note(
        "Codex compacts at nine tenths of the window at the latest, so the window is set too.",
    ))
}

fn no_editor(settings: &AgentSettings) -> Decision {
    const POLICY: &str = "shell_environment_policy";
    let is_filtered = in_force(settings, CONFIG, &[POLICY, "include_only"]).is_some_and(|list| {
        !items(list).is_empty() && !items(list).iter().any(|pattern| pattern == "GIT_*")
    });
    if is_filtered {
        return by_hand(format!(
            "Under [{POLICY}] in config.toml, add \"GIT_*\" to include_only, and GIT_EDITOR = \"true\" and \
             GIT_TERMINAL_PROMPT = \"0\" to set."
        ));
    }
    let variables = [("GIT_EDITOR", "true"), ("GIT_TERMINAL_PROMPT", "0")];
    let writing = Writing::to(CONFIG).note("Codex already gives its commands GIT_PAGER=cat.");
    writing.set_variables(settings, &[POLICY, "set"], &variables)
}

/// By itself Codex notifies only once the terminal has said that it lost the focus, which not every one does.
fn notify(settings: &AgentSettings) -> Decision {
    const SWITCH: [&str; 2] = ["tui", "notifications"];
    const CONDITION: [&str; 2] = ["tui", "notification_condition"];
    let is_on =
        |value: &Value| value == true || items(value).iter().any(|it| it == "approval-requested");
    check(settings, CONFIG, &SWITCH, is_on)?;
    let switch = in_force(settings, CONFIG, &SWITCH);
    if switch.is_some_and(Value::is_array) {
        return by_hand(
            "Add \"approval-requested\" to notifications under [tui] in your config.toml.",
        );
    }
    let writing = Writing::to(CONFIG).set(&SWITCH, true);
    if in_force(settings, CONFIG, &CONDITION).is_some() {
        already_set_if(switch.is_none())?;
        return Ok(writing);
    }
    Ok(writing
        .set(&CONDITION, "always")
        .note("Codex will also notify you while you are looking at its terminal."))
}
