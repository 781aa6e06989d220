//! A scripted model that speaks OpenAI's chat completions on loopback.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};

use crate::http::{Server, respond};

/// One response.
#[derive(Clone)]
pub enum Turn {
    /// Tool names with their inputs.
    Calls(Vec<(&'static str, Value)>),
    Answer,
    /// An HTTP error.
    Failure(u16),
}

pub fn call(tool: &'static str, input: Value) -> Turn {
    Turn::Calls(vec![(tool, input)])
}

pub fn bash(command: &str) -> Turn {
    call("bash", json!({ "command": command }))
}

pub fn read(path: &str) -> Turn {
    call("read", json!({ "path": path }))
}

pub struct Model {
    server: Server,
    script: Arc<Mutex<VecDeque<Turn>>>,
}

impl Model {
    /// Takes `delay` over each response, and answers in words once its script has run out.
    pub fn start(delay: Duration) -> Self {
        let script = Arc::<Mutex<VecDeque<Turn>>>::default();
        let (turns, ids) = (script.clone(), AtomicU32::new(1));
        let server = Server::start(move |_, stream| {
            std::thread::sleep(delay);
            let call = |(index, (name, input)): (usize, &(&str, Value))| {
                let id = format!("call_{}", ids.fetch_add(1, Ordering::Relaxed));
                json!({ "index": index, "id": id, "type": "function", "function": { "name": name, "arguments": input.to_string() } })
            };
            let turn = turns.lock().unwrap().pop_front();
            let (delta, reason) = match turn.unwrap_or(Turn::Answer) {
                Turn::Calls(calls) => (
                    json!({ "tool_calls": calls.iter().enumerate().map(call).collect::<Value>() }),
                    "tool_calls",
                ),
                Turn::Answer => (json!({ "content": "Done." }), "stop"),
                Turn::Failure(status) => {
                    return respond(stream, status, "", r#"{"error":{"message":"scripted"}}"#);
                }
            };
            let chunk = json!({ "id": "chunk", "choices": [{ "index": 0, "delta": delta, "finish_reason": reason }] });
            respond(
                stream,
                200,
                "Content-Type: text/event-stream\r\n",
                &format!("data: {chunk}\n\ndata: [DONE]\n\n"),
            )
        });
        Self { server, script }
    }

    pub fn script(&self, turns: impl IntoIterator<Item = Turn>) {
        *self.script.lock().unwrap() = turns.into_iter().collect();
    }

    /// Pi's `models.json` for it.
    pub fn declaration(&self) -> Value {
        let provider = json!({ "api": "openai-completions", "baseUrl": self.server.url("/v1"), "apiKey": "none", "models": [{ "id": "scripted" }] });
        json!({ "providers": { "scripted": provider } })
    }

    pub fn last_request(&self) -> Value {
        self.server.requests().last().expect("the model was asked").json()
    }

    /// All the system messages of the last request.
    pub fn system_prompt(&self) -> String {
        let request = self.last_request();
        let messages = request["messages"].as_array().unwrap().iter();
        let system = messages.filter(|message| message["role"] == "system" || message["role"] == "developer");
        system.map(|message| message["content"].as_str().unwrap()).collect()
    }
}
