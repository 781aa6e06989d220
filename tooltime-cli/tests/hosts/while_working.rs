//! The line after a long task, and the status line.

use std::fs;

use serde_json::{Value, json};
use testkit::assert_has;
use testkit::hosts::files_below;
use testkit::sandbox::{MARKER, Sandbox, write};

use crate::session::{Session, feed, pause, with_config};
use crate::{
    PROGRAM, assert_no_content_or_path, configure, state_dir, tooltime, wait_for_catch_up,
};

fn stop(session: &Session<'_>) -> String {
    session.hook("Stop", json!({}))
}

fn status_line(sandbox: &Sandbox, session: &Session<'_>) -> String {
    let input = json!({
        "session_id": "s", "transcript_path": session.transcript(), "session_name": MARKER,
        "workspace": { "project_dir": session.directory },
    });
    feed(
        sandbox.command(PROGRAM).arg("statusline"),
        input.to_string().as_bytes(),
    )
}

/// One that began so many seconds ago: 2 s of the model, 6 s of tests, and 2 s of the model again.
fn short_task(session: &Session<'_>, ago: i64) {
    session.record(ago, "user", json!(MARKER));
    session.call(&format!("cargo test {MARKER}"), ago - 2, ago - 8);
    session.answer(ago - 10);
}

#[test]
fn a_long_task_gets_one_line_and_that_is_for_the_user() {
    let sandbox = Sandbox::default();
    let session = Session::new(&sandbox, "s");
    session.wasteful_task();
    let output: Value = serde_json::from_str(&stop(&session)).unwrap();
    assert_eq!(
        Vec::from_iter(output.as_object().unwrap().keys()),
        ["systemMessage"]
    );
    let line = output["systemMessage"].as_str().unwrap();
    assert_has(
        line,
        &[
            "Tooltime: 1m 50s, tools 73%, model 27%.",
            "repeat.expensive-identical",
        ],
    );

    assert_eq!(stop(&session), "", "as from a second installation");
    assert_eq!(session.task(), "");
    wait_for_catch_up(&sandbox);
}

#[test]
fn an_answer_that_is_not_yet_written_counts_as_the_models_time() {
    let sandbox = Sandbox::default();
    let session = Session::new(&sandbox, "s");
    session.record(200, "user", json!(MARKER));
    session.call("cargo test", 200, 80);
    assert_has(&stop(&session), &["Tooltime: 3m 2", "tools 60%, model 40%"]);
    wait_for_catch_up(&sandbox);
}

#[test]
fn neither_line_shows_where_it_is_not_wanted() {
    for config in [
        json!({ "showTaskSummary": false }),
        json!({ "mode": "off" }),
    ] {
        let sandbox = with_config(config.clone());
        let session = Session::new(&sandbox, "s");
        session.wasteful_task();
        assert_eq!(stop(&session), "");
        assert_eq!(
            status_line(&sandbox, &session).is_empty(),
            config["mode"] == "off"
        );
        wait_for_catch_up(&sandbox);
    }
}

#[test]
fn a_task_that_began_in_off_mode_is_in_neither_line() {
    let sandbox = with_config(json!({ "mode": "off" }));
    let session = Session::new(&sandbox, "s");
    session.start("startup");
    session.prompt();
    session.wasteful_task();
    configure(&sandbox, json!({}));
    assert_eq!([stop(&session), status_line(&sandbox, &session)], ["", ""]);
    wait_for_catch_up(&sandbox);
}

