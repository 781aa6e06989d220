//! Tooltime's hooks in the real hosts, from `setup` to `--remove`.

use std::fs;

use serde_json::{Value, json};
use testkit::assert_has;
use testkit::hosts::{Conversation, Host, Rig, Terminal, Turn, isolated, shell, tool};
use testkit::http::Server;
use testkit::sandbox::MARKER;
use tooltime_core::{Arm, Mode, Outcome, TaskTrace};

use crate::{assert_no_content_or_path, configure, stored, tasks_in, tooltime};

/// How the Guidance Rules begin.
const HEADING: &str = "To save time:";

pub(crate) fn set_up(host: Host, config: Value) -> Rig {
    let mut rig = Rig::new(host);
    configure(&rig.sandbox, config);
    tooltime(&rig.sandbox, &format!("setup {} --yes", host.name()));
    if host == Host::Codex {
        // In place of the user's review, which has a test of its own.
        rig.arguments.push("--dangerously-bypass-hook-trust".into());
    }
    rig
}

fn copies_of_rules(rig: &Rig, prompt: &str) -> usize {
    rig.model.request_for(prompt).matches(HEADING).count()
}

/// The turns with which an agent has a subagent work, and waits for it.
fn delegate(host: Host, prompt: &str, turns_to_share: &str) -> Vec<Turn> {
    match host {
        Host::ClaudeCode => {
            vec![tool(
                "Agent",
                json!({ "description": "Help", "prompt": prompt, "run_in_background": false }),
            )]
        }
        Host::Codex => {
            let name = prompt.to_lowercase();
            let input =
                json!({ "task_name": name, "message": prompt, "fork_turns": turns_to_share });
            let wait = json!({ "timeout_ms": 30_000 });
            vec![
                tool("collaboration.spawn_agent", input),
                tool("collaboration.wait_agent", wait),
            ]
        }
    }
}

/// A trace without what only a hook knows, and without its Local Fingerprints, whose key is each process's own.
fn as_transcribed(mut task: TaskTrace) -> TaskTrace {
    task.mode = None;
    task.arm = None;
    task.policy_version = None;
    task.injected_rule_ids.clear();
    task.calls
        .iter_mut()
        .for_each(|call| call.fingerprint = None);
    task
}

fn coaches_stores_and_exports(host: Host) {
    let receiver = Server::answering(204);
    let rig = set_up(
        host,
        json!({ "remote": { "enabled": true, "endpoint": receiver.url("/traces") } }),
    );
    tooltime(&rig.sandbox, "mode coach");

    let first = format!("FIRST {MARKER}");
    let session = rig.task(&first, [shell(format!("echo {MARKER}")), shell("false")]);
    // A subagent that ends before its parent begins to wait is a task of its own.
    rig.model.script("HELPER", [shell("sleep 2")]);
    rig.resume(&session, "SECOND", delegate(host, "HELPER", "none"));
    for prompt in [first.as_str(), "SECOND", "HELPER"] {
        assert_eq!(copies_of_rules(&rig, prompt), 1, "{prompt}");
        assert!(!rig.model.request_for(prompt).contains("durationMs"));
    }

    let tasks = stored(&rig.sandbox);
    for task in &tasks {
        assert_eq!(
            (task.mode, task.injected_rule_ids.len()),
            (Some(Mode::Coach), 3)
        );
    }
    let transcribed: Vec<_> = tasks_in(&rig.transcripts())
        .into_iter()
        .map(as_transcribed)
        .collect();
    assert_eq!(
        tasks
            .iter()
            .cloned()
            .map(as_transcribed)
            .collect::<Vec<_>>(),
        transcribed
    );
    assert_eq!(tasks.len(), 2);
    assert!(tasks[1].calls.iter().any(|call| call.parent.is_some()));

    let envelopes: Vec<Value> = receiver
        .requests()
        .iter()
        .map(|request| request.json())
        .collect();
    let sent: Vec<_> = envelopes
        .iter()
        .map(|it| json!([it["trace"]["startedAt"], it["trace"]["policyVersion"]]))
        .collect();
    assert_eq!(
        sent,
        tasks
            .iter()
            .map(|task| json!([task.started_at, task.policy_version]))
            .collect::<Vec<_>>()
    );
    assert!(!json!(envelopes).to_string().contains(MARKER));
    assert_no_content_or_path(&rig.sandbox);

    // With the transcripts there each task counts once, and without them it is still there.
    let count = || {
        tooltime(&rig.sandbox, "export --format=jsonl")
            .lines()
            .count()
    };
    assert_eq!(count(), 2);
    rig.transcripts()
        .iter()
        .for_each(|file| fs::remove_file(file).unwrap());
    assert_eq!(count(), 2);
}

