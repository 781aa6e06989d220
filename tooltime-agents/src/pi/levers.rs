//! Pi's levers. What each value does, and what wins over it, was seen in the real program.

use serde_json::Value;
use tooltime_core::{AgentSettings, Effort, Id, Lever, ModelName};

use super::models::{has_level, is_named};
use super::settings::{SERVERS, SETTINGS};
use crate::settings::levers::{
    Decision, already_set_if, by_hand, check, check_above, in_force, is_at_most, number,
    server_limit, wins,
};
use crate::settings::read::items;
use crate::settings::{LeverBook, NotWritten, Step, Writing};

pub(super) static BOOK: LeverBook = LeverBook {
    files: &[SETTINGS, SERVERS],
    decide,
};

pub(super) const CACHE_VARIABLE: &str = "PI_CACHE_RETENTION";
const GIT_VARIABLES: &str = "export GIT_EDITOR=true GIT_PAGER=cat GIT_TERMINAL_PROMPT=0";
/// What Pi keeps free for a response, unless it is told otherwise.
const USUAL_RESERVE: u64 = 16_384;
/// The first version with a reserve for each model.
const FIRST_WITH_OVERRIDES: [u32; 2] = [0, 86];

fn decide(lever: &Lever, settings: &AgentSettings) -> Decision {
    match lever {
        Lever::Effort { model, to } => effort(model, *to, settings),
        Lever::Model { to } => model(to, settings),
        Lever::CompactAt { tokens } => compact_at((*tokens).into(), settings),
        // Pi asks for all that it believes a model can write, and a provider refuses a request for more.
        Lever::OutputLimit { tokens } => by_hand(format!(
            "If your provider allows it, set the model's maxTokens to {tokens} in Pi's models.json."
        )),
        Lever::ServerLimit { server, ms } => {
            let keys = ["mcpServers", "timeout"];
            server_limit(settings, SERVERS, keys, server, ms.get().div_ceil(1_000))
        }
        Lever::LongCache => {
            already_set_if(
                settings
                    .variables
                    .get(CACHE_VARIABLE)
                    .is_some_and(|it| it == "long"),
            )?;
            by_hand(format!(
                "Set {CACHE_VARIABLE}=long in the shell that starts Pi."
            ))
        }
        Lever::NoEditor => no_editor(settings),
        Lever::SubagentModel { .. }
        | Lever::CommandLimit { .. }
        | Lever::HookInBackground { .. }
        | Lever::Notify => Err(NotWritten::NoSuchSetting),
    }
}

fn text<'a>(settings: &'a AgentSettings, key: &str) -> Option<&'a str> {
    in_force(settings, SETTINGS, &[key])?.as_str()
}

/// The description of the model that a session starts with.
fn chosen_model(settings: &AgentSettings) -> Option<&Value> {
    let (provider, id) = text(settings, "defaultProvider").zip(text(settings, "defaultModel"))?;
    let mut models = settings.models.iter();
    models.find(|model| model["provider"] == provider && model["id"] == id)
}

/// The patterns of the models that Pi offers. A session starts with one of these, if there are any.
fn enabled_models(settings: &AgentSettings) -> impl Iterator<Item = &str> {
    let list = in_force(settings, SETTINGS, &["enabledModels"]).map(items);
    list.into_iter().flatten().filter_map(Value::as_str)
}

fn effort(model: &ModelName, to: Effort, settings: &AgentSettings) -> Decision {
    const OF_MODELS: &str = "modelThinkingLevels";
    const DEFAULT: [&str; 1] = ["defaultThinkingLevel"];
    if text(settings, "defaultModel").is_some_and(|id| !is_named(id, model)) {
        return by_hand(format!(
            "Start Pi with --thinking {to} when you use this model, which is not your default."
        ));
    }
    if !has_level(chosen_model(settings), to) {
        return by_hand(format!(
            "Choose a level with /thinking, since this model may not have {to}."
        ));
    }
    let has_level_of_its_own = |pattern: &str| {
        pattern
            .rsplit_once(':')
            .is_some_and(|(_, level)| level.parse::<Effort>().is_ok())
    };
    if enabled_models(settings).any(has_level_of_its_own) {
        return wins("the level after a model's name", "enabledModels");
    }

    // A model's own level wins over the default, whichever file has it.
    let own_level = |file: &Value| {
        let mut levels = file[OF_MODELS].as_object()?.iter();
        let (key, level) = levels.find(|(key, _)| is_named(key, model))?;
        Some((Id::hash(key), is_at_most(level, to)))
    };
    for (place, file) in &settings.above {
        if let Some((_, is_enough)) = own_level(file) {
            already_set_if(is_enough)?;
            return wins(OF_MODELS, place);
        }
    }
    if let Some((key, is_enough)) = own_level(SETTINGS.content(settings)) {
        already_set_if(is_enough)?;
        let path = vec![Step::Key(OF_MODELS.into()), Step::Named(key)];
        return Ok(Writing::to(SETTINGS).set_at(path, to.as_str()));
    }
    check(settings, SETTINGS, &DEFAULT, |value| is_at_most(value, to))?;
    Ok(Writing::to(SETTINGS)
        .set(&DEFAULT, to.as_str())
        .note("It holds for every model that has no level of its own."))
}