#[test]
fn the_status_line_keeps_up_with_a_session_and_names_a_command_that_is_late() {
    let sandbox = Sandbox::default();
    let session = Session::new(&sandbox, "s");
    assert_eq!(status_line(&sandbox, &session), "");
    for number in 1..=5 {
        short_task(&session, 1_000 - 100 * number);
        for _ in 0..2 {
            let line = status_line(&sandbox, &session);
            assert_has(
                &line,
                &[
                    &format!("Tooltime: {}.", number * 10),
                    "s active, tools 60%, model 40%.\n",
                ],
            );
        }
    }
    let begin = |ago, id: &str, command: &str| {
        let call = json!([{ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": command } }]);
        session.record(ago, "assistant", call);
    };
    session.record(100, "user", json!(MARKER));
    begin(95, "new", "cargo build");
    assert!(
        !status_line(&sandbox, &session).contains("Now"),
        "it has no usual time"
    );
    begin(90, "late", "cargo test");
    assert_has(
        &status_line(&sandbox, &session),
        &[" Now cargo test: 1m 3", "usually 6.0s."],
    );
    assert_no_content_or_path(&sandbox);

    fs::remove_file(session.transcript()).unwrap();
    short_task(&session, 50);
    assert_has(&status_line(&sandbox, &session), &["Tooltime: 10."]);
}

#[test]
fn a_very_large_task_is_read_behind_the_line_which_says_so() {
    let sandbox = Sandbox::default();
    let session = Session::new(&sandbox, "s");
    session.record(100, "user", json!("x".repeat(5 << 20)));
    session.answer(90);
    assert_has(&status_line(&sandbox, &session), &["Tooltime: 10."]);
    short_task(&session, 50);
    assert_has(&status_line(&sandbox, &session), &["Tooltime: over 10."]);
    wait_for_catch_up(&sandbox);
    assert_has(&status_line(&sandbox, &session), &["Tooltime: 20."]);
}

#[test]
fn the_status_line_is_silent_on_bad_input_and_works_without_its_notes() {
    let sandbox = Sandbox::default();
    let folder = json!({ "transcript_path": sandbox.home }).to_string();
    for input in [
        "",
        "{",
        "[]",
        "{}",
        "\u{0}",
        r#"{"transcript_path": 7}"#,
        &folder,
    ] {
        assert_eq!(
            feed(sandbox.command(PROGRAM).arg("statusline"), input.as_bytes()),
            ""
        );
    }
    write(&sandbox.home.join(".local"), "not a folder");
    let session = Session::new(&sandbox, "s");
    short_task(&session, 50);
    assert_has(&status_line(&sandbox, &session), &["Tooltime: 10."]);
}

#[test]
fn setup_adds_the_status_line_and_takes_it_out_and_leaves_the_users_own() {
    let sandbox = Sandbox::default();
    let file = sandbox.home.join(".claude/settings.json");
    let read = || fs::read_to_string(&file).unwrap();
    let setup = |flags: &str| tooltime(&sandbox, &format!("setup claude-code --yes {flags}"));

    let before = "{\r\n\t\"model\": \"opus\"\r\n}";
    write(&file, before);
    setup("--no-history");
    let with_hooks = read();
    assert!(!with_hooks.contains("statusLine"));
    assert_has(&setup("--statusline"), &["statusline", "refreshInterval"]);
    let with_both = read();
    setup("--no-history");
    assert_eq!(read(), with_both);
    setup("--statusline --remove");
    assert_eq!(read(), with_hooks);
    setup("--statusline");
    setup("--remove");
    assert_eq!(read(), before);

    for command in [
        "~/mine.sh",
        "tooltime statusline",
        "tee x | /bin/tooltime statusline",
    ] {
        let own = json!({ "statusLine": { "type": "command", "command": command } }).to_string();
        write(&file, &own);
        for _ in 0..2 {
            assert_has(&setup("--statusline"), &["of your own"]);
        }
        setup("--remove");
        assert_eq!(read(), own);
    }
}

#[test]
fn a_task_that_another_hook_sends_back_to_work_gets_its_line_at_the_end() {
    let sandbox = Sandbox::default();
    let session = Session::new(&sandbox, "s");
    session.record(5, "user", json!(MARKER));
    session.answer(0);
    assert_eq!(stop(&session), "");
    session.call("cargo test", -1, -101);
    session.answer(-102);
    assert_has(&stop(&session), &["Tooltime: 1m 47s, tools 93%"]);
    wait_for_catch_up(&sandbox);
}

#[test]
fn without_hooks_the_status_line_keeps_nothing_of_off_mode() {
    let sandbox = Sandbox::default();
    let session = Session::new(&sandbox, "s");
    short_task(&session, 100);
    tooltime(&sandbox, "mode off");
    pause();
    session.record(0, "user", json!(MARKER));
    session.call("terraform plan", 0, -20);
    session.answer(-21);
    pause();
    tooltime(&sandbox, "mode analytics");
    for later in [-100, -200, -300] {
        short_task(&session, later);
        status_line(&sandbox, &session);
    }
    assert_has(&status_line(&sandbox, &session), &["Tooltime: 40."]);
    let notes = files_below(&state_dir(&sandbox));
    assert!(
        notes
            .iter()
            .all(|file| !fs::read_to_string(file).unwrap().contains("terraform"))
    );
}

#[test]
fn the_status_line_counts_a_running_command_and_says_where_time_is_missing() {
    let sandbox = Sandbox::default();
    let session = Session::new(&sandbox, "s");
    session.record(400, "user", json!(MARKER));
    session.call("ls", 390, 380);
    assert_has(&status_line(&sandbox, &session), &["Tooltime: over 20."]);
    let call = json!([{ "type": "tool_use", "id": "t", "name": "Bash", "input": { "command": "cargo test" } }]);
    session.record(360, "assistant", call);
    assert_has(
        &status_line(&sandbox, &session),
        &["Tooltime: 6m 4", "active, tools 9"],
    );
    session.start("resume");
    assert_has(&status_line(&sandbox, &session), &["Tooltime: 40."]);
    wait_for_catch_up(&sandbox);
}

#[test]
fn a_command_stops_counting_after_an_hour_or_when_the_session_ends() {
    for (ago, ends, expected) in [
        (4_000, false, "Tooltime: over 10."),
        (400, true, "Tooltime: 10."),
    ] {
        let sandbox = Sandbox::default();
        let session = Session::new(&sandbox, "s");
        session.record(ago, "user", json!(MARKER));
        let call = json!([{ "type": "tool_use", "id": "t", "name": "Bash", "input": { "command": "cargo test" } }]);
        session.record(ago - 10, "assistant", call);
        if ends {
            session.hook("SessionEnd", json!({}));
        }
        assert_has(&status_line(&sandbox, &session), &[expected]);
        wait_for_catch_up(&sandbox);
    }
}
