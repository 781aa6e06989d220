//! Codex in a trial. What each flag does was seen in the real program.

use std::path::Path;

use memchr::memmem;
use serde_json::Value;

use super::settings::{CONFIG, trust_level};
use crate::headless::{
    Assignment, CannotLaunch, FirstPrompt, Headless, Heard, Launch, take_flag, take_value,
};
use crate::lines::json::Json;
use crate::settings::levers::in_force;

pub(super) static HEADLESS: Headless = Headless {
    program: "codex",
    own_files: &[".codex", ".agents", "AGENTS.md", "AGENTS.override.md"],
    // `--trust` writes to the user's config.
    unfit: "resume fork queue --ephemeral -C --cd --worktree --cloud --remote --trust",
    skips_instructions: "",
    launch,
    hear,
    first_prompt,
};

const INSTRUCTIONS: &str = "developer_instructions";
/// What the model is told of a call that the sandbox, a rule or the lack of an approval has stopped.
const REFUSALS: [&str; 5] = [
    "Read-only file system",
    "approval request failed",
    "policy forbids commands",
    "patch rejected",
    "reject command",
];

fn launch(run: &Assignment<'_>) -> Result<Launch, CannotLaunch> {
    let mut arguments = run.line.arguments.clone();
    take_flag(&mut arguments, "exec");
    take_flag(&mut arguments, "--json");
    let mut overrides = run.overrides()?;
    let mut set = |key: &str, value: Value| overrides.push((vec![key.into()], value));
    // `exec` has these two only as settings.
    if let Some(policy) = take_value(&mut arguments, &["-a", "--ask-for-approval"]) {
        set("approval_policy", policy.into());
    }
    if take_flag(&mut arguments, "--search") {
        set("web_search", "live".into());
    }

    let settings = run.settings_in_checkout();
    if let Some(rules) = run.rules {
        let own = in_force(&settings, CONFIG, &[INSTRUCTIONS]).and_then(Value::as_str);
        let own = own.map(|text| format!("{text}\n\n")).unwrap_or_default();
        set(INSTRUCTIONS, (own + rules).into());
    }
    // The clone is trusted as much as the project, and no more. That decides the sandbox, and which files are read.
    let start = run.original_start();
    let places = [
        (&*start, run.start),
        (run.checkout, run.clone),
        (run.project, run.clone),
    ];
    let level_of = |(own, copy)| Some((trust_level(CONFIG.content(&settings), own)?, copy));
    if let Some((level, copy)) = places.into_iter().find_map(level_of) {
        let keys = ["projects", &Path::to_string_lossy(copy), "trust_level"].map(String::from);
        overrides.push((keys.into(), level.into()));
    }

    for (keys, value) in overrides {
        arguments.extend(["-c".into(), assignment(&keys, &value)]);
    }
    arguments.splice(..0, ["exec".into(), "--json".into()]);
    Ok(Launch {
        arguments,
        files: Vec::new(),
    })
}

/// Codex cuts a key at every dot, so the inner keys go into tables. A JSON string or number is TOML too.
fn assignment(keys: &[String], value: &Value) -> String {
    let inner = keys[1..].iter().rev();
    let table = |inside, key: &String| format!("{{{}={inside}}}", Value::from(key.as_str()));
    format!("{}={}", keys[0], inner.fold(value.to_string(), table))
}

fn hear(line: Json<'_>, heard: &mut Heard) {
    match line.get("type").word() {
        "turn.completed" => heard.error = None,
        "turn.failed" => heard.fail(&line.get("error").get("message").text().unwrap_or_default()),
        // Only the transcript has all the refusals.
        "response_item" => {
            let output = line.get("payload").get("output").raw();
            let is_refusal = REFUSALS
                .iter()
                .any(|it| memmem::find(output, it.as_bytes()).is_some());
            heard.refused_count += u64::from(is_refusal);
        }
        _ => {}
    }
}

fn first_prompt(line: Json<'_>, prompt: &mut FirstPrompt) {
    let payload = line.get("payload");
    match (line.get("type").word(), payload.get("type").word()) {
        ("session_meta", _) => {
            prompt.commit = payload
                .get("git")
                .get("commit_hash")
                .text()
                .map(String::from)
        }
        ("event_msg", "user_message") => {
            let mut images = ["images", "local_images"]
                .into_iter()
                .flat_map(|key| payload.get(key).items());
            prompt.has_attachment = images.next().is_some();
            prompt.take(line, payload.get("message"), &[]);
        }
        ("event_msg", "item_completed")
            if payload.get("item").get("type").word() == "UserMessage" =>
        {
            prompt.take(line, payload.get("item").get("content"), &[]);
        }
        _ => {}
    }
}
