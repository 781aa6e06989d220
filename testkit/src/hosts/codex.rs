//! Codex: its config, its command line, its terminal UI, and the Responses API that it calls.

use std::fs;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use super::model::{Call, Stream, USAGE, fresh_id, text_of};
use super::tmux::Tmux;
use super::{Conversation, MADE_UP_KEY, Rig, happens};
use crate::node;
use crate::sandbox::write;

/// The one bundled model that is offered a shell tool. The others run commands from scripts.
const MODEL_WITH_A_SHELL: &str = "gpt-5.5";

pub(super) fn configure(rig: &Rig) {
    let (url, project) = (rig.model.url("/v1"), rig.sandbox.project.display());
    let config = format!(
        r#"model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
sandbox_workspace_write.exclude_slash_tmp = true

[model_providers.scripted]
name = "Scripted"
base_url = "{url}"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[projects."{project}"]
trust_level = "trusted"
"#
    );
    write(&rig.folder().join("config.toml"), config);
}

pub(super) fn program(rig: &Rig) -> Command {
    let mut command = rig.command(node::program());
    command
        .arg(node::package("@openai/codex").join("bin/codex.js"))
        .env("SCRIPTED_KEY", MADE_UP_KEY);
    command
}

pub(super) fn headless(rig: &Rig, prompt: &str, resume: Option<&str>) -> Command {
    let mut command = program(rig);
    command.args([
        "exec",
        "--json",
        "--skip-git-repo-check",
        "--sandbox=danger-full-access",
    ]);
    command.args(&rig.arguments);
    if let Some(session) = resume {
        command.args(["resume", session]);
    }
    command.arg(prompt);
    command
}

/// A call of `exec` whose script runs one tool on all these inputs at once, and prints the results.
pub fn script(tool: &str, inputs: &[Value]) -> Call {
    let calls: Vec<String> = inputs
        .iter()
        .map(|input| format!("tools.{tool}({input})"))
        .collect();
    let source = format!(
        "const results = await Promise.all([{}]);\nresults.forEach((r) => text(r));",
        calls.join(", ")
    );
    Call::Tool("exec", source.into())
}

/// The terminal UI, in a tmux server of its own. It asks before a command leaves its sandbox.
pub struct Terminal<'a> {
    rig: &'a Rig,
    tmux: Tmux,
    tasks_ended: usize,
}

impl<'a> Terminal<'a> {
    /// Starts it, and waits for nothing.
    pub fn open(rig: &'a Rig) -> Self {
        let tasks_ended = recorded_ends(rig);
        let mut codex = program(rig);
        codex.args([
            "--no-daemon",
            "--sandbox=workspace-write",
            "--ask-for-approval=on-request",
        ]);
        codex.args(&rig.arguments);
        Self {
            rig,
            tmux: Tmux::start(&rig.sandbox, &codex),
            tasks_ended,
        }
    }

    /// Waits until it takes a prompt.
    pub fn ready(self) -> Self {
        self.wait_for("? for shortcuts");
        self
    }

    /// Answers the question about new hooks with "Trust all and continue".
    pub fn trust_hooks(&self) {
        self.wait_for("Trust all and continue");
        // Codex drops keys that come just after it has drawn a question.
        let is_marked = happens(|| {
            self.press(&["Down"]);
            std::thread::sleep(Duration::from_secs(1));
            self.screen().contains("› 2. Trust all")
        });
        assert!(
            is_marked,
            "that choice cannot be marked in:\n{}",
            self.screen()
        );
        self.press(&["Enter"]);
    }

    pub fn screen(&self) -> String {
        self.tmux.screen()
    }

    /// Whether Codex has rung the terminal's bell.
    pub fn has_rung(&self) -> bool {
        self.tmux.has_rung()
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) {
        self.tmux.wait_for(text);
    }

    /// Takes the arguments of tmux's `send-keys`.
    pub fn press(&self, keys: &[&str]) {
        self.tmux.press(keys);
    }
}

