//! OpenAI's Chat Completions API.

use serde_json::{Value, json};

use super::{items, words_for};
use crate::hosts::model::{Call, Stream, USAGE, fresh_id, text_of};
use crate::hosts::now;

/// A request that offers no tools, such as one for a title, belongs to no script.
pub(super) fn prompts(request: &Value) -> Vec<String> {
    if items(&request["tools"]).next().is_none() {
        return Vec::new();
    }
    items(&request["messages"])
        .filter(|message| message["role"] == "user")
        .map(|message| text_of(&message["content"]))
        .collect()
}

pub(super) fn stream(request: &Value, calls: &[Call], fresh: u32, thinks: bool) -> Stream {
    let envelope = envelope(request, "chat.completion.chunk");
    let chunk = |delta: Value| {
        let mut chunk = envelope.clone();
        chunk["choices"] = json!([{ "index": 0, "delta": delta, "finish_reason": null }]);
        chunk
    };
    let mut stream = Stream {
        opening: vec![chunk(json!({ "role": "assistant" }))],
        thinking: Vec::new(),
        answer: Vec::new(),
    };

    // No event ends the reasoning: it is over when the first words come.
    let words = chunk(json!({ "content": words_for(calls) }));
    if thinks {
        let thought = chunk(json!({ "reasoning_content": "Let me see." }));
        stream.opening.push(thought);
        stream.thinking.push(words);
    } else {
        stream.answer.push(words);
    }

    for (index, call) in calls.iter().enumerate() {
        let (name, input) = name_and_input(request, call);
        let call = json!({
            "index": index,
            "id": fresh_id("call"),
            "type": "function",
            "function": { "name": name, "arguments": input.to_string() },
        });
        stream.answer.push(chunk(json!({ "tool_calls": [call] })));
    }

    let reason = if calls.is_empty() {
        "stop"
    } else {
        "tool_calls"
    };
    let mut last = chunk(json!({}));
    last["choices"][0]["finish_reason"] = reason.into();
    last["usage"] = usage(fresh);
    stream.answer.extend([last, "[DONE]".into()]);
    stream
}

pub(super) fn whole_reply(request: &Value) -> Value {
    let message = json!({ "role": "assistant", "content": words_for(&[]) });
    let mut reply = envelope(request, "chat.completion");
    reply["choices"] = json!([{ "index": 0, "message": message, "finish_reason": "stop" }]);
    reply["usage"] = usage(USAGE.fresh);
    reply
}

fn envelope(request: &Value, kind: &str) -> Value {
    json!({
        "id": fresh_id("chatcmpl"),
        "object": kind,
        "created": now() / 1_000,
        "model": request["model"],
    })
}

/// OpenCode 2 runs commands with `shell`, and the other hosts with `bash`.
fn name_and_input(request: &Value, call: &Call) -> (&'static str, Value) {
    let offers_shell = items(&request["tools"]).any(|tool| tool["function"]["name"] == "shell");
    match call {
        Call::Shell(command) if offers_shell => ("shell", json!({ "command": command })),
        Call::Shell(command) => (
            "bash",
            json!({ "command": command, "description": "A step" }),
        ),
        Call::Tool(name, input) => (name, input.clone()),
    }
}

fn usage(fresh: u32) -> Value {
    json!({
        "prompt_tokens": fresh + USAGE.cached,
        "prompt_tokens_details": { "cached_tokens": USAGE.cached },
        "completion_tokens": USAGE.output,
        "completion_tokens_details": { "reasoning_tokens": USAGE.reasoning },
        "total_tokens": fresh + USAGE.cached + USAGE.output,
    })
}
