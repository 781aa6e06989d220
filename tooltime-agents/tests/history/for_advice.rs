//! What the readers keep for the diagnoses: limits that were hit, and who a subagent was.

use serde_json::{Value, json};
use tooltime_core::{StoppedBy, SubagentType, TaskTrace};

use crate::recording::{Recording, claude, codex};

#[test]
fn a_call_says_what_stopped_it() {
    let stopped_by = |complaint| {
        let recording = claude("bypassPermissions").bash(1.0, "a", "make");
        recording.failure(121.0, "a", complaint).trace().calls[0].stopped_by
    };
    assert_eq!(
        stopped_by("Command timed out after 2m"),
        Some(StoppedBy::DefaultLimit)
    );
    assert_eq!(
        stopped_by("[Request interrupted by user for tool use]"),
        Some(StoppedBy::User)
    );
    assert_eq!(stopped_by("Exit code 2"), None);
}

#[test]
fn a_response_that_reached_the_output_limit_is_cut_off() {
    let in_claude_code = |reason| {
        let answered = claude("default").answer(9.0);
        answered
            .in_message(json!({ "stop_reason": reason }))
            .trace()
    };
    let in_pi = |reason| {
        let message = |message: Value| json!({ "type": "message", "message": message });
        Recording::default()
            .line(0.0, message(json!({ "role": "user", "content": "Go" })))
            .line(
                9.0,
                message(json!({ "role": "assistant", "content": [], "stopReason": reason })),
            )
            .trace()
    };
    let traces = [
        in_claude_code("max_tokens"),
        in_claude_code("end_turn"),
        in_pi("length"),
        in_pi("stop"),
    ];
    assert_eq!(
        traces.map(|trace| trace.model_turns[0].cut_off),
        [true, false, true, false]
    );
}

#[test]
fn a_subagent_has_its_type_and_model_but_never_a_name_of_the_users() {
    let called = |input: Value| {
        claude("bypassPermissions")
            .call(1.0, "a", "Agent", input)
            .result(61.0, "a")
            .with(json!({ "toolUseResult": { "agentId": "x", "resolvedModel": "small-1" } }))
            .trace()
    };
    let type_of = |trace: &TaskTrace| trace.subagents[0].r#type.unwrap();
    let custom = called(json!({ "subagent_type": "zebra-reviewer" }));
    assert_eq!(type_of(&custom), SubagentType::Custom);
    assert_eq!(
        custom.subagents[0].model.as_ref().unwrap().as_str(),
        "small-1"
    );
    assert!(!format!("{custom:?}").contains("zebra"));
    assert_eq!(type_of(&called(json!({}))), SubagentType::General);

    let spawned = json!({ "subagent": { "thread_spawn": { "parent_thread_id": "other" } } });
    let in_codex = codex(
        0.0,
        json!({ "source": spawned, "agent_role": "explorer" }),
        "never",
    );
    assert_eq!(
        type_of(&in_codex.complete(9.0).trace()),
        SubagentType::Explore
    );
}
