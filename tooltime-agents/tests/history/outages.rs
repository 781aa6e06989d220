//! Failed and dead requests, time limits, a sleeping machine and a clock that steps.

use serde_json::{Value, json};

use crate::recording::{Recording, causes, claude, codex, finding_codes, older_codex};

fn never_asks() -> Recording {
    older_codex(json!({ "approval_policy": "never" }))
}

fn total(tokens: u32) -> Value {
    json!({ "type": "token_count", "info": { "total_token_usage": { "total_tokens": tokens } } })
}

fn ran(seconds: u32) -> String {
    format!("Wall time: {seconds} seconds\nProcess exited with code 0\nOutput:\nok")
}

#[test]
fn requests_that_fail_before_a_stop_hook_are_not_that_hook() {
    let error = json!({ "retryInMs": 20_000 });
    let failing = claude("default")
        .system(10.0, "api_error", error.clone())
        .system(50.0, "api_error", error);
    let summary = |hook| json!({ "hookInfos": [hook] });
    let began = json!({ "data": { "type": "hook_progress", "hookEvent": "Stop" } });
    let expected = json!({ "retry": 90.0, "hook": 2.0 });

    let announced = failing.clone().entry(90.0, "progress", began);
    let trace = announced
        .system(92.0, "stop_hook_summary", summary(json!({})))
        .trace();
    assert_eq!(causes(&trace), expected);

    let timed = summary(json!({ "durationMs": 2_000 }));
    assert_eq!(
        causes(
            &failing
                .clone()
                .system(92.0, "stop_hook_summary", timed)
                .trace()
        ),
        expected
    );

    let untimed = failing.system(92.0, "stop_hook_summary", summary(json!({})));
    assert_eq!(causes(&untimed.trace()), json!({ "retry": 92.0 }));
}

#[test]
fn a_subagents_dead_connection_is_a_stall() {
    let parent = claude("bypassPermissions")
        .call(1.0, "a", "Agent", json!({ "prompt": "Look" }))
        .failure(7205.0, "a", "[Request interrupted by user for tool use]")
        .with(json!({ "toolUseResult": { "agentId": "x" } }));
    let child = Recording::default()
        .prompt(1.0, "Look")
        .with(json!({ "uuid": "c0" }))
        .bash(3.0, "b", "make")
        .with(json!({ "uuid": "c1" }))
        .result(5.0, "b")
        .with(json!({ "uuid": "c2" }));
    assert_eq!(
        causes(&parent.traces_with_subagent("x", &child)[0]),
        json!({ "model": 1.0, "tool": 4.0, "stall": 7200.0 })
    );
}

#[test]
fn a_repeated_total_after_a_long_silence_ends_a_dead_request() {
    let first = never_asks()
        .function(2.0, "a", "exec_command", json!({ "cmd": "make" }))
        .output(3.0, "a", &ran(1))
        .event(3.0, total(100));
    let dead = first.clone().event(303.0, total(100)).complete(305.0);
    assert_eq!(
        causes(&dead.trace()),
        json!({ "model": 4.0, "tool": 1.0, "retry": 300.0 })
    );

    let thinking = first.clone().item(8.0, json!({ "type": "reasoning" }));
    let died_midway = thinking.event(308.0, total(100)).complete(310.0);
    assert_eq!(
        causes(&died_midway.trace()),
        json!({ "model": 9.0, "tool": 1.0, "retry": 300.0 })
    );

    let slow = first.event(23.0, total(100)).complete(305.0);
    assert_eq!(
        causes(&slow.trace()),
        json!({ "model": 304.0, "tool": 1.0 })
    );
}

fn stating(recording: Recording, at: f64, awake: u32) -> Recording {
    recording
        .item(at, json!({ "type": "message", "role": "assistant" }))
        .event(
            at,
            json!({ "type": "task_complete", "duration_ms": awake * 1_000 }),
        )
}

#[test]
fn what_the_stated_time_leaves_out_was_a_sleep() {
    let call = |recording: Recording| {
        recording.function(2.0, "a", "exec_command", json!({ "cmd": "make" }))
    };
    let in_call = |recording| stating(call(recording).output(206.0, "a", &ran(4)), 208.0, 8);
    let expected = json!({ "model": 4.0, "tool": 4.0, "stall": 200.0 });
    assert_eq!(causes(&in_call(never_asks()).trace()), expected);
    let asks = older_codex(json!({ "approval_policy": "on-request" }));
    assert_eq!(causes(&in_call(asks).trace()), expected);

    let in_turn = stating(call(never_asks()).output(6.0, "a", &ran(4)), 208.0, 8).trace();
    assert_eq!(causes(&in_turn), expected);
    assert!(in_turn.model_turns[1].inferred);
}

#[test]
fn a_clock_that_is_set_back_is_noted() {
    let call = claude("default").bash(100.0, "a", "make");
    assert!(call.clone().result(40.0, "a").trace().clock_stepped);
    assert!(
        call.clone()
            .result(101.0, "a")
            .answer(40.0)
            .trace()
            .clock_stepped
    );
    assert!(!call.result(99.5, "a").answer(102.0).trace().clock_stepped);

    assert!(stating(never_asks(), 20.0, 80).trace().clock_stepped);
    assert!(!stating(never_asks(), 20.0, 20).trace().clock_stepped);
}

#[test]
fn an_mcp_call_that_reaches_its_limit_is_a_timeout() {
    for complaint in [
        r#"MCP server "stock" tool "count" timed out after 60s"#,
        "MCP error -32001: Request timed out",
    ] {
        let call = claude("bypassPermissions").call(1.0, "a", "mcp__stock__count", json!({}));
        assert_eq!(
            finding_codes(&call.failure(61.0, "a", complaint).trace()),
            ["call.timeout"]
        );
    }

    let error = "timed out awaiting tools/call after 60s";
    let record = json!({
        "type": "McpToolCall", "id": "x", "server": "stock", "tool": "count", "status": "failed",
        "error": { "message": error }, "duration": { "secs": 60 },
    });
    let script = |recording: Recording| recording.script(1.0, "a", "tools.mcp__stock__count({})");
    let event = json!({ "type": "mcp_tool_call_end", "call_id": "x", "result": { "Err": error } });
    for recording in [
        script(codex(0.0, json!({}), "never")).record(1.0, 61.0, record),
        script(never_asks()).event(61.0, event),
    ] {
        let trace = recording
            .output(
                61.0,
                "a",
                "Script completed\nWall time 60 seconds\nOutput:\n",
            )
            .trace();
        assert_eq!(
            (trace.failure_count(), finding_codes(&trace)),
            (1, vec!["call.timeout"])
        );
    }
}

#[test]
fn a_codex_task_whose_file_ends_at_its_final_answer_is_completed() {
    let outcome = |phase| {
        let message = json!({ "type": "message", "role": "assistant", "phase": phase });
        never_asks().item(3.0, message).trace().outcome_word()
    };
    assert_eq!(
        [outcome("final_answer"), outcome("commentary")],
        ["completed", "aborted"]
    );
}
