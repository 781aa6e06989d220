//! Keeps a scene as a fixture, without this machine's paths and without the hosts' own prompts.

mod database;
pub(super) mod driven;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use testkit::hosts::files_below;
use testkit::sandbox::{Sandbox, write};

use super::stage::Stage;
use super::truth::TrueTask;

pub(super) const TRUTH: &str = "truth.json";
/// Longer texts are cut, unless they belong to a call or its result.
const MAX_TEXT: usize = 100;
/// Lists of tools, skills and the like, which no reader looks at.
const CUT_LISTS: [&str; 4] = ["tools", "system", "systemPrompt", "addedLines"];

pub(super) fn save(stage: &Stage, scene: &Path) {
    let _ = fs::remove_dir_all(scene);
    let transcripts = stage.rig.transcripts();
    let top = transcripts
        .iter()
        .map(|file| file.parent().unwrap())
        .min()
        .unwrap();
    // A subagent's transcript has a small JSON file beside it.
    for file in files_below(top) {
        if file
            .extension()
            .is_some_and(|extension| extension == "jsonl" || extension == "json")
        {
            let text = rename_paths(&stage.rig.sandbox, &fs::read_to_string(&file).unwrap());
            let lines: String = text.lines().map(|line| shortened(line) + "\n").collect();
            write(&scene.join(file.strip_prefix(top).unwrap()), lines);
        }
    }
    save_truth(&stage.truth, &stage.rig.sandbox, scene);
}

/// The files of a recorded scene that Tooltime reads. A database is made anew in `scratch`, beside its log.
pub(super) fn histories(scene: &Path, scratch: &Path) -> Vec<PathBuf> {
    let mut histories = Vec::new();
    for file in files_below(scene) {
        match file.extension().and_then(|extension| extension.to_str()) {
            Some("jsonl") => histories.push(file),
            Some("sql") => histories.push(database::restore(&file, scratch)),
            Some("log") => {
                let copy = scratch.join(file.strip_prefix(scene).unwrap());
                write(&copy, fs::read(file).unwrap());
            }
            _ => {}
        }
    }
    histories
}

fn save_truth(truth: &[TrueTask], sandbox: &Sandbox, scene: &Path) {
    let truth = serde_json::to_string_pretty(truth).unwrap();
    write(&scene.join(TRUTH), rename_paths(sandbox, &truth) + "\n");
}

fn rename_paths(sandbox: &Sandbox, text: &str) -> String {
    let (project, home) = (
        sandbox.project.to_str().unwrap(),
        sandbox.home.to_str().unwrap(),
    );
    // Claude Code names a folder after the project's path.
    let as_folder = project.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    text.replace(project, "/home/dev/shop")
        .replace(&as_folder, "-home-dev-shop")
        .replace(home, "/home/dev")
        .replace(testkit::root().to_str().unwrap(), "/opt/tooltime")
}

/// A line that loses nothing stays as the host wrote it, with its order of keys.
fn shortened(line: &str) -> String {
    let whole: Value = serde_json::from_str(line).unwrap();
    let mut record = whole.clone();
    if !is_conversation(&record) {
        cut(&mut record);
    }
    if record == whole {
        line.into()
    } else {
        record.to_string()
    }
}

/// Whether a record holds prompts, calls or results, which the readers need whole.
fn is_conversation(record: &Value) -> bool {
    match record["type"].as_str().unwrap_or_default() {
        "user" | "assistant" | "queue-operation" => {
            record["isMeta"] != true && record["isCompactSummary"] != true
        }
        "attachment" => record["attachment"]["type"] == "queued_command",
        "response_item" => !matches!(
            record["payload"]["type"].as_str(),
            Some("message" | "additional_tools")
        ),
        "event_msg" => record["payload"]["type"] == "item_completed",
        _ => false,
    }
}

fn cut(value: &mut Value) {
    match value {
        Value::String(text) if text.len() > MAX_TEXT && !text.starts_with('/') => {
            *text = text.chars().take(24).collect::<String>() + "[cut]";
        }
        Value::Array(items) => items.iter_mut().for_each(cut),
        Value::Object(fields) => {
            for (name, field) in fields {
                match field {
                    Value::Array(items) if CUT_LISTS.contains(&name.as_str()) => items.clear(),
                    field if name == "osVersion" => *field = "Linux".into(),
                    field => cut(field),
                }
            }
        }
        _ => {}
    }
}