fn holds_out_and_is_removed(host: Host) {
    let mut rig = Rig::new(host);
    let settings = |rig: &Rig| {
        ["settings.json", "hooks.json"].map(|name| fs::read(rig.folder().join(name)).ok())
    };
    let before = settings(&rig);
    rig = set_up(host, json!({}));

    // The host draws the session's id, and the arm follows from that. So load the dice for each arm in turn.
    let mut arms = Vec::new();
    while !(arms.contains(&Arm::Holdout) && arms.contains(&Arm::Guided)) {
        assert!(arms.len() < 12, "{arms:?}");
        let percent = if arms.contains(&Arm::Holdout) { 1 } else { 90 };
        configure(
            &rig.sandbox,
            json!({ "mode": "coach", "coachHoldoutPercent": percent }),
        );
        let [prompt, helper] = ["TASK", "HELPER"].map(|word| format!("{word}{}X", arms.len()));
        rig.model.script(&helper, []);
        rig.task(&prompt, delegate(host, &helper, "all"));
        let tasks = stored(&rig.sandbox);
        let transcribed = tasks_in(&rig.transcripts());
        assert_eq!(tasks.len(), transcribed.len());
        let task = tasks.last().unwrap();
        let is_guided = task.arm == Some(Arm::Guided);
        assert_eq!(task.policy_version.is_some(), is_guided);
        for prompt in [prompt, helper] {
            assert_eq!(
                copies_of_rules(&rig, &prompt),
                usize::from(is_guided),
                "{prompt}"
            );
        }
        arms.push(task.arm.unwrap());
    }
    assert_has(&tooltime(&rig.sandbox, "compare"), &["oldout"]);

    tooltime(
        &rig.sandbox,
        &format!("setup {} --remove --yes", host.name()),
    );
    assert_eq!(settings(&rig), before);
    configure(&rig.sandbox, json!({ "mode": "coach" }));
    let count = stored(&rig.sandbox).len();
    rig.task("AFTERWARDS", []);
    assert_eq!(
        (
            copies_of_rules(&rig, "AFTERWARDS"),
            stored(&rig.sandbox).len()
        ),
        (0, count)
    );
}

/// The mode changes in an open session, which then compacts and is interrupted.
fn follows_a_conversation(rig: &Rig, mut user: Box<dyn Conversation + '_>) {
    let mut ask = |prompt: &str| {
        if prompt != "/compact" {
            rig.model.script(prompt, []);
        }
        user.say(prompt);
        user.wait_for_end();
    };
    ask("PLAIN");
    tooltime(&rig.sandbox, "mode coach");
    for prompt in ["COACHED", "AGAIN", "/compact", "COMPACTED"] {
        ask(prompt);
    }
    rig.model.script("STOPPED", []);
    rig.model.take(
        std::time::Duration::ZERO,
        std::time::Duration::from_secs(60),
    );
    user.say("STOPPED");
    testkit::hosts::wait_until("the model is asked", || {
        !rig.model.exchanges("STOPPED").is_empty()
    });
    user.interrupt();
    user.wait_for_end();
    user.quit();

    let copies =
        ["PLAIN", "COACHED", "AGAIN", "STOPPED"].map(|prompt| copies_of_rules(rig, prompt));
    assert_eq!(copies, [0, 1, 1, 1]);
    let tasks = stored(&rig.sandbox);
    let modes: Vec<_> = tasks
        .iter()
        .map(|task| (task.mode, task.policy_version.is_some()))
        .collect();
    assert_eq!(modes[0], (Some(Mode::Analytics), false));
    assert_eq!(modes[1..], [(Some(Mode::Coach), true); 4]);
    assert_eq!(tasks[4].outcome, Some(Outcome::Aborted));
}

fn tells_only_the_user_of_a_long_task(rig: &Rig, mut user: Box<dyn Conversation + '_>) {
    // Each is short enough that neither host leaves it running.
    rig.model.script("LONG", (0..8).map(|_| shell("sleep 8")));
    rig.model.script("NEXT", []);
    user.say("LONG");
    testkit::hosts::wait_until("half is done", || rig.model.exchanges("LONG").len() > 4);
    user.wait_for_end();
    user.say("NEXT");
    user.wait_for_end();

    let shown = user.shown();
    user.quit();
    assert_eq!(shown.matches("Tooltime: 1m ").count(), 1, "{shown}");
    assert_has(&shown, &["s, tools "]);
    let request = rig.model.request_for("NEXT");
    assert!(request.contains("sleep 8") && !request.contains("Tooltime"));
}

mod in_real_claude_code {
    use super::*;

