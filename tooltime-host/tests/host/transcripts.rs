use serde_json::json;
use testkit::sandbox::{MARKER, json_lines, write};
use tooltime_core::RuleId;

use super::*;

fn reading(sandbox: &Sandbox) -> Setup {
    let home = sandbox.home.clone();
    setup(sandbox, &[]).transcripts(move |name| {
        ["HOME", "USERPROFILE"]
            .contains(&name)
            .then(|| home.clone().into())
    })
}

/// Writes a transcript of Pi with the task that [`Host::wasteful_task`] runs.
fn transcribe(sandbox: &Sandbox, session: &str, directory: &std::path::Path, start: Timestamp) {
    let at = |offset| start + Millis::new(offset);
    let message = |offset, mut message: serde_json::Value| {
        message["timestamp"] = at(offset).unix_millis().into();
        json!({ "type": "message", "timestamp": at(offset), "message": message })
    };
    let mut records = vec![
        json!({ "type": "session", "version": 3, "id": session, "timestamp": start, "cwd": directory }),
        message(
            0,
            json!({ "role": "user", "content": format!("Check {MARKER}") }),
        ),
    ];
    for offset in [0, 11_000] {
        let id = format!("{session}-{offset}");
        let call = json!({ "type": "toolCall", "id": id, "name": "bash", "arguments": { "command": "cargo clippy" } });
        let result = json!({ "role": "toolResult", "toolCallId": id, "toolName": "bash", "isError": false, "content": [{ "type": "text", "text": MARKER }] });
        records.push(message(
            offset,
            json!({ "role": "assistant", "stopReason": "toolUse", "content": [call] }),
        ));
        records.push(message(offset + 11_000, result));
    }
    records.push(message(
        22_000,
        json!({ "role": "assistant", "stopReason": "stop", "content": [] }),
    ));
    write(
        &sandbox
            .agent_dir
            .join(format!("sessions/folder/{session}.jsonl")),
        json_lines(&records),
    );
}

fn days_ago(days: u32) -> Timestamp {
    Timestamp::from(SystemTime::now()) - Millis::from_days(days)
}

#[test]
fn the_projects_transcripts_fill_the_first_report_and_promote_a_rule() {
    let sandbox = Sandbox::default();
    for days in [1, 2, 3, 40] {
        transcribe(
            &sandbox,
            &format!("earlier-{days}"),
            &sandbox.project,
            days_ago(days),
        );
    }
    transcribe(
        &sandbox,
        "of-another-project",
        &sandbox.home.join("other"),
        days_ago(4),
    );
    sandbox.configure(json!({ "mode": "coach", "includeBaselineGuidance": false }));
    assert_has(&Host::new(&sandbox).prose("report"), &["No tasks"]);

    let mut host = Host::start(reading(&sandbox));
    let report = host.text("report");
    assert_has(&report, &["3 tasks, 6 calls"]);
    assert!(!report.contains(MARKER));
    assert_has(
        &host.wasteful_task().unwrap(),
        &[RuleId::AvoidRepeat.text()],
    );
    host.quit();
    assert_eq!(
        sandbox.traces().len(),
        1,
        "a transcript's task is never stored"
    );
}

#[test]
fn a_task_that_was_recorded_and_transcribed_counts_once() {
    let sandbox = Sandbox::default();
    let mut host = Host::new(&sandbox);
    host.clock.jump.store(-3_600_000, SeqCst);
    host.wasteful_task();
    host.quit();
    transcribe(
        &sandbox,
        "session",
        &sandbox.project,
        sandbox.traces()[0].started_at,
    );
    transcribe(&sandbox, "earlier", &sandbox.project, days_ago(1));
    assert_has(
        &Host::start(reading(&sandbox)).text("report"),
        &["2 tasks, 4 calls"],
    );
}

#[test]
fn a_task_that_this_session_chose_not_to_record_stays_out() {
    let sandbox = Sandbox::default();
    let mut host = Host::start(reading(&sandbox));
    transcribe(&sandbox, "session", &sandbox.project, days_ago(0));
    assert_has(&host.prose("report"), &["No tasks"]);
}