/// The screen has no sure sign that a task is over, and the transcript does.
fn recorded_ends(rig: &Rig) -> usize {
    let text: String = rig
        .transcripts()
        .iter()
        .flat_map(fs::read_to_string)
        .collect();
    text.matches(r#""type":"task_complete""#).count()
        + text.matches(r#""type":"turn_aborted""#).count()
}

impl Conversation for Terminal<'_> {
    fn say(&mut self, line: &str) {
        self.tmux.enter(line, Duration::from_millis(400));
    }

    fn wait_for_question(&mut self) {
        self.wait_for("Yes, proceed");
    }

    fn approve(&mut self) {
        self.press(&["y"]);
    }

    fn refuse(&mut self) {
        self.press(&["Escape"]);
    }

    fn interrupt(&mut self) {
        self.press(&["Escape"]);
    }

    fn wait_for_end(&mut self) {
        self.tasks_ended += 1;
        assert!(
            happens(|| recorded_ends(self.rig) >= self.tasks_ended),
            "no task ended:\n{}",
            self.screen()
        );
    }

    fn shown(&self) -> String {
        self.screen()
    }

    fn quit(mut self: Box<Self>) {
        self.say("/quit");
        self.tmux.wait_for_exit();
    }
}

/// What the user or a parent agent said. A request for JSON, such as one for a title, belongs to no script.
pub(super) fn prompts(request: &Value) -> Vec<String> {
    if !request["text"]["format"].is_null() {
        return Vec::new();
    }
    let items = request["input"].as_array().into_iter().flatten();
    let said = items.filter(|item| item["role"] == "user" || !item["author"].is_null());
    said.map(|item| text_of(&item["content"])).collect()
}

pub(super) fn stream(request: &Value, calls: &[Call], fresh: u32, thinks: bool) -> Stream {
    let id = fresh_id("resp");
    let done = |item: Value| json!({ "type": "response.output_item.done", "item": item });
    let opening = vec![json!({ "type": "response.created", "response": { "id": id } })];

    let mut thinking = Vec::new();
    if thinks {
        let summary = json!([{ "type": "summary_text", "text": "Let me see." }]);
        thinking.push(done(
            json!({ "type": "reasoning", "id": fresh_id("rs"), "summary": summary }),
        ));
    }

    let (mut items, mut commands) = (Vec::new(), Vec::new());
    for call in calls {
        match call {
            Call::Shell(command) if request["model"] != MODEL_WITH_A_SHELL => {
                commands.push(json!({ "cmd": command }))
            }
            call => items.push(item_of(call)),
        }
    }
    if !commands.is_empty() {
        items.push(item_of(&script("exec_command", &commands)));
    }
    if items.is_empty() {
        let content = json!([{ "type": "output_text", "text": "Done." }]);
        items.push(
            json!({ "type": "message", "id": fresh_id("msg"), "role": "assistant", "content": content }),
        );
    }

    let usage = json!({
        "input_tokens": fresh + USAGE.cached,
        "input_tokens_details": { "cached_tokens": USAGE.cached },
        "output_tokens": USAGE.output,
        "output_tokens_details": { "reasoning_tokens": USAGE.reasoning },
        "total_tokens": fresh + USAGE.cached + USAGE.output,
    });
    let mut answer: Vec<Value> = items.into_iter().map(done).collect();
    answer.push(json!({ "type": "response.completed", "response": { "id": id, "usage": usage } }));
    Stream {
        opening,
        thinking,
        answer,
    }
}

fn item_of(call: &Call) -> Value {
    let (full_name, input) = match call {
        Call::Shell(command) => ("exec_command", json!({ "cmd": command })),
        Call::Tool(name, input) => (*name, input.clone()),
    };
    let mut item = match input {
        Value::String(text) => json!({ "type": "custom_tool_call", "input": text }),
        arguments => json!({ "type": "function_call", "arguments": arguments.to_string() }),
    };
    item["call_id"] = fresh_id("call").into();
    item["name"] = full_name.into();
    if let Some((namespace, name)) = full_name.split_once('.') {
        item["namespace"] = namespace.into();
        item["name"] = name.into();
    }
    item
}
