//! A session of Claude Code whose events and transcript a test makes up.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use testkit::http::Server;
use testkit::sandbox::{MARKER, Sandbox, json_lines};
use tooltime_core::Timestamp;

use crate::{PROGRAM, configure};

/// A made-up session of Claude Code.
pub(crate) struct Session<'a> {
    sandbox: &'a Sandbox,
    id: String,
    pub directory: PathBuf,
    pub variables: Vec<(&'static str, String)>,
}

impl<'a> Session<'a> {
    pub(crate) fn new(sandbox: &'a Sandbox, id: &str) -> Self {
        Self {
            sandbox,
            id: id.into(),
            directory: sandbox.project.clone(),
            variables: Vec::new(),
        }
    }

    pub(crate) fn transcript(&self) -> PathBuf {
        self.sandbox
            .home
            .join(format!(".claude/projects/shop/{}.jsonl", self.id))
    }

    /// Runs the hook, and returns what it printed.
    pub(crate) fn hook(&self, name: &str, mut event: Value) -> String {
        event["hook_event_name"] = name.into();
        event["session_id"] = self.id.as_str().into();
        event["transcript_path"] = json!(self.transcript());
        event["cwd"] = json!(self.directory);
        let mut hook = self.sandbox.command(PROGRAM);
        feed(
            hook.args(["hook", "claude-code"])
                .envs(self.variables.clone()),
            event.to_string().as_bytes(),
        )
    }

    pub(crate) fn start(&self, source: &str) -> String {
        self.hook("SessionStart", json!({ "source": source }))
    }

    pub(crate) fn prompt(&self) -> String {
        self.hook("UserPromptSubmit", json!({ "prompt": MARKER }))
    }

    pub(crate) fn stop(&self) {
        let output = self.hook("Stop", json!({ "last_assistant_message": MARKER }));
        let is_for_user = output.starts_with(r#"{"systemMessage":"Tooltime: "#);
        assert!(
            output.is_empty() || is_for_user && !output.contains(MARKER),
            "{output}"
        );
    }

    /// A whole task with no calls, which begins and ends now.
    pub(crate) fn task(&self) -> String {
        let output = self.prompt();
        self.task_without_hooks();
        self.stop();
        output
    }

    pub(crate) fn task_without_hooks(&self) {
        self.record(0, "user", json!(MARKER));
        pause();
        self.answer(0);
        pause();
    }

    pub(crate) fn answer(&self, seconds_ago: i64) {
        self.record(
            seconds_ago,
            "assistant",
            json!([{ "type": "text", "text": MARKER }]),
        );
    }

    pub(crate) fn call(&self, command: &str, began_seconds_ago: i64, ended_seconds_ago: i64) {
        let id = format!("{}-{began_seconds_ago}", self.id);
        let call = json!([{ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": command } }]);
        self.record(began_seconds_ago, "assistant", call);
        let result = json!([{ "type": "tool_result", "tool_use_id": id, "content": MARKER }]);
        self.record(ended_seconds_ago, "user", result);
    }

    pub(crate) fn record(&self, seconds_ago: i64, role: &str, content: Value) {
        let path = self.transcript();
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = OpenOptions::new()
            .append(true)
            .create(true)
            .open(path)
            .unwrap();
        let id = format!("{}-{}", self.id, file.metadata().unwrap().len());
        let at = Timestamp::from(SystemTime::now()).unix_millis() - seconds_ago * 1_000;
        let stop_reason = if content[0]["type"] == "tool_use" {
            "tool_use"
        } else {
            "end_turn"
        };
        let record = json!({
            "type": role,
            "uuid": id,
            "sessionId": self.id,
            "cwd": self.directory,
            "permissionMode": "bypassPermissions",
            "timestamp": Timestamp::from_unix_millis(at),
            "message": { "id": id, "role": role, "content": content, "stop_reason": stop_reason },
        });
        file.write_all(json_lines(&[record]).as_bytes()).unwrap();
    }

    /// A task of a few minutes ago, which ran one slow command twice.
    pub(crate) fn wasteful_task(&self) {
        self.record(300, "user", json!(MARKER));
        self.call("cargo clippy", 290, 250);
        self.call("cargo clippy", 240, 200);
        self.answer(190);
    }
}

/// Whatever it is given, a hook reads all its input, exits 0 and has no error to show.
#[track_caller]
pub(crate) fn feed(hook: &mut Command, input: &[u8]) -> String {
    let mut child = hook
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (
            output.status.code(),
            String::from_utf8_lossy(&output.stderr).as_ref()
        ),
        (Some(0), "")
    );
    String::from_utf8(output.stdout).unwrap()
}

pub(crate) fn with_config(config: Value) -> Sandbox {
    let sandbox = Sandbox::default();
    configure(&sandbox, config);
    sandbox
}

pub(crate) fn exporting_to(receiver: &Server) -> Value {
    json!({ "remote": { "enabled": true, "endpoint": receiver.url("/traces") } })
}

/// Lets the next record, or the next file's date, come later than the last.
pub(crate) fn pause() {
    std::thread::sleep(Duration::from_millis(15));
}