/// A stored name has no provider. Another provider would get the user's code and money, so the present one stays.
fn model(to: &ModelName, settings: &AgentSettings) -> Decision {
    let is_it = |value: &Value| value.as_str().is_some_and(|id| is_named(id, to));
    check(settings, SETTINGS, &["defaultModel"], is_it)?;
    check_above(settings, &["defaultProvider"], |_| false)?;

    let provider = text(settings, "defaultProvider").unwrap_or_default();
    let mut ids: Vec<&str> = settings
        .models
        .iter()
        .filter(|model| model["provider"] == provider && is_it(&model["id"]))
        .filter_map(|model| model["id"].as_str())
        .collect();
    ids.dedup();
    let is_enabled = |id: &str| {
        let patterns = Vec::from_iter(enabled_models(settings));
        patterns.is_empty() || patterns.contains(&format!("{provider}/{id}").as_str())
    };
    match ids[..] {
        [id] if is_enabled(id) => Ok(Writing::to(SETTINGS).set(&["defaultModel"], id)),
        _ => by_hand(
            "Set defaultProvider and defaultModel in Pi's settings.json, and enabledModels if you have that.",
        ),
    }
}

/// Pi compacts at the window less a reserve. One reserve for all models could be larger than another's window.
fn compact_at(tokens: u64, settings: &AgentSettings) -> Decision {
    let describe = || {
        by_hand(format!(
            "Set compaction.reserveTokens in Pi's settings.json to your model's context window less {tokens}."
        ))
    };
    let Some(model) = chosen_model(settings).filter(|_| has_overrides(settings)) else {
        return describe();
    };
    let name = ["provider", "id"]
        .map(|key| model[key].as_str().unwrap_or_default())
        .join("/");
    let is_plain = name.split('/').all(|part| ModelName::new(part).is_ok());
    let Some(window) = number(&model["contextWindow"]).filter(|_| is_plain) else {
        return describe();
    };
    if tokens + USUAL_RESERVE > window {
        return by_hand(
            "Your model's window has no room to compact later. Choose one with a larger window in /model.",
        );
    }
    if in_force(settings, SETTINGS, &["compaction", "enabled"]) == Some(&false.into()) {
        return by_hand("Set compaction.enabled to true in Pi's settings.json.");
    }

    let reserve = window - tokens;
    let keys = ["compaction", "modelOverrides", &name, "reserveTokens"];
    let is_enough =
        |value: &Value| number(value).is_some_and(|it| it.abs_diff(reserve) <= tokens / 10);
    check(settings, SETTINGS, &keys, is_enough)?;
    Ok(Writing::to(SETTINGS)
        .set(&keys, reserve)
        .note("Pi compacts once fewer than this many tokens of the model's window are free."))
}

/// Pi notes its version in the settings when it shows what is new.
fn has_overrides(settings: &AgentSettings) -> bool {
    let version = text(settings, "lastChangelogVersion").unwrap_or_default();
    let numbers = version
        .split('.')
        .map_while(|part| part.parse::<u32>().ok());
    numbers.ge(FIRST_WITH_OVERRIDES)
}

fn no_editor(settings: &AgentSettings) -> Decision {
    const PREFIX: &str = "shellCommandPrefix";
    match text(settings, PREFIX) {
        None => Ok(Writing::to(SETTINGS).set(&[PREFIX], GIT_VARIABLES)),
        Some(prefix) => {
            already_set_if(prefix.contains(GIT_VARIABLES))?;
            by_hand(format!(
                "Add this to {PREFIX} in Pi's settings: {GIT_VARIABLES}"
            ))
        }
    }
}
