//! The Task Traces that the tests send, all made by the real recorder and detectors.

use proptest::prelude::*;
use serde_json::{Value, json};
use testkit::scenario::{Scenario, bash, call, key, place};
use testkit::{CLAUDE_CODE, CODEX};
use tooltime_core::*;
use tooltime_detect::{Thresholds, detect};
use tooltime_remote::Envelope;

/// Milliseconds after noon on 2026-08-05, when every task starts.
pub(crate) fn at(offset: u64) -> Timestamp {
    "2026-08-05T12:00:00Z".parse::<Timestamp>().unwrap() + Millis::new(offset)
}

pub(crate) fn task(mode: Mode) -> Task {
    Task::new(
        Id::new("private-task").unwrap(),
        Id::new("private-session").unwrap(),
        mode,
    )
}

/// The body that a sender would post.
pub(crate) fn body(trace: &TaskTrace) -> Value {
    json!(Envelope::new(trace, at(6_000)))
}

/// The task of the specification: a read, a search beside it, and the same read again.
pub(crate) fn example() -> TaskTrace {
    let task = task(Mode::Coach)
        .prompt("Search the repository for the private discount rule.")
        .guidance(
            PolicyVersion::new("a0d6752d0e2d").unwrap(),
            vec![RuleId::SourceRouting],
        );
    let mut recorder = Recorder::start(at(0), task, place(), key());
    let read = r#"{"path": "src/private.rs"}"#;
    let calls = [
        ("a", "read", read, 100, 1_600),
        ("b", "grep", r#"{"pattern": "private"}"#, 500, 1_200),
        ("c", "read", read, 2_500, 4_500),
    ];
    for (id, tool, input, start, end) in calls {
        recorder.record(at(start), Event::CallStart { id, tool });
        recorder.record(
            at(start),
            Event::CallInput {
                id,
                input: &Input::json(input),
            },
        );
        recorder.record(
            at(end),
            CallEnd::new(id, Ending::Succeeded)
                .output("private text")
                .into(),
        );
    }
    let (mut trace, evidence) = recorder.finish(at(5_000), Outcome::Completed);
    detect(&mut trace, &evidence, Thresholds::default());
    trace
}

/// A task with what receivers do not know: an inner call, an arm, and rules and a finding of our own.
pub(crate) fn extended() -> TaskTrace {
    let mut script = call("codemode", json!({ "code": "private()" }), 500);
    script.inner.push(call(
        "mcp__tracker__get_issue",
        json!({ "id": "private-1" }),
        300,
    ));
    let scenario = Scenario::serial([
        bash("cargo clippy -p private", 4_000),
        bash("cargo clippy -p private", 3_000),
        bash("./private-server", 60_000).failing("Command timed out after 60 seconds"),
        script,
    ]);
    let rules = vec![RuleId::BatchReads, RuleId::AvoidRepeat, RuleId::WaitOnce];
    let task = task(Mode::Coach).guidance(PolicyVersion::new("0123456789ab").unwrap(), rules);
    scenario.trace_as(task.arm(Some(Arm::Guided)).host(CODEX), at(0))
}

/// A task with a retry, a turn's details, an approval, a hook, a subagent and a compaction.
pub(crate) fn detailed() -> TaskTrace {
    let mut recorder = Recorder::start(
        at(0),
        task(Mode::Analytics).host(CLAUDE_CODE),
        place(),
        key(),
    );
    let tokens = Tokens::new(Some(100), Some(900), Some(50), Some(20));
    let details = TurnDetails::default()
        .model("private/model-1")
        .effort("high")
        .tokens(tokens);
    let command = Input::command("cargo test -p private");
    let events = [
        (0, Event::Permissions(PermissionMode::ALL[0])),
        (0, Event::TurnStart),
        (100, Event::RequestFailed),
        (300, Event::TurnStart),
        (700, Event::ThinkingEnd),
        (1_000, details.into()),
        (1_000, Event::ResponseEnd),
        (
            1_000,
            Event::CallStart {
                id: "a",
                tool: "bash",
            },
        ),
        (
            1_000,
            Event::CallInput {
                id: "a",
                input: &command,
            },
        ),
        (1_000, Event::WaitStart),
        (3_000, Event::WaitEnd),
        (
            4_000,
            CallEnd::new("a", Ending::TimedOut)
                .ran_for(Some(Millis::new(1_000)))
                .into(),
        ),
        (
            4_200,
            Event::HookEnd {
                event: HookEvent::PostToolUse,
                duration: Millis::new(200),
            },
        ),
        (4_200, Event::CompactionStart),
        (5_000, Event::CompactionEnd),
        (
            5_000,
            Event::CallStart {
                id: "agent",
                tool: "subagent",
            },
        ),
    ];
    for (offset, event) in events {
        recorder.record(at(offset), event);
    }
    recorder.record_inside("agent", at(5_000), Event::TurnStart);
    recorder.record_inside("agent", at(5_500), Event::ResponseEnd);
    recorder.record(at(6_000), CallEnd::new("agent", Ending::Succeeded).into());
    let mut trace = recorder.finish(at(6_000), Outcome::Completed).0;
    trace.findings.push(Finding::new(
        FindingCode::CallTimeout,
        Confidence::High,
        vec![1],
        Millis::new(3_000),
    ));
    trace
}

/// Tasks with parallel, repeated, failed and dropped calls, which between them set off most detectors.
pub(crate) fn any_task() -> impl Strategy<Value = TaskTrace> {
    const COMMANDS: &[&str] = &[
        "cargo test",
        "cargo clippy",
        "cargo clippy | tail",
        "grep -r private /",
        "grep -r private .",
        "curl https://example.com/private",
        "psql -c 'select private'",
        "sleep 5",
        "touch private",
    ];
    const PROMPTS: &[&str] = &[
        "",
        "Search the web.",
        "Query the database.",
        "Search the repository.",
    ];
    let step =
        (prop::sample::select(COMMANDS), 0..9_000_u64, 0..6).prop_map(|(command, ms, ending)| {
            match ending {
                0 => bash(command, ms).failing("private failure"),
                1 => bash(command, ms).failing("Command timed out after 5 seconds"),
                _ => bash(command, ms),
            }
        });
    let turns = prop::collection::vec(prop::collection::vec(step, 1..3), 0..12);
    (turns, prop::sample::select(PROMPTS), 5..30_usize).prop_map(|(turns, prompt, max_calls)| {
        let scenario = Scenario {
            turns,
            prompt: prompt.into(),
            ..Scenario::serial([])
        };
        scenario.trace_as(task(Mode::Analytics).max_calls(max_calls), at(0))
    })
}
