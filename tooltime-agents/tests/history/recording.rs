//! Writes small transcripts in the forms of Claude Code and Codex. Times are seconds from the prompt.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tooltime_core::{Call, Millis, TaskTrace, Timestamp};

use testkit::sandbox::write;
use tooltime_agents::read_files;

use crate::{options, read_contents};

const START_MS: i64 = 1_790_000_000_000;

pub(crate) fn unix_ms(seconds: f64) -> i64 {
    START_MS + (seconds * 1000.0).round() as i64
}

pub(crate) fn seconds(time: Millis) -> f64 {
    time.get() as f64 / 1000.0
}

/// A call's approval, unclear time and run time.
pub(crate) fn shares(call: &Call) -> [f64; 3] {
    let approval = call
        .approval
        .map(|approval| approval.span.duration())
        .unwrap_or_default();
    [approval, call.unclear_ms, call.run_time()].map(seconds)
}

#[derive(Clone, Default)]
pub(crate) struct Recording {
    lines: Vec<Value>,
}

impl Recording {
    pub(crate) fn line(mut self, at: f64, mut line: Value) -> Self {
        line["timestamp"] = json!(Timestamp::from_unix_millis(unix_ms(at)));
        self.lines.push(line);
        self
    }

    /// Adds keys to the last line.
    pub(crate) fn with(mut self, keys: Value) -> Self {
        self.lines
            .last_mut()
            .unwrap()
            .as_object_mut()
            .unwrap()
            .extend(keys.as_object().unwrap().clone());
        self
    }

    pub(crate) fn text(&self) -> String {
        self.lines.iter().map(|line| format!("{line}\n")).collect()
    }

    pub(crate) fn traces(&self) -> Vec<TaskTrace> {
        read_contents(&[self.text()])
            .tasks
            .into_iter()
            .map(|task| task.trace)
            .collect()
    }

    pub(crate) fn trace(&self) -> TaskTrace {
        self.traces().remove(0)
    }
}

/// Claude Code, from its prompt, in this permission mode.
pub(crate) fn claude(mode: &str) -> Recording {
    Recording::default()
        .prompt(0.0, "Fix the cart")
        .with(json!({ "permissionMode": mode }))
}

impl Recording {
    pub(crate) fn entry(self, at: f64, kind: &str, keys: Value) -> Self {
        let uuid = format!("u{}", self.lines.len());
        self.line(
            at,
            json!({ "type": kind, "uuid": uuid, "sessionId": "s", "cwd": "/home/dev/shop" }),
        )
        .with(keys)
    }

    pub(crate) fn prompt(self, at: f64, text: &str) -> Self {
        self.entry(at, "user", json!({ "message": { "content": text } }))
    }

    /// Calls that are stamped together belong to one response.
    pub(crate) fn call(self, at: f64, id: &str, name: &str, input: Value) -> Self {
        let block = json!({ "type": "tool_use", "id": id, "name": name, "input": input });
        self.entry(
            at,
            "assistant",
            json!({ "message": { "id": format!("m{at}"), "content": [block] } }),
        )
    }

    pub(crate) fn bash(self, at: f64, id: &str, command: &str) -> Self {
        self.call(at, id, "Bash", json!({ "command": command }))
    }

    pub(crate) fn result(self, at: f64, id: &str) -> Self {
        let block = json!({ "type": "tool_result", "tool_use_id": id, "content": "ok" });
        self.entry(at, "user", json!({ "message": { "content": [block] } }))
    }

    pub(crate) fn failure(self, at: f64, id: &str, text: &str) -> Self {
        let block =
            json!({ "type": "tool_result", "tool_use_id": id, "content": text, "is_error": true });
        self.entry(at, "user", json!({ "message": { "content": [block] } }))
    }

    pub(crate) fn answer(self, at: f64) -> Self {
        let content = json!([{ "type": "text", "text": "Done" }]);
        self.entry(
            at,
            "assistant",
            json!({ "message": { "id": format!("m{at}"), "content": content } }),
        )
    }

    /// So many short tasks, ten seconds apart, which move a bookmark on.
    pub(crate) fn tasks(self, from: f64, count: u32) -> Self {
        let starts = (0..count).map(|task| from + 10.0 * f64::from(task));
        starts.fold(self, |recording, at| {
            recording.prompt(at, "Go on").answer(at + 1.0)
        })
    }

    pub(crate) fn system(self, at: f64, subtype: &str, keys: Value) -> Self {
        self.entry(at, "system", json!({ "subtype": subtype }))
            .with(keys)
    }

    pub(crate) fn hook(
        self,
        at: f64,
        event: &str,
        call: &str,
        duration: f64,
        stdout: &str,
    ) -> Self {
        let hook = json!({
            "type": "hook_success", "hookEvent": event, "toolUseID": call, "durationMs": duration * 1000.0, "stdout": stdout,
        });
        self.entry(at, "attachment", json!({ "attachment": hook }))
    }
}

