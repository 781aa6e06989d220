//! `tooltime hook`, with made-up events, in the conditions that a real host is hard to put in.

use std::process::Stdio;

use serde_json::json;
use testkit::assert_has;
use testkit::http::Server;
use tooltime_core::{Mode, RuleId};

use crate::session::*;
use crate::*;

#[test]
fn rules_reach_each_context_once() {
    let sandbox = with_config(json!({ "mode": "coach" }));
    let session = Session::new(&sandbox, "one");
    let subagent = |id| session.hook("SubagentStart", json!({ "agent_id": id }));

    let rules = session.start("startup");
    let output: Value = serde_json::from_str(&rules).unwrap();
    let text = output["hookSpecificOutput"]["additionalContext"]
        .as_str()
        .unwrap();
    assert!(text.starts_with("To save time:") && text.chars().count() <= 500);
    assert_eq!(
        output,
        json!({ "hookSpecificOutput": { "hookEventName": "SessionStart", "additionalContext": text } })
    );

    assert_eq!(
        [session.prompt(), session.start("resume"), session.prompt()],
        ["", "", ""]
    );
    assert_eq!([session.start("compact"), session.prompt()], [&rules, ""]);
    let for_subagent = rules.replace("SessionStart", "SubagentStart");
    assert_eq!(
        [subagent("a"), subagent("b"), subagent("a")],
        [&for_subagent, &for_subagent, ""]
    );
    wait_for_catch_up(&sandbox);
}

#[test]
fn two_installations_give_the_rules_and_send_a_task_once() {
    let receiver = Server::answering(204);
    let sandbox = with_config(exporting_to(&receiver));
    tooltime(&sandbox, "mode coach");
    let [set_up, mut plugin] = ["one", "one"].map(|id| Session::new(&sandbox, id));
    plugin
        .variables
        .push(("CLAUDE_PLUGIN_ROOT", "/plugin".into()));

    for source in ["startup", "compact"] {
        assert_ne!(plugin.start(source), "");
        assert_eq!(set_up.start(source), "");
    }
    set_up.task();
    plugin.stop();
    wait_for_catch_up(&sandbox);
    assert_eq!(
        (stored_lines(&sandbox).len(), receiver.requests().len()),
        (1, 1)
    );
}

#[test]
fn findings_promote_a_rule_for_later_sessions() {
    let sandbox = with_config(json!({ "mode": "coach", "includeBaselineGuidance": false }));
    for id in ["one", "two", "three"] {
        let session = Session::new(&sandbox, id);
        assert_eq!(session.start("startup"), "");
        session.wasteful_task();
        // A task that is read twice counts once.
        session.stop();
        session.stop();
        wait_for_catch_up(&sandbox);
    }
    let session = Session::new(&sandbox, "four");
    assert_has(&session.start("startup"), &["Reuse a result"]);
    session.task();
    assert_eq!(stored(&sandbox)[3].injected_rule_ids, [RuleId::AvoidRepeat]);
    assert_no_content_or_path(&sandbox);
}

#[test]
fn coach_mode_starts_from_the_history_that_is_there() {
    let sandbox = with_config(json!({ "includeBaselineGuidance": false }));
    ["one", "two", "three"]
        .iter()
        .for_each(|id| Session::new(&sandbox, id).wasteful_task());
    tooltime(&sandbox, "mode coach");
    assert_has(
        &Session::new(&sandbox, "four").start("startup"),
        &["Reuse a result"],
    );
    wait_for_catch_up(&sandbox);
}

