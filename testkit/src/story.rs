//! Histories written as data in `fixtures/advice`, and played as Claude Code's transcripts.
//!
//! A turn's time follows from its tokens, as a real model's does, so that the fits have something to find.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};
use tooltime_core::{Millis, Timestamp};

use crate::sandbox::Sandbox;
use crate::scenario::PROJECT;

const START_MS: u64 = 1_000;
/// The output of successive turns, in tokens.
const OUTPUTS: [u64; 7] = [60, 180, 90, 300, 120, 45, 210];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Story {
    pub name: String,
    /// The title of the first change, or none for a near miss.
    pub expect: Option<String>,
    /// What 1,000 tokens of input add to a turn, in the cache and not.
    #[serde(default)]
    cached_ms: u64,
    #[serde(default)]
    fresh_ms: u64,
    sessions: Vec<Session>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Session {
    #[serde(default = "once")]
    times: u64,
    /// `claude-big` takes 18 ms a token, `claude-small` 8 ms and `local` 100 ms.
    model: Option<String>,
    effort: Option<String>,
    mode: Option<String>,
    #[serde(default)]
    in_new_worktree: bool,
    /// The tokens that it starts with, and that a compaction leaves.
    context: Option<u64>,
    /// By how many tokens each turn grows the context.
    growth: Option<u64>,
    tasks: Vec<Task>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Task {
    #[serde(default = "once")]
    times: u64,
    idle_ms: Option<u64>,
    /// In place of the session's.
    model: Option<String>,
    #[serde(default)]
    is_scheduled: bool,
    /// Each Stop hook's command and time.
    #[serde(default)]
    hooks: Vec<(String, u64)>,
    /// How often the turns come before the answer.
    #[serde(default = "once")]
    rounds: u64,
    #[serde(default)]
    turns: Vec<Turn>,
    #[serde(default)]
    answer: Turn,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
struct Turn {
    think_ms: u64,
    late_ms: u64,
    retry_ms: u64,
    compact_ms: u64,
    is_cold: bool,
    is_cut_off: bool,
    calls: Vec<Call>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Call {
    /// A shell command, unless `tool` names another tool.
    run: Option<String>,
    tool: Option<String>,
    #[serde(default)]
    input: Value,
    ms: u64,
    #[serde(default)]
    ask_ms: u64,
    #[serde(default)]
    review_ms: u64,
    error: Option<String>,
    /// What Claude Code says beside the result.
    #[serde(default)]
    details: Value,
}

fn once() -> u64 {
    1
}

impl Story {
    /// Writes a transcript for each session into the folder. Sessions are a day apart.
    pub fn write(&self, folder: &Path) -> Vec<PathBuf> {
        let sessions = self.sessions.iter();
        let sessions = sessions.flat_map(|session| (0..session.times).map(move |_| session));
        let write = |(day, session): (u32, &Session)| {
            let mut player = Player {
                story: self,
                session,
                day,
                now: crate::approvals::march(1) + Millis::from_days(day),
                context: session.first_context(),
                turn_count: 0,
                lines: Vec::new(),
            };
            for task in &session.tasks {
                (0..task.times).for_each(|_| player.task(task));
            }
            let path = folder.join(format!("session-{day}.jsonl"));
            fs::write(&path, player.lines.join("\n") + "\n").unwrap();
            path
        };
        (0..).zip(sessions).map(write).collect()
    }

    /// The stories of one topic.
    pub fn of_topic(topic: &str) -> Vec<Self> {
        crate::fixture_lines(&format!("advice/{topic}.jsonl"))
    }

    /// Makes it Claude Code's history of the sandbox's project, with each of its first sessions in one of `others`.
    pub fn play(&self, sandbox: &Sandbox, others: &[&Path]) {
        let folder = sandbox.home.join(".claude/projects/all");
        fs::create_dir_all(&folder).unwrap();
        for (index, file) in self.write(&folder).iter().enumerate() {
            let project = others.get(index).copied().unwrap_or(&sandbox.project);
            fs::create_dir_all(project).unwrap();
            let text = fs::read_to_string(file).unwrap();
            fs::write(file, text.replace(PROJECT, project.to_str().unwrap())).unwrap();
        }
    }
}

impl Session {
    fn first_context(&self) -> u64 {
        self.context.unwrap_or(20_000)
    }
}

struct Player<'a> {
    story: &'a Story,
    session: &'a Session,
    day: u32,
    now: Timestamp,
    context: u64,
    turn_count: usize,
    lines: Vec<String>,
}

impl Player<'_> {
    /// Lets time pass, and then writes a line.
    fn line(&mut self, after_ms: u64, mut line: Value) {
        self.now = self.now + Millis::new(after_ms);
        line["timestamp"] = json!(self.now);
        line["uuid"] = json!(format!("{}-{}", self.day, self.lines.len()));
        line["sessionId"] = json!(format!("session-{}", self.day));
        line["version"] = json!("2.1.358");
        line["cwd"] = match self.session.in_new_worktree {
            true => json!(format!("{PROJECT}/.claude/worktrees/w{}", self.day)),
            false => json!(PROJECT),
        };
        self.lines.push(line.to_string());
    }

    fn task(&mut self, task: &Task) {
        self.now = self.now + Millis::new(task.idle_ms.unwrap_or(60_000));
        if task.is_scheduled {
            self.line(
                0,
                json!({ "type": "system", "subtype": "scheduled_task_fire" }),
            );
        }
        let mode = self.session.mode.as_deref().unwrap_or("bypassPermissions");
        let prompt = json!({ "role": "user", "content": "Go on" });
        self.line(
            0,
            json!({ "type": "user", "permissionMode": mode, "message": prompt }),
        );
        for _ in 0..task.rounds {
            task.turns.iter().for_each(|turn| self.turn(turn, task));
        }
        self.turn(&task.answer, task);
        if let Some(longest) = task.hooks.iter().map(|&(_, ms)| ms).max() {
            let info =
                |(command, ms): &(String, u64)| json!({ "command": command, "durationMs": ms });
            let infos: Vec<Value> = task.hooks.iter().map(info).collect();
            self.line(
                longest,
                json!({ "type": "system", "subtype": "stop_hook_summary", "hookInfos": infos }),
            );
        }
    }

    fn turn(&mut self, turn: &Turn, task: &Task) {
        if turn.compact_ms > 0 {
            let stated = json!({ "durationMs": turn.compact_ms });
            let boundary = json!({ "type": "system", "subtype": "compact_boundary", "compactMetadata": stated });
            self.line(turn.compact_ms, boundary);
            self.context = self.session.first_context();
        }
        if turn.retry_ms > 0 {
            self.line(
                turn.retry_ms,
                json!({ "type": "system", "subtype": "api_error" }),
            );
        }
        self.turn_count += 1;
        let model = task.model.as_ref().or(self.session.model.as_ref());
        let model = model.map_or("claude-big", String::as_str);
        let token_ms = match model {
            "claude-small" => 8,
            "local" => 100,
            _ => 18,
        };
        let written = OUTPUTS[self.turn_count % OUTPUTS.len()];
        let growth = self.session.growth.unwrap_or(500);
        let cached = if turn.is_cold { 0 } else { self.context };
        self.context += growth;
        let fresh = self.context - cached;
        let wait = START_MS
            + turn.late_ms
            + (cached * self.story.cached_ms + fresh * self.story.fresh_ms) / 1_000;

        let stop_reason = match turn {
            Turn {
                is_cut_off: true, ..
            } => "max_tokens",
            _ if turn.calls.is_empty() => "end_turn",
            _ => "tool_use",
        };
        let id = format!("{}-{}", self.day, self.turn_count);
        let (effort, output) = (&self.session.effort, written + turn.think_ms / token_ms);
        let response = |content: Value| {
            let usage = json!({ "input_tokens": fresh, "cache_read_input_tokens": cached, "output_tokens": output });
            let message = json!({ "id": id, "model": model, "content": content, "stop_reason": stop_reason, "usage": usage });
            json!({ "type": "assistant", "effort": effort, "message": message })
        };
        self.now = self.now + Millis::new(wait);
        if turn.think_ms > 0 {
            self.line(turn.think_ms, response(json!([{ "type": "thinking" }])));
        }
        let ids: Vec<String> = (0..turn.calls.len())
            .map(|it| format!("call-{id}-{it}"))
            .collect();
        let mut blocks = vec![json!({ "type": "text", "text": "So" })];
        blocks.extend(turn.calls.iter().zip(&ids).map(|(call, id)| call.block(id)));
        self.line(written * token_ms, response(blocks.into()));
        turn.calls
            .iter()
            .zip(&ids)
            .for_each(|(call, id)| self.result(call, id));
    }

    fn result(&mut self, call: &Call, id: &str) {
        let started = json!({ "type": "call-started", "toolUseId": id });
        self.line(call.ask_ms + call.review_ms, started);
        let (source, reason) = match call {
            Call { ask_ms: 1.., .. } => ("user_temporary", ""),
            Call { review_ms: 1.., .. } => ("config", "classifier"),
            _ => ("config", "rule"),
        };
        let content = call.error.as_deref().unwrap_or("ok");
        let block = json!({ "type": "tool_result", "tool_use_id": id, "content": content, "is_error": call.error.is_some() });
        let result = json!({
            "type": "user",
            "message": { "role": "user", "content": [block] },
            "toolUseResult": call.details,
            "permissionDecision": { "decision": "accept", "source": source, "reasonType": reason },
        });
        self.line(call.ms, result);
    }
}

impl Call {
    fn block(&self, id: &str) -> Value {
        let mut input = json!({ "file_path": format!("{PROJECT}/{id}.rs") });
        if self.input.is_object() {
            input = self.input.clone();
        }
        if let Some(command) = &self.run {
            input["command"] = json!(command);
        }
        json!({ "type": "tool_use", "id": id, "name": self.tool.as_deref().unwrap_or("Bash"), "input": input })
    }
}
