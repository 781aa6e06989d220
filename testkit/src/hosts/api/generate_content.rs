//! Google's Gemini API.

use serde_json::{Value, json};

use super::{items, words_for};
use crate::hosts::model::{Call, Stream, USAGE, fresh_id};

/// Each part counts alone, since Gemini CLI joins a prompt that got no answer to the next one.
pub(super) fn prompts(request: &Value) -> Vec<String> {
    let mut functions = items(&request["tools"]).flat_map(|it| items(&it["functionDeclarations"]));
    if functions.next().is_none() {
        return Vec::new();
    }
    items(&request["contents"])
        .filter(|content| content["role"] == "user")
        .flat_map(|content| items(&content["parts"]))
        .filter_map(|part| Some(part["text"].as_str()?.to_owned()))
        .collect()
}

pub(super) fn stream(calls: &[Call], fresh: u32, thinks: bool) -> Stream {
    let mut thinking = Vec::new();
    if thinks {
        let thought = json!({ "text": "**Planning** Let me see.", "thought": true });
        thinking.push(chunk(vec![thought]));
    }
    Stream {
        opening: Vec::new(),
        thinking,
        answer: vec![last_chunk(calls, fresh)],
    }
}

/// Serves for `generateContent`, and for `countTokens`.
pub(super) fn whole_reply() -> Value {
    let mut reply = last_chunk(&[], USAGE.fresh);
    reply["totalTokens"] = (USAGE.fresh + USAGE.cached).into();
    reply
}

fn chunk(parts: Vec<Value>) -> Value {
    json!({ "candidates": [{ "index": 0, "content": { "role": "model", "parts": parts } }] })
}

fn last_chunk(calls: &[Call], fresh: u32) -> Value {
    let mut parts = vec![json!({ "text": words_for(calls) })];
    parts.extend(calls.iter().map(part_of));
    let mut last = chunk(parts);
    last["candidates"][0]["finishReason"] = "STOP".into();
    // Here the prompt's count includes the cache, but the answer's leaves out the thoughts.
    last["usageMetadata"] = json!({
        "promptTokenCount": fresh + USAGE.cached,
        "cachedContentTokenCount": USAGE.cached,
        "candidatesTokenCount": USAGE.output - USAGE.reasoning,
        "thoughtsTokenCount": USAGE.reasoning,
        "totalTokenCount": fresh + USAGE.cached + USAGE.output,
    });
    last
}

fn part_of(call: &Call) -> Value {
    let (name, input) = match call {
        Call::Shell(command) => ("run_shell_command", json!({ "command": command })),
        Call::Tool(name, input) => (*name, input.clone()),
    };
    json!({ "functionCall": { "id": fresh_id("call"), "name": name, "args": input } })
}
