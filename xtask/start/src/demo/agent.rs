//! A simulated Claude Code, which writes transcripts and asks for whatever its settings do not allow.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

const TASKS_IN_A_SESSION: usize = 4;
/// Times in seconds.
const ANSWERING: Range<f64> = 4.0..70.0;
const TESTING: Range<f64> = 9.0..14.0;
const INSTANT: Range<f64> = 0.02..0.1;
const BETWEEN_TASKS: Range<f64> = 60.0..600.0;

pub(super) struct Agent {
    transcripts: PathBuf,
    project: PathBuf,
    random: fastrand::Rng,
    allowed: Vec<String>,
    session: String,
    now: Timestamp,
    lines: Vec<String>,
}

impl Agent {
    pub(super) fn new(home: &Path, project: &Path) -> Self {
        Self {
            transcripts: home.join(".claude/projects/shop"),
            project: project.into(),
            random: fastrand::Rng::with_seed(1),
            allowed: Vec::new(),
            session: String::new(),
            now: Timestamp::UNIX_EPOCH,
            lines: Vec::new(),
        }
    }

    /// Writes the transcript of one session.
    pub(super) fn work(&mut self, start: Timestamp) -> Result<()> {
        self.allowed = self.read_allowed()?;
        self.session = format!("{:016x}", self.random.u64(..));
        self.now = start;
        self.lines.clear();
        for _ in 0..TASKS_IN_A_SESSION {
            self.task();
            self.wait(BETWEEN_TASKS);
        }
        fs::create_dir_all(&self.transcripts)?;
        Ok(fs::write(
            self.transcripts.join(format!("{}.jsonl", self.session)),
            self.lines.join("\n"),
        )?)
    }

    fn read_allowed(&self) -> Result<Vec<String>> {
        let file = self.project.join(".claude/settings.local.json");
        if !file.exists() {
            return Ok(Vec::new());
        }
        let settings: Value = serde_json::from_slice(&fs::read(file)?)?;
        Ok(serde_json::from_value(
            settings["permissions"]["allow"].clone(),
        )?)
    }

    fn task(&mut self) {
        self.write(
            "user",
            json!({ "message": { "content": "Fix the cart" }, "permissionMode": "default" }),
        );
        let file = self.project.join("src/cart.rs");
        self.call("Read", json!({ "file_path": file }), None, INSTANT);
        for attempt in 0..self.random.u32(1..3) {
            self.call(
                "Edit",
                json!({ "file_path": file, "new_string": attempt }),
                Some("Edit(/**)"),
                INSTANT,
            );
            self.call(
                "Bash",
                json!({ "command": "cargo test" }),
                Some("Bash(cargo test)"),
                TESTING,
            );
        }
        self.respond(json!({ "type": "text", "text": "Done" }), "end_turn");
        let hook_ms = self.wait(5.0..7.0) * 1000.0;
        self.write(
            "system",
            json!({ "subtype": "stop_hook_summary", "hookInfos": [{ "durationMs": hook_ms }] }),
        );
    }

    /// `rule` is the one that lets it run without a question, if it needs any.
    fn call(&mut self, tool: &str, input: Value, rule: Option<&str>, running: Range<f64>) {
        let id = format!("call-{}", self.lines.len());
        self.respond(
            json!({ "type": "tool_use", "id": id, "name": tool, "input": input }),
            "tool_use",
        );
        let asks = rule.is_some_and(|rule| !self.allowed.iter().any(|allowed| allowed == rule));
        if asks {
            self.wait(ANSWERING);
        }
        self.write("call-started", json!({ "toolUseId": id }));
        self.wait(running);
        let result = json!({ "type": "tool_result", "tool_use_id": id, "content": "ok" });
        let decision = json!({ "decision": "accept", "source": if asks { "user_temporary" } else { "config" } });
        self.write(
            "user",
            json!({ "message": { "content": [result] }, "permissionDecision": decision }),
        );
    }

    fn respond(&mut self, block: Value, stop_reason: &str) {
        let output_tokens = self.random.u32(80..1_500);
        let writing = f64::from(output_tokens) / 75.0;
        self.wait(writing + 1.0..writing + 1.6);
        let usage = json!({
            "input_tokens": self.random.u32(200..3_000),
            "cache_read_input_tokens": self.random.u32(20_000..90_000),
            "output_tokens": output_tokens,
        });
        let id = format!("response-{}", self.lines.len());
        let message = json!({ "id": id, "model": "demo-model", "content": [block], "stop_reason": stop_reason, "usage": usage });
        self.write("assistant", json!({ "message": message, "effort": "high" }));
    }

    /// Lets some time in this range pass, and gives it.
    fn wait(&mut self, seconds: Range<f64>) -> f64 {
        let time = seconds.start + self.random.f64() * (seconds.end - seconds.start);
        self.now += SignedDuration::from_secs_f64(time);
        time
    }

    fn write(&mut self, kind: &str, mut line: Value) {
        line["type"] = json!(kind);
        line["uuid"] = json!(format!("{}-{}", self.session, self.lines.len()));
        line["sessionId"] = json!(self.session);
        line["cwd"] = json!(self.project);
        line["timestamp"] = json!(format!("{:.3}", self.now));
        self.lines.push(line.to_string());
    }
}
