//! `tooltime try`. Most tests run a stand-in for the agent, and `cargo xtask hosts` runs those with the real ones.
#![cfg(target_os = "linux")]

mod answers;
mod bad_input;
mod changes;
mod clones;
mod endings;
mod in_real_hosts;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::{Value, json};
use testkit::assert_has;
use testkit::hosts::files_below;
use testkit::sandbox::{MARKER, Sandbox, output_of, write};

const PROGRAM: &str = env!("CARGO_BIN_EXE_tooltime");
const CHECK: &str = "--check 'test -f done.txt'";

/// A sandbox whose project is a repository with one commit.
fn repository() -> Sandbox {
    let sandbox = Sandbox::default();
    begin_repository(&sandbox);
    sandbox
}

fn begin_repository(sandbox: &Sandbox) {
    sh(
        sandbox,
        "git init -qb work && git config user.name Dev && git config user.email dev@example.com",
    );
    sh(
        sandbox,
        "git remote add origin /nowhere && echo one >a.txt && git add . && git commit -qm One",
    );
}

#[track_caller]
fn sh(sandbox: &Sandbox, line: &str) -> String {
    output_of(
        sandbox
            .command("sh")
            .env("PATH", "/usr/bin:/bin")
            .args(["-c", line]),
    )
}

/// The program, with the stand-in on its `PATH`. The arguments are split as a shell would.
fn tooltime(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = sandbox.command(PROGRAM);
    let path = format!("{}:/usr/bin:/bin", testkit::fixture("trial").display());
    command
        .env("PATH", path)
        .args(shlex::split(arguments).unwrap());
    command
}

/// The answer of a trial that must succeed.
#[track_caller]
fn trial(sandbox: &Sandbox, arguments: &str) -> Value {
    let mut command = tooltime(sandbox, &format!("try --yes --format json {arguments}"));
    serde_json::from_str(&output_of(&mut command)).unwrap()
}

/// The standard error of a command that must fail.
#[track_caller]
fn failure(command: &mut Command) -> String {
    let Output { status, stderr, .. } = command.output().unwrap();
    let stderr = String::from_utf8(stderr).unwrap();
    assert!(!status.success(), "{stderr}");
    stderr
}

/// One key of every variant.
fn column(answer: &Value, key: &str) -> Value {
    let variants = answer["variants"].as_array().unwrap().iter();
    variants.map(|variant| variant[key].clone()).collect()
}

/// A file in the home directory, to which the stand-in or a test's command has written.
fn log(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(sandbox.home.join(name)).unwrap_or_default()
}

/// Every file of the project, those of Git too.
fn project_files(sandbox: &Sandbox) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = files_below(&sandbox.project).into_iter();
    files
        .map(|file| (file.clone(), fs::read(file).unwrap()))
        .collect()
}

fn has_left_a_site(sandbox: &Sandbox) -> bool {
    let mut entries = sandbox.home.join("tmp").read_dir().unwrap().flatten();
    entries.any(|entry| tooltime_library::trials::is_site(&entry.file_name()))
}

/// The id of the first change that `advise` lists for this topic.
fn advised(command: &mut Command, topic: &str) -> String {
    let advice: Value = serde_json::from_str(&output_of(command)).unwrap();
    let mut changes = advice["changes"].as_array().unwrap().iter();
    let change = changes.find(|change| change["topic"] == topic).unwrap();
    change["id"].as_str().unwrap().into()
}
