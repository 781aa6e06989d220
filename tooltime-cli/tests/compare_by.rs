//! `tooltime compare --by`, in the built program.

use std::process::Command;

use serde_json::{Value, json};
use testkit::assert_has;
use testkit::sample::fixed_history;
use testkit::sandbox::{Sandbox, output_of};

fn tooltime(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = sandbox.command(env!("CARGO_BIN_EXE_tooltime"));
    command.args(arguments.split(' '));
    command
}

fn by_version(sandbox: &Sandbox, filters: &str) -> Value {
    let arguments = format!("compare --by version --format json {filters}");
    serde_json::from_str(&output_of(&mut tooltime(sandbox, &arguments))).unwrap()
}

fn each(list: &Value, key: &str) -> Value {
    list.as_array()
        .unwrap()
        .iter()
        .map(|it| it[key].clone())
        .collect()
}

#[test]
fn stored_versions_are_compared_within_the_filters() {
    let sandbox = Sandbox::default();
    let mut traces = fixed_history(240);
    for (index, trace) in traces.iter_mut().enumerate() {
        trace.host_version = if index < 120 { "1.9.0" } else { "1.10.0" }.parse().ok();
    }
    sandbox.plant("history.jsonl", &traces);

    let all = by_version(&sandbox, "--all");
    assert_eq!(
        each(&all["comparisons"], "host"),
        json!(["claude-code", "codex", "pi"])
    );
    let codex = by_version(&sandbox, "--host codex");
    assert_eq!(each(&codex["comparisons"], "host"), json!(["codex"]));
    assert_eq!(
        each(&codex["comparisons"][0]["cohorts"], "name"),
        json!(["1.10.0", "1.9.0"])
    );
    let later = by_version(
        &sandbox,
        &format!("--host codex --since {}", traces[120].started_at),
    );
    assert_eq!(each(&later["values"], "name"), json!(["1.10.0"]));

    let text = output_of(&mut tooltime(&sandbox, "compare --by version --host codex"));
    assert_has(
        &text,
        &[
            "by version: this project, host codex",
            "Answer\n  Codex 1.10.0",
        ],
    );
}

#[test]
fn a_date_or_another_word_is_a_usage_error() {
    let sandbox = Sandbox::default();
    for (arguments, complaint) in [
        (
            "compare --by model --at 7d",
            "'--by <WHAT>' cannot be used with '--at <WHEN>'",
        ),
        ("compare --by host", "model, effort, version"),
    ] {
        let output = tooltime(&sandbox, arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert_has(&String::from_utf8_lossy(&output.stderr), &[complaint]);
    }
}

#[cfg(unix)]
mod in_real_hosts {
    use std::fs;

    use testkit::hosts::{Host, Rig, isolated};

    use super::*;

    /// The version of each task of a session that an earlier version began, and the installed one resumed.
    fn versions_after_an_update(host: Host) -> Vec<&'static str> {
        let rig = Rig::new(host);
        let printed = output_of(rig.program().arg("--version"));
        let is_version = |word: &&str| word.starts_with(|it: char| it.is_ascii_digit());
        let installed = printed.split_whitespace().find(is_version).unwrap();

        let session = rig.task("BEFORE", []);
        let transcript = &rig.transcripts()[0];
        let lines = fs::read_to_string(transcript).unwrap();
        // Of the same length, since a host may remember where in the file it was.
        let earlier = format!("{:0<1$}", "0.0.", installed.len());
        fs::write(transcript, lines.replace(installed, &earlier)).unwrap();
        rig.resume(&session, "AFTER", []);

        let export = output_of(&mut tooltime(&rig.sandbox, "export --all"));
        let tasks = export
            .lines()
            .map(|it| serde_json::from_str::<Value>(it).unwrap());
        let name = |task: Value| match task["hostVersion"].as_str() {
            Some(it) if it == installed => "installed",
            Some(it) if it == earlier => "earlier",
            _ => "unknown",
        };
        tasks.map(name).collect()
    }

    #[test]
    #[ignore = "needs Claude Code and Codex"]
    fn only_claude_code_records_the_version_that_resumed_a_session() {
        isolated(|| {
            assert_eq!(
                versions_after_an_update(Host::ClaudeCode),
                ["earlier", "installed"]
            );
            // Codex writes its version once, in the session's first line.
            assert_eq!(
                versions_after_an_update(Host::Codex),
                ["earlier", "earlier"]
            );
        });
    }
}
