//! `setup`, `apply` and `undo` in the built program.
#![cfg(unix)]

mod advised;
mod applying;
mod crashes;
mod in_real_hosts;
mod reach;
mod released;
mod rules;
mod setting_up;

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use testkit::approvals::{march, work};
use testkit::assert_has;
use testkit::sandbox::{Sandbox, write};
use testkit::scenario::{Scenario, bash};
use tooltime_analysis::advice::Applied;
use tooltime_core::{Id, Mode, Task};
use tooltime_library::Environment;
use tooltime_library::settings::Settings;

const PROGRAM: &str = env!("CARGO_BIN_EXE_tooltime");

/// `arguments` is split at spaces.
fn tooltime(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = sandbox.command(PROGRAM);
    command.args(arguments.split_whitespace());
    command
}

/// All that a command prints, with every run of white space as one space. It must end as expected.
#[track_caller]
fn printed(command: &mut Command, succeeds: bool) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.success(), succeeds, "{text}");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn run(sandbox: &Sandbox, arguments: &str) -> String {
    printed(&mut tooltime(sandbox, arguments), true)
}

#[track_caller]
fn fail(sandbox: &Sandbox, arguments: &str) -> String {
    printed(&mut tooltime(sandbox, arguments), false)
}

#[track_caller]
fn answer(sandbox: &Sandbox, arguments: &str) -> Value {
    let output = tooltime(sandbox, arguments)
        .arg("--format=json")
        .output()
        .unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

/// The changes of one kind that `advise` lists.
fn advised(sandbox: &Sandbox, kind: &str) -> Vec<Value> {
    let advice = answer(sandbox, "advise");
    advice["changes"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|change| change["kind"] == kind)
        .cloned()
        .collect()
}

/// The rules that `advise` proposes, in order.
fn advised_rules(sandbox: &Sandbox) -> Vec<String> {
    let changes = advised(sandbox, "permission");
    let rules = changes
        .iter()
        .flat_map(|change| change["action"]["rules"].as_array().unwrap());
    let mut rules: Vec<String> = rules.map(|rule| rule.as_str().unwrap().into()).collect();
    rules.sort();
    rules
}

fn environment_in(sandbox: &Sandbox) -> Environment {
    let home = sandbox.home.clone();
    Environment::new("/", move |name| {
        (name == "HOME").then(|| home.clone().into())
    })
}

/// For a change that no history advises.
fn settings_in(sandbox: &Sandbox) -> Settings {
    Settings::new(&environment_in(sandbox))
}

/// The record of a setting.
fn setting(id: &str) -> Applied {
    let record = json!({
        "id": id,
        "kind": "setting",
        "title": "A change",
        "appliedAt": "2026-03-01T10:00:00.000Z",
        "aim": { "at": "task-time" },
    });
    serde_json::from_value(record).unwrap()
}

fn id_of(change: &Value) -> &str {
    change["id"].as_str().unwrap()
}

/// Stores tasks of this host that each repeat a slow command, which earns guidance.
fn plant_repeats(sandbox: &Sandbox, host: &str) {
    let task = |number: u32| {
        let id = Id::new(&format!("{host}-{number}")).unwrap();
        let task = Task::new(id.clone(), id, Mode::Analytics).host(host.parse().unwrap());
        let steps = [bash("cargo clippy", 40_000), bash("cargo clippy", 40_000)];
        Scenario::serial(steps).trace_as(task, march(number))
    };
    sandbox.plant(&format!("{host}.jsonl"), &Vec::from_iter((1..=5).map(task)));
}
