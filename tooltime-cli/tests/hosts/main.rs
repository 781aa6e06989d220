//! Tooltime with Claude Code and Codex. `cargo xtask hosts` runs the tests that need the real programs.
#![cfg(target_os = "linux")]

mod consent;
mod hook;
mod live;
mod mode;
mod off;
mod one_answer;
mod retention;
mod session;
mod status;
mod timing;
mod while_working;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use testkit::hosts::files_below;
use testkit::sandbox::{MARKER, Sandbox, output_of, write};
use tooltime_core::TaskTrace;

const PROGRAM: &str = env!("CARGO_BIN_EXE_tooltime");

/// The tasks that the program finds in these files or folders, in order of start.
fn tasks_in(paths: &[PathBuf]) -> Vec<TaskTrace> {
    let lines = output_of(
        Sandbox::default()
            .command(PROGRAM)
            .args(["export", "--format=jsonl"])
            .args(paths),
    );
    let mut tasks: Vec<_> = lines
        .lines()
        .map(|line| TaskTrace::from_json(line.as_bytes()).unwrap())
        .collect();
    tasks.sort_by_key(|task| task.started_at);
    tasks
}

/// Runs the program in the sandbox's project. `arguments` is split at spaces.
#[track_caller]
fn tooltime(sandbox: &Sandbox, arguments: &str) -> String {
    output_of(sandbox.command(PROGRAM).args(arguments.split(' ')))
}

/// A path that cannot be used makes the exit code 1.
#[track_caller]
fn status_with_unreadable_store(sandbox: &Sandbox) -> String {
    let output = sandbox.command(PROGRAM).arg("status").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stdout).unwrap()
}

fn config_file(sandbox: &Sandbox) -> PathBuf {
    sandbox.home.join(".config/tooltime/tooltime.json")
}

fn configure(sandbox: &Sandbox, config: Value) {
    write(&config_file(sandbox), config.to_string());
}

fn state_dir(sandbox: &Sandbox) -> PathBuf {
    sandbox.home.join(".local/state/tooltime")
}

/// Every line that hooks have stored, with each version of a task, in order of start.
fn stored_lines(sandbox: &Sandbox) -> Vec<TaskTrace> {
    let mut files = files_below(&state_dir(sandbox).join("state"));
    files.retain(|file| {
        file.extension()
            .is_some_and(|extension| extension == "jsonl")
    });
    let text: String = files.iter().flat_map(fs::read_to_string).collect();
    let mut tasks: Vec<_> = text
        .lines()
        .flat_map(|line| TaskTrace::from_json(line.as_bytes()))
        .collect();
    tasks.sort_by_key(|task| task.started_at);
    tasks
}

/// The latest version of each stored task, once no hook's second process is left.
fn stored(sandbox: &Sandbox) -> Vec<TaskTrace> {
    wait_for_catch_up(sandbox);
    let mut tasks = stored_lines(sandbox);
    tasks.reverse();
    tasks.dedup_by(|a, b| a.task_id == b.task_id);
    tasks.reverse();
    tasks
}

/// Nothing waits for a hook's second process, so a test finds it by the directory that it inherits.
fn wait_for_catch_up(sandbox: &Sandbox) {
    let is_ours = |process: &PathBuf| {
        fs::read_link(process.join("cwd"))
            .is_ok_and(|directory| directory.starts_with(&sandbox.home))
    };
    testkit::hosts::wait_until("the hooks are done", || {
        !fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .any(|entry| is_ours(&entry.path()))
    });
}

#[track_caller]
fn assert_no_content_or_path(sandbox: &Sandbox) {
    let files = files_below(&state_dir(sandbox));
    assert!(!files.is_empty());
    for file in files {
        let name = file.strip_prefix(&sandbox.home).unwrap().display();
        let text = format!("{name}\n{}", fs::read_to_string(&file).unwrap());
        assert!(
            !text.contains(MARKER) && !text.contains(sandbox.home.to_str().unwrap()),
            "{text}"
        );
    }
}
