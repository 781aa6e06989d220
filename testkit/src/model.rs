//! A scripted model that speaks OpenAI's chat completions on loopback.

use std::collections::VecDeque;
use std::fmt::Display;
use std::io::{self, Write};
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
    /// An HTTP error. 413 says that the context is full.
    Failure(u16),
    /// Thinks, takes its time over the response inside, and says how many tokens it used.
    Paced(Pace, Box<Turn>),
    /// Made from the text of the request.
    Computed(fn(&str) -> Turn),
}

#[derive(Clone, Copy)]
pub struct Pace {
    pub thinking: Duration,
    pub writing: Duration,
    /// With the cached ones.
    pub input_tokens: u32,
    pub cached_tokens: u32,
    pub output_tokens: u32,
    pub reasoning_tokens: u32,
}

impl Turn {
    pub fn paced(self, pace: Pace) -> Self {
        Self::Paced(pace, self.into())
    }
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
        let server = Server::start(move |request, stream| {
            std::thread::sleep(delay);
            let turn = turns.lock().unwrap().pop_front();
            let turn = match turn {
                Some(Turn::Computed(compute)) => compute(&request.json().to_string()),
                other => other.unwrap_or(Turn::Answer),
            };
            answer(stream, &turn, &ids)
        });
        Self { server, script }
    }

    pub fn script(&self, turns: impl IntoIterator<Item = Turn>) {
        *self.script.lock().unwrap() = turns.into_iter().collect();
    }

    /// Pi's `models.json` for it.
    pub fn declaration(&self) -> Value {
        let provider = json!({ "api": "openai-completions", "baseUrl": self.server.url("/v1"), "apiKey": "none", "models": [{ "id": "scripted" }, { "id": "maker/thinker", "reasoning": true }] });
        json!({ "providers": { "scripted": provider } })
    }

    pub fn last_request(&self) -> Value {
        self.server
            .requests()
            .last()
            .expect("the model was asked")
            .json()
    }

    /// All the system messages of the last request.
    pub fn system_prompt(&self) -> String {
        let request = self.last_request();
        let messages = request["messages"].as_array().unwrap().iter();
        let system = messages
            .filter(|message| message["role"] == "system" || message["role"] == "developer");
        system
            .map(|message| message["content"].as_str().unwrap())
            .collect()
    }
}

fn answer(stream: &mut impl Write, turn: &Turn, ids: &AtomicU32) -> io::Result<()> {
    let (pace, turn) = match turn {
        Turn::Paced(pace, turn) => (Some(pace), &**turn),
        turn => (None, turn),
    };
    let call = |(index, (name, input)): (usize, &(&str, Value))| {
        let id = format!("call_{}", ids.fetch_add(1, Ordering::Relaxed));
        json!({ "index": index, "id": id, "type": "function", "function": { "name": name, "arguments": input.to_string() } })
    };
    let (delta, reason) = match turn {
        Turn::Calls(calls) => (
            json!({ "tool_calls": calls.iter().enumerate().map(call).collect::<Value>() }),
            "tool_calls",
        ),
        Turn::Failure(413) => {
            return respond(
                stream,
                413,
                "",
                r#"{"error":{"message":"Your input exceeds the context window"}}"#,
            );
        }
        Turn::Failure(status) => {
            return respond(stream, *status, "", r#"{"error":{"message":"scripted"}}"#);
        }
        Turn::Answer | Turn::Paced(..) | Turn::Computed(_) => {
            (json!({ "content": "Done." }), "stop")
        }
    };
    let chunk = |delta: Value, reason: Option<&str>| json!({ "id": "chunk", "choices": [{ "index": 0, "delta": delta, "finish_reason": reason }] });

    write!(
        stream,
        "HTTP/1.1 200 -\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n"
    )?;
    let mut send = |data: &dyn Display| stream.write_all(format!("data: {data}\n\n").as_bytes());
    let mut last = chunk(delta, Some(reason));
    if let Some(pace) = pace {
        send(&chunk(json!({ "reasoning_content": "Let me see." }), None))?;
        std::thread::sleep(pace.thinking);
        send(&chunk(json!({ "content": "Well. " }), None))?;
        std::thread::sleep(pace.writing);
        last["usage"] = json!({
            "prompt_tokens": pace.input_tokens,
            "prompt_tokens_details": { "cached_tokens": pace.cached_tokens },
            "completion_tokens": pace.output_tokens,
            "completion_tokens_details": { "reasoning_tokens": pace.reasoning_tokens },
        });
    }
    send(&last)?;
    send(&"[DONE]")
}