#[test]
fn each_task_keeps_the_mode_of_its_start() {
    let sandbox = Sandbox::default();
    let session = Session::new(&sandbox, "one");
    for (mode, gets_rules) in [
        ("analytics", false),
        ("off", false),
        ("coach", true),
        ("analytics", false),
    ] {
        tooltime(&sandbox, &format!("mode {mode}"));
        assert_eq!(!session.task().is_empty(), gets_rules, "{mode}");
    }
    let tasks: Vec<_> = stored(&sandbox)
        .iter()
        .map(|task| (task.mode, task.policy_version.is_some()))
        .collect();
    // The last one still has the rules in its context.
    assert_eq!(
        tasks,
        [
            (Some(Mode::Analytics), false),
            (Some(Mode::Coach), true),
            (Some(Mode::Analytics), true)
        ]
    );
}

#[test]
fn a_task_that_grows_is_stored_again_and_sent_once() {
    let receiver = Server::answering(204);
    let sandbox = with_config(exporting_to(&receiver));
    let session = Session::new(&sandbox, "one");
    session.start("startup");
    session.record(60, "user", json!(MARKER));
    session.call("make", 55, 50);
    session.prompt();
    assert_eq!(stored(&sandbox), [], "it is still running");

    session.answer(45);
    session.stop();
    assert_eq!(stored(&sandbox)[0].calls.len(), 1);
    // Another Stop hook sends the agent back to work.
    session.call("make test", 40, 35);
    session.answer(30);
    session.stop();
    session.hook("SessionEnd", json!({}));
    assert_eq!(stored(&sandbox)[0].calls.len(), 2);
    assert_eq!(
        (stored_lines(&sandbox).len(), receiver.requests().len()),
        (2, 1)
    );
}

