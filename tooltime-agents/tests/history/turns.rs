//! The model's side: usage, thinking, retries, compactions and stalls.

use serde_json::{Value, json};
use tooltime_core::{Effort, Purpose, Tokens};

use crate::recording::{Recording, claude, codex, seconds};

fn block(recording: Recording, at: f64, kind: &str, output: u32, stop_reason: Value) -> Recording {
    let usage = json!({
        "input_tokens": 5, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 900, "output_tokens": output,
    });
    let message = json!({
        "id": "m", "model": "arn:aws:1234/claude-test[1m]", "content": [{ "type": kind }], "usage": usage, "stop_reason": stop_reason,
    });
    recording.entry(
        at,
        "assistant",
        json!({ "message": message, "effort": "xhigh" }),
    )
}

#[test]
fn a_response_of_several_lines_is_one_turn_with_its_usage_once() {
    let thought = block(claude("default"), 4.0, "thinking", 300, json!("end_turn"));
    let turns = block(thought, 6.0, "text", 300, json!("end_turn"))
        .trace()
        .model_turns;
    assert_eq!(
        (turns.len(), turns[0].tokens),
        (1, Tokens::new(Some(25), Some(900), Some(300), None))
    );
    assert_eq!(
        (turns[0].thinking_ms.map(seconds), turns[0].effort),
        (Some(4.0), Some(Effort::ExtraHigh))
    );
    assert_eq!(
        turns[0].model.as_ref().unwrap().as_str(),
        "claude-test[1m]",
        "an account is no part of a name"
    );
}

#[test]
fn a_placeholder_is_no_count_of_output() {
    let output = |tokens, stop_reason| {
        block(claude("default"), 4.0, "text", tokens, stop_reason)
            .trace()
            .model_turns[0]
            .tokens
            .output
    };
    assert_eq!(
        [
            output(11, Value::Null),
            output(11, json!("end_turn")),
            output(400, Value::Null)
        ],
        [None, Some(11), Some(400)]
    );
}

#[test]
fn codex_repeats_its_running_total_and_the_repeat_counts_for_no_turn() {
    let count = |total: u32| {
        let usage = json!({ "input_tokens": total, "cached_input_tokens": 60, "output_tokens": 9, "reasoning_output_tokens": 4 });
        json!({ "type": "token_count", "info": { "total_token_usage": { "total_tokens": total }, "last_token_usage": usage } })
    };
    let trace = (codex(0.0, json!({}), "never")
        .function(1.0, "a", "update_plan", json!({}))
        .output(1.0, "a", "ok"))
    .event(1.0, count(100))
    .item(3.0, json!({ "type": "reasoning" }))
    .event(3.0, count(100))
    .item(4.0, json!({ "type": "message", "role": "assistant" }))
    .event(4.0, count(250))
    .trace();
    let fresh: Vec<_> = trace
        .model_turns
        .iter()
        .map(|turn| turn.tokens.fresh)
        .collect();
    assert_eq!(
        (fresh, trace.model_turns[1].thinking_ms.map(seconds)),
        (vec![Some(40), Some(190)], Some(2.0))
    );
}

#[test]
fn each_turn_says_what_it_was_for() {
    let edit = json!({ "file_path": "a.rs", "old_string": "a", "new_string": "b" });
    let trace = (claude("default")
        .bash(1.0, "a", "cat a.rs")
        .result(1.0, "a")
        .call(2.0, "b", "Edit", edit.clone()))
    .failure(2.0, "b", "String to replace not found")
    .call(3.0, "c", "Edit", edit)
    .result(3.0, "c")
    .bash(4.0, "d", "make")
    .result(5.0, "d")
    .bash(6.0, "e", "sleep 1")
    .result(7.0, "e")
    .answer(8.0)
    .trace();
    let purposes: Vec<_> = trace
        .model_turns
        .iter()
        .filter_map(|turn| turn.purpose)
        .collect();
    assert_eq!(
        purposes,
        [
            Purpose::Read,
            Purpose::Edit,
            Purpose::Recover,
            Purpose::Command,
            Purpose::Poll,
            Purpose::Answer
        ]
    );
}

#[test]
fn failed_requests_and_compactions_are_not_the_models_time() {
    let request = json!({ "type": "api-request", "querySource": "sdk", "sessionId": "s" });
    let trace = (claude("default").line(1.0, request.clone()).system(
        2.0,
        "api_error",
        json!({ "retryInMs": 3000 }),
    ))
    .line(5.0, request.clone())
    .system(
        26.0,
        "compact_boundary",
        json!({ "compactMetadata": { "durationMs": 20_000 } }),
    )
    .line(26.0, request)
    .answer(28.0)
    .trace();
    let causes = trace.causes.unwrap();
    assert_eq!(
        [causes.retry_ms, causes.compaction_ms, causes.model_ms].map(seconds),
        [5.0, 20.0, 2.0]
    );
}

#[test]
fn a_night_inside_a_request_is_a_stall_and_no_active_time() {
    let silent = claude("default").answer(30_000.0).trace();
    assert_eq!(
        (
            seconds(silent.active_time()),
            silent.model_turns[0].inferred
        ),
        (10.0, true)
    );

    let failed = claude("default")
        .system(30_000.0, "api_error", json!({ "retryInMs": 1000 }))
        .answer(30_003.0);
    assert_eq!(seconds(failed.trace().active_time()), 2.0);
}

#[test]
fn a_compaction_that_the_user_asks_codex_for_is_no_task() {
    let recording = (codex(0.0, json!({}), "never")
        .complete(2.0)
        .event(9.0, json!({ "type": "task_started", "turn_id": "c" })))
    .record(9.0, 12.0, json!({ "type": "ContextCompaction" }))
    .event(12.0, json!({ "type": "task_complete" }));
    assert_eq!(recording.traces().len(), 1);
}