/// Codex, from the header of a thread to its first prompt.
pub(crate) fn codex(at: f64, header: Value, policy: &str) -> Recording {
    let mut meta = json!({ "id": "main", "cwd": "/home/dev/shop" });
    meta.as_object_mut()
        .unwrap()
        .extend(header.as_object().unwrap().clone());
    let context = json!({ "cwd": "/home/dev/shop", "approval_policy": policy, "model": "gpt-test", "effort": "high" });
    Recording::default()
        .line(at, json!({ "type": "session_meta", "payload": meta }))
        .event(at, json!({ "type": "task_started", "turn_id": format!("t{at}") }))
        .line(at, json!({ "type": "turn_context", "payload": context }))
        .record(
            at,
            at,
            json!({ "type": "UserMessage", "content": [{ "text": "Search the web for the rate" }] }),
        )
}

impl Recording {
    pub(crate) fn event(self, at: f64, payload: Value) -> Self {
        self.line(at, json!({ "type": "event_msg", "payload": payload }))
    }

    pub(crate) fn item(self, at: f64, payload: Value) -> Self {
        self.line(at, json!({ "type": "response_item", "payload": payload }))
    }

    pub(crate) fn record(self, from: f64, to: f64, item: Value) -> Self {
        let (started, completed) = (unix_ms(from), unix_ms(to));
        self.event(to, json!({ "type": "item_completed", "item": item, "started_at_ms": started, "completed_at_ms": completed }))
    }

    pub(crate) fn command(
        self,
        from: f64,
        to: f64,
        command: &str,
        ran: u64,
        exit_code: u8,
    ) -> Self {
        let item = json!({
            "type": "CommandExecution", "id": format!("exec-{to}"), "command": ["/bin/bash", "-lc", command],
            "exit_code": exit_code, "duration": { "secs": ran, "nanos": 0 },
        });
        self.record(from, to, item)
    }

    pub(crate) fn function(self, at: f64, id: &str, name: &str, arguments: Value) -> Self {
        self.item(at, json!({ "type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string() }))
    }

    pub(crate) fn script(self, at: f64, id: &str, source: &str) -> Self {
        self.item(
            at,
            json!({ "type": "custom_tool_call", "call_id": id, "name": "exec", "input": source }),
        )
    }

    pub(crate) fn output(self, at: f64, id: &str, output: &str) -> Self {
        self.item(
            at,
            json!({ "type": "function_call_output", "call_id": id, "output": output }),
        )
    }

    pub(crate) fn complete(self, at: f64) -> Self {
        self.item(at, json!({ "type": "message", "role": "assistant" }))
            .event(at, json!({ "type": "task_complete" }))
    }
}

/// The causes that took any time, in seconds. Review is taken out of the host's time.
pub(crate) fn causes(trace: &TaskTrace) -> Value {
    let causes = trace.causes.unwrap();
    let mut times: BTreeMap<String, Millis> = serde_json::from_value(json!(causes)).unwrap();
    times.insert("hostMs".into(), causes.host_ms - causes.review_ms);
    times.insert("reviewMs".into(), causes.review_ms);
    times.retain(|_, time| *time > Millis::ZERO);
    let times = times.iter();
    times
        .map(|(key, &time)| (key.trim_end_matches("Ms"), seconds(time)))
        .collect()
}

pub(crate) fn finding_codes(trace: &TaskTrace) -> Vec<&'static str> {
    trace
        .findings
        .iter()
        .map(|finding| finding.code.as_str())
        .collect()
}

/// Codex as it was before it wrote a record of each command, with these keys in its context.
pub(crate) fn older_codex(context: Value) -> Recording {
    let meta = json!({ "id": "main", "cwd": "/home/dev/shop" });
    Recording::default()
        .line(0.0, json!({ "type": "session_meta", "payload": meta }))
        .event(0.0, json!({ "type": "task_started", "turn_id": "t" }))
        .context(context)
        .event(
            0.0,
            json!({ "type": "user_message", "message": "Fix the cart" }),
        )
}

impl Recording {
    pub(crate) fn context(self, context: Value) -> Self {
        self.line(0.0, json!({ "type": "turn_context", "payload": context }))
    }

    /// Reads it with a subagent's file in the folder beside it.
    pub(crate) fn traces_with_subagent(&self, agent: &str, subagent: &Self) -> Vec<TaskTrace> {
        let folder = tempfile::tempdir().unwrap();
        let lines = subagent.lines.iter().cloned().map(|mut line| {
            line["isSidechain"] = json!(true);
            line
        });
        let file = folder
            .path()
            .join(format!("s/subagents/agent-{agent}.jsonl"));
        write(
            &file,
            Self {
                lines: lines.collect(),
            }
            .text(),
        );
        let session = folder.path().join("s.jsonl");
        write(&session, self.text());
        let tasks = read_files(&[session], &options()).tasks.into_iter();
        tasks.map(|task| task.trace).collect()
    }

    /// Adds keys to the message of the last line.
    pub(crate) fn in_message(mut self, keys: Value) -> Self {
        let message = self.lines.last_mut().unwrap()["message"].as_object_mut();
        message.unwrap().extend(keys.as_object().unwrap().clone());
        self
    }
}