    #[test]
    #[ignore = "needs the real hosts"]
    fn the_line_after_a_long_task_reaches_the_user_and_not_the_model() {
        isolated(|| {
            let rig = set_up(Host::ClaudeCode, json!({}));
            tooltime(&rig.sandbox, "setup claude-code --statusline --yes");
            tells_only_the_user_of_a_long_task(&rig, rig.open());

            // The status line is only in the terminal UI, so this runs it as that would.
            let settings = fs::read(rig.folder().join("settings.json")).unwrap();
            let settings: Value = serde_json::from_slice(&settings).unwrap();
            let mut shell = rig.sandbox.command("/bin/sh");
            shell.args(["-c", settings["statusLine"]["command"].as_str().unwrap()]);
            let input = json!({ "transcript_path": rig.transcripts()[0] }).to_string();
            let line = crate::session::feed(&mut shell, input.as_bytes());
            assert_has(&line, &["Tooltime: 1m ", "active, tools "]);
        });
    }

    #[test]
    #[ignore = "needs the real hosts"]
    fn hooks_coach_store_and_export() {
        isolated(|| coaches_stores_and_exports(Host::ClaudeCode));
    }

    #[test]
    #[ignore = "needs the real hosts"]
    fn a_holdout_gets_no_rules_and_remove_leaves_nothing() {
        isolated(|| holds_out_and_is_removed(Host::ClaudeCode));
    }

    #[test]
    #[ignore = "needs the real hosts"]
    fn rules_follow_a_change_of_mode_and_a_compaction() {
        isolated(|| {
            let rig = set_up(Host::ClaudeCode, json!({}));
            follows_a_conversation(&rig, rig.open());
        });
    }

    #[test]
    #[ignore = "needs the real hosts"]
    fn a_fork_has_the_rules_once_and_stores_only_its_own_task() {
        isolated(|| {
            let mut rig = set_up(Host::ClaudeCode, json!({ "mode": "coach" }));
            let session = rig.task("ORIGINAL", [shell("true")]);
            rig.arguments.push("--fork-session".into());
            rig.resume(&session, "FORKED", [shell("true")]);
            assert_eq!(copies_of_rules(&rig, "FORKED"), 1);
            assert_eq!(stored(&rig.sandbox).len(), 2);
        });
    }
}

mod in_real_codex {
    use super::*;

    #[test]
    #[ignore = "needs the real hosts"]
    fn the_line_after_a_long_task_reaches_the_user_and_not_the_model() {
        isolated(|| {
            let mut rig = set_up(Host::Codex, json!({}));
            rig.arguments.clear();
            let terminal = Terminal::open(&rig);
            terminal.trust_hooks();
            tells_only_the_user_of_a_long_task(&rig, Box::new(terminal.ready()));
        });
    }

    #[test]
    #[ignore = "needs the real hosts"]
    fn hooks_coach_store_and_export() {
        isolated(|| coaches_stores_and_exports(Host::Codex));
    }

    #[test]
    #[ignore = "needs the real hosts"]
    fn a_holdout_gets_no_rules_and_remove_leaves_nothing() {
        isolated(|| holds_out_and_is_removed(Host::Codex));
    }

    #[test]
    #[ignore = "needs the real hosts"]
    fn hooks_wait_for_trust_and_then_follow_a_conversation() {
        isolated(|| {
            let mut rig = set_up(Host::Codex, json!({}));
            rig.arguments.clear();
            rig.task("UNTRUSTED", []);
            assert_eq!(stored(&rig.sandbox), []);
            assert_has(
                &tooltime(&rig.sandbox, "status"),
                &["never run", "until you trust them"],
            );

            let terminal = Terminal::open(&rig);
            terminal.trust_hooks();
            follows_a_conversation(&rig, Box::new(terminal.ready()));
            let status = tooltime(&rig.sandbox, "status");
            assert!(
                status.contains("last ran") && !status.contains("until you trust them"),
                "{status}"
            );
        });
    }

    #[test]
    #[ignore = "needs the real hosts"]
    fn a_fork_has_the_rules_once_and_stores_only_its_own_task() {
        isolated(|| {
            let mut rig = set_up(Host::Codex, json!({ "mode": "coach" }));
            let session = rig.task("ORIGINAL", [shell("true")]);
            rig.arguments.extend(["fork".into(), session]);
            rig.task("FORKED", [shell("true")]);
            assert_eq!(copies_of_rules(&rig, "FORKED"), 1);
            let tasks = stored(&rig.sandbox);
            assert_eq!(
                tasks
                    .iter()
                    .map(|task| task.injected_rule_ids.len())
                    .collect::<Vec<_>>(),
                [3, 3]
            );
        });
    }
}
