//! Claude Code in a trial. What each flag and file does was seen in the real program.

mod carried;

use serde_json::Value;
use tooltime_core::{Lever, ModelName};

use super::levers::starts_with_model;
use super::self_run::MAX_STATE_BYTES;
use super::settings::{ClaudeSettings, PERSONAL_RULES};
use super::transcript::is_typed_prompt;
use crate::headless::{
    Assignment, CannotLaunch, FirstPrompt, Headless, Heard, Launch, file_with, has_flag,
    take_value, value_of,
};
use crate::lines::json::Json;
use crate::settings::read;

pub(super) static HEADLESS: Headless = Headless {
    program: "claude",
    own_files: &[".claude", ".mcp.json", "CLAUDE.md", "CLAUDE.local.md"],
    unfit: "-c --continue -r --resume --fork-session --from-pr --teleport --session-id --no-session-persistence \
        -w --worktree --tmux --bg --background --cloud --remote-control --desktop --input-format",
    skips_instructions: "--bare --safe-mode",
    launch,
    hear,
    first_prompt,
};

const APPEND: &str = "--append-system-prompt";
const SOURCES: &str = "--setting-sources";
const SERVERS_FILE: &str = ".claude/tooltime-mcp.json";

fn launch(run: &Assignment<'_>) -> Result<Launch, CannotLaunch> {
    let mut launch = Launch {
        arguments: run.line.arguments.clone(),
        files: Vec::new(),
    };
    let arguments = &mut launch.arguments;
    carried::add_moved_arguments(arguments, run);
    if let Some(model) = model_under_trial(run) {
        arguments.extend(["--model".into(), model.to_string()]);
    }
    if let Some(rules) = run.rules {
        // Of two such flags only the last counts.
        let own = take_value(arguments, &[APPEND]).map(|text| text + "\n\n");
        arguments.extend([APPEND.into(), own.unwrap_or_default() + rules]);
    }

    let state = state_of_project(run);
    let servers = &state["mcpServers"];
    let has_servers = servers.as_object().is_some_and(|it| !it.is_empty());
    if has_servers && !has_flag(arguments, &["--strict-mcp-config"]) {
        let path = run.clone.join(SERVERS_FILE);
        arguments.push(format!("--mcp-config={}", path.display()));
        let servers = (vec!["mcpServers".into()], servers.clone());
        launch.files.push(file_with(path, vec![servers])?);
    }
    // The personal file wins over the user's and the project's, and needs no flag.
    let sources = value_of(arguments, &[SOURCES]);
    let reads = |source| sources.as_ref().is_none_or(|list| list.contains(source));
    let mut overrides = carried::settings(run, &state, reads("project"))?;
    overrides.extend(run.overrides()?);
    if !overrides.is_empty() {
        if !reads("local") {
            return Err(CannotLaunch::SettingsLost(SOURCES));
        }
        launch
            .files
            .push(file_with(run.clone.join(PERSONAL_RULES.path), overrides)?);
    }
    arguments.extend(["--print", "--verbose", "--output-format=stream-json"].map(String::from));
    Ok(launch)
}

/// An effort is set for one model. If sessions do not start with that one, every variant must ask for it.
fn model_under_trial<'a>(run: &Assignment<'a>) -> Option<&'a ModelName> {
    let mut models = run.tried.iter().filter_map(|lever| match lever {
        Lever::Effort { model, .. } => Some(model),
        _ => None,
    });
    let model = models
        .next()
        .filter(|&first| models.all(|other| other == first))?;
    if run
        .tried
        .iter()
        .any(|lever| matches!(lever, Lever::Model { .. }))
    {
        return None;
    }
    let is_chosen = run.line.model().is_some() || starts_with_model(&run.settings(), model);
    (!is_chosen).then_some(model)
}

/// What Claude Code has noted under the project's path, and so not under the clone's.
fn state_of_project(run: &Assignment<'_>) -> Value {
    let file = ClaudeSettings::new(run.environment).state_file;
    let text = read::text_up_to(MAX_STATE_BYTES, &file).ok().flatten();
    let state: Value = serde_json::from_str(&text.unwrap_or_default()).unwrap_or_default();
    state["projects"][run.project.to_string_lossy().replace('\\', "/")].clone()
}

fn hear(line: Json<'_>, heard: &mut Heard) {
    match (line.get("type").word(), line.get("subtype").word()) {
        ("assistant", _) => (heard.has_answered, heard.error) = (false, None),
        // It tries again for minutes, and the time limit may come first.
        ("system", "api_retry") => {
            heard.fail(&format!("status {}", line.get("error_status").literal()))
        }
        ("result", _) => hear_result(line, heard),
        _ => {}
    }
}

fn hear_result(line: Json<'_>, heard: &mut Heard) {
    heard.refused_count += line.get("permission_denials").items().count() as u64;
    (heard.has_answered, heard.error) = (true, None);
    if line.get("is_error").is_true() {
        let words = line.get("result").or(line.get("subtype")).text();
        let status = line.get("api_error_status").number();
        let status = status.map(|status| format!(" (status {status})"));
        heard.fail(&format!(
            "{}{}",
            words.unwrap_or_default(),
            status.unwrap_or_default()
        ));
    }
}

fn first_prompt(line: Json<'_>, prompt: &mut FirstPrompt) {
    if !is_typed_prompt(line) {
        return;
    }
    let content = line.get("message").get("content");
    prompt.take(line, content, &["<system-reminder>", "<ide_"]);
    // A slash command is recorded in its parts.
    let part = |tag: &str| {
        let (_, rest) = prompt.text.split_once(&format!("<{tag}>"))?;
        Some(rest.split_once(&format!("</{tag}>"))?.0)
    };
    if prompt.text.starts_with("<command-")
        && let Some(name) = part("command-name")
    {
        prompt.text = format!("{name} {}", part("command-args").unwrap_or_default());
    }
}
