//! Keeps the history of Copilot CLI, OpenCode or Gemini CLI, at the paths that it has in the host's folder.

use std::fs;
use std::path::Path;

use serde_json::Value;
use testkit::hosts::{Driver, files_below};
use testkit::sandbox::write;

use super::{database, save_truth};
use crate::timing::truth::TrueTask;

/// The prompts, inputs and results of the scenes are all shorter.
const MAX_TEXT: usize = 240;
/// Gemini CLI keeps with a call what it tells the model about the tool.
const MAX_DESCRIPTION: usize = 30;
/// The SHA-256 of `/home/dev/shop`, by which Gemini CLI names the project.
const PROJECT_HASH: &str = "e828acfc792e3bbcd2a6c6c35323cb44b7b438741c168c8ec59aefe347f193bb";

pub(crate) fn save(driver: &Driver, truth: &[TrueTask], scene: &Path) {
    let _ = fs::remove_dir_all(scene);
    let folder = driver.history_folder();
    for file in files_below(&folder) {
        let name = renamed(
            driver,
            file.strip_prefix(&folder).unwrap().to_str().unwrap(),
        );
        let copy = scene.join(name);
        if file.ends_with(".project_root") {
            write(&copy, renamed(driver, &fs::read_to_string(file).unwrap()));
        } else if file.ends_with("opencode.db") {
            let sql = database::as_sql(&file, |text| cleaned(driver, text));
            write(&copy.with_extension("sql"), sql);
        } else if file.ends_with("log/opencode.log") {
            let log = renamed(driver, &fs::read_to_string(file).unwrap());
            let starts: String = log.split_inclusive('\n').filter(starts_command).collect();
            if !starts.is_empty() {
                write(&copy, starts);
            }
        } else if driver.program.is_history(&file) {
            let text = fs::read_to_string(file).unwrap();
            let lines = text.lines().map(|line| cleaned(driver, line) + "\n");
            write(&copy, lines.collect::<String>());
        }
    }
    save_truth(truth, &driver.sandbox, scene);
}

/// Only these lines of its log say when OpenCode 2 began a command.
fn starts_command(line: &&str) -> bool {
    line.contains(r#"message="spawning process" command=/bin/bash"#)
}

/// A line or a column. JSON that loses nothing stays as the host wrote it, with its order of keys.
fn cleaned(driver: &Driver, text: &str) -> String {
    let text = renamed(driver, text);
    let Ok(whole) = serde_json::from_str::<Value>(&text) else {
        return text;
    };
    if let Some(hash) = whole["projectHash"].as_str() {
        return text.replace(hash, PROJECT_HASH);
    }
    let mut record = whole.clone();
    cut(&mut record, MAX_TEXT);
    if record == whole {
        text
    } else {
        record.to_string()
    }
}

fn renamed(driver: &Driver, text: &str) -> String {
    let sandbox = &driver.sandbox;
    let project_name = sandbox.project.file_name().unwrap().to_str().unwrap();
    // OpenCode also writes paths without their first slash.
    let home_from_root = sandbox.home.to_str().unwrap().trim_start_matches('/');
    super::rename_paths(sandbox, text)
        .replace(home_from_root, "home/dev")
        .replace(project_name, "shop")
}

fn cut(value: &mut Value, max_text: usize) {
    match value {
        Value::String(text) if text.len() > max_text => {
            *text = text.chars().take(24).collect::<String>() + "[cut]";
        }
        Value::Array(items) => items.iter_mut().for_each(|item| cut(item, max_text)),
        Value::Object(fields) => {
            for (name, field) in fields {
                match name.as_str() {
                    "description" => cut(field, MAX_DESCRIPTION),
                    _ => cut(field, max_text),
                }
            }
        }
        _ => {}
    }
}