#[test]
fn twenty_sessions_at_once_lose_nothing() {
    let receiver = Server::answering(204);
    let sandbox = with_config(exporting_to(&receiver));
    std::thread::scope(|scope| {
        for number in 0..20 {
            let session = Session::new(&sandbox, &format!("session-{number}"));
            scope.spawn(move || {
                session.start("startup");
                session.wasteful_task();
                session.stop();
            });
        }
    });
    wait_for_catch_up(&sandbox);
    assert_eq!(
        (stored_lines(&sandbox).len(), receiver.requests().len()),
        (20, 20)
    );
    let summary = files_below(&state_dir(&sandbox))
        .into_iter()
        .find(|file| file.extension() == Some("summary".as_ref()));
    assert_has(
        &fs::read_to_string(summary.unwrap()).unwrap(),
        &[r#""taskCount":20"#],
    );
}

#[test]
fn a_store_that_cannot_be_written_shows_in_status_and_loses_nothing() {
    let receiver = Server::answering(503);
    let sandbox = with_config(exporting_to(&receiver));
    let obstacle = state_dir(&sandbox).join("state");
    write(&obstacle, "");
    let session = Session::new(&sandbox, "one");
    session.task();
    session.task();
    assert_eq!(stored(&sandbox), []);
    assert_has(
        &status_with_unreadable_store(&sandbox),
        &["Storing a task failed", "Remote Export failed", "503"],
    );
    assert_no_content_or_path(&sandbox);

    fs::remove_file(obstacle).unwrap();
    session.task();
    assert_eq!((stored(&sandbox).len(), receiver.requests().len()), (3, 3));
    assert!(!tooltime(&sandbox, "status").contains("Storing a task failed"));
}

#[test]
fn with_nowhere_to_write_the_rules_still_come_once() {
    let sandbox = with_config(json!({ "mode": "coach" }));
    write(&state_dir(&sandbox), "");
    let session = Session::new(&sandbox, "one");
    assert_ne!(session.start("startup"), "");
    assert_eq!([session.task(), session.task()], ["", ""]);
    wait_for_catch_up(&sandbox);
}

#[test]
fn only_claude_code_is_told_a_calls_duration() {
    let sandbox = Sandbox::default();
    let hook = |host, name| {
        // Half of a surrogate pair, as JavaScript leaves when it cuts a result.
        let event = format!(
            r#"{{"hook_event_name":"{name}","tool_response":"\ud83d","duration_ms":2275.4}}"#
        );
        feed(
            sandbox.command(PROGRAM).args(["hook", host]),
            event.as_bytes(),
        )
    };
    for name in ["PostToolUse", "PostToolUseFailure"] {
        assert_eq!(
            hook("claude-code", name),
            "{\"tooltime\":{\"durationMs\":2275}}\n"
        );
        assert_eq!(hook("codex", name), "");
    }
    configure(&sandbox, json!({ "mode": "off" }));
    assert_eq!(hook("claude-code", "PostToolUse"), "");
}

#[test]
fn another_agent_that_runs_claude_codes_hooks_gets_nothing_and_leaves_nothing() {
    let sandbox = with_config(json!({ "mode": "coach" }));
    let before = files_below(&sandbox.home);
    let hook = |name: &str, transcript: Option<&str>| {
        let mut event = json!({ "hook_event_name": name, "session_id": "a", "timestamp": "2026-03-02T09:00:00Z" });
        event["transcript_path"] = json!(transcript);
        feed(
            sandbox.command(PROGRAM).args(["hook", "claude-code"]),
            event.to_string().as_bytes(),
        )
    };
    assert_eq!(
        hook("SessionStart", None) + &hook("Stop", Some("/a/events.jsonl")),
        ""
    );
    assert_eq!(files_below(&sandbox.home), before);
    assert_has(
        &hook("SessionStart", Some("/a/a.jsonl")),
        &["additionalContext"],
    );
}

#[test]
fn odd_input_and_arguments_are_passed_over_in_silence() {
    let sandbox = with_config(json!({ "mode": "coach" }));
    let pipe = sandbox.home.join("pipe");
    output_of(Command::new("mkfifo").arg(&pipe));
    let stop = |session: Value, transcript: Value| {
        json!({ "hook_event_name": "Stop", "session_id": session, "transcript_path": transcript })
            .to_string()
            .into()
    };
    let inputs: [Vec<u8>; 10] = [
        vec![],
        b"\xff\xfe\0".into(),
        b"null".into(),
        br#"{"hook_event_name":"SessionStart","session_id":"#.into(),
        br#"{"hook_event_name":"NotYetInvented","session_id":"a"}"#.into(),
        "[".repeat(1 << 20).into(),
        stop(json!(7), json!(null)),
        stop(json!("a"), json!(null)),
        stop(json!("../../../../escape"), json!(pipe)),
        stop(json!("a"), json!(sandbox.home)),
    ];
    for input in inputs {
        for host in ["claude-code", "codex"] {
            assert_eq!(
                feed(sandbox.command(PROGRAM).args(["hook", host]), &input),
                ""
            );
        }
    }
    for arguments in [
        &["hook"][..],
        &["hook", "pi"],
        &["hook", "--new"],
        &["hook", "codex", "--since", "x"],
    ] {
        assert_eq!(
            feed(
                sandbox.command(PROGRAM).args(arguments),
                &vec![b' '; 1 << 20]
            ),
            ""
        );
    }
    assert_eq!(stored(&sandbox), []);
    assert!(
        !files_below(&sandbox.home)
            .iter()
            .any(|file| file.to_string_lossy().contains("escape"))
    );
}

#[test]
fn neither_endless_input_nor_a_silent_receiver_holds_a_hook() {
    let receiver = Server::silent();
    let mut config = exporting_to(&receiver);
    config["remote"]["timeoutMs"] = 30_000.into();
    let sandbox = with_config(config);
    let mut hook = sandbox
        .command(PROGRAM)
        .args(["hook", "codex"])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    let _left_open = hook.stdin.take();
    assert!(hook.wait().unwrap().success());

    // If the hook waited for the receiver, the request would have failed by the time that it returned.
    Session::new(&sandbox, "one").task();
    testkit::http::eventually("the request is under way", || {
        receiver.requests().len() == 1
    });
    assert!(!tooltime(&sandbox, "status").contains("Remote Export failed"));
}
