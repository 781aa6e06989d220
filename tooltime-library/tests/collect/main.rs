//! Collecting from a scratch home directory.

mod copies;
mod files;
mod projects;
mod skipping;
mod sweeping;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use testkit::sandbox::{MARKER, Sandbox, json_lines, write};
use tooltime_core::{Agent, Id, Millis, TaskRecord, TaskTrace, Timestamp};
use tooltime_library::Environment;
use tooltime_library::collect::{Collection, Depth, Places, Projects, Query, list};

const START: &str = "2026-03-01T10:00:00Z";

fn at(time: &str) -> Timestamp {
    time.parse().unwrap()
}

/// `variables` name folders in the home directory.
fn environment(sandbox: &Sandbox, directory: &Path, variables: &[(&str, &str)]) -> Environment {
    let all = [("HOME", ""), ("USERPROFILE", "")].iter().chain(variables);
    let values: BTreeMap<String, PathBuf> = all
        .map(|(name, folder)| (name.to_string(), sandbox.home.join(folder)))
        .collect();
    Environment::new(directory, move |name| values.get(name).map(Into::into))
}

fn collect_in(sandbox: &Sandbox, directory: &Path, narrow: impl FnOnce(&mut Query)) -> Found {
    let mut query = Query::default();
    narrow(&mut query);
    find(&environment(sandbox, directory, &[]), &query)
}

/// The tasks, and how the search for them went.
#[derive(Debug)]
struct Found {
    entries: Vec<TaskRecord>,
    collection: Collection,
}

impl std::ops::Deref for Found {
    type Target = Collection;
    fn deref(&self) -> &Collection {
        &self.collection
    }
}

fn find(environment: &Environment, query: &Query) -> Found {
    let (entries, collection) = list(environment, query, |_, _| {});
    Found {
        entries,
        collection,
    }
}

fn collect_all(sandbox: &Sandbox, narrow: impl FnOnce(&mut Query)) -> Found {
    collect_in(sandbox, &sandbox.project, |query| {
        query.projects = Projects::All;
        narrow(query);
    })
}

fn collect_paths(sandbox: &Sandbox, names: &[&str]) -> Found {
    collect_all(sandbox, |query| {
        query.places = Places::Given(names.iter().map(|name| sandbox.home.join(name)).collect())
    })
}

/// The session of each task, sorted.
fn sessions(found: &Found) -> Vec<&str> {
    let mut sessions: Vec<_> = found
        .entries
        .iter()
        .map(|entry| entry.trace.session_id.as_str())
        .collect();
    sessions.sort_unstable();
    sessions
}

fn problems(found: &Found) -> String {
    found
        .problems
        .iter()
        .map(|problem| format!("{problem}\n"))
        .collect()
}

/// A session of any host, whose tasks each run one command for 8 s.
#[derive(Clone)]
struct Session {
    id: String,
    directory: String,
    starts: Vec<Timestamp>,
    command: &'static str,
}

impl Session {
    fn new(id: &str, directory: impl AsRef<Path>) -> Self {
        let directory = directory.as_ref().to_str().unwrap().into();
        Self {
            id: id.into(),
            directory,
            starts: vec![at(START)],
            command: "cargo test",
        }
    }

    fn starting(self, starts: &[&str]) -> Self {
        Self {
            starts: starts.iter().copied().map(at).collect(),
            ..self
        }
    }

    /// The records of each task, from a call's id and the instants of prompt, call, result and answer.
    fn tasks(&self, task: impl Fn(String, [Timestamp; 4]) -> Vec<Value>) -> Vec<Value> {
        let records = |&start: &Timestamp| {
            task(
                format!("{}-{start}", self.id),
                [0, 1, 9, 10].map(|second| start + Millis::new(second * 1_000)),
            )
        };
        self.starts.iter().flat_map(records).collect()
    }

    fn pi(&self) -> String {
        let header = json!({ "type": "session", "id": self.id, "timestamp": self.starts[0], "cwd": self.directory });
        let line = |at, message| json!({ "type": "message", "timestamp": at, "message": message });
        let tasks = self.tasks(|id, [prompt, call, result, answer]| {
            let block = json!({ "type": "toolCall", "id": id, "name": "bash", "arguments": { "command": self.command } });
            vec![
                line(prompt, json!({ "role": "user", "content": MARKER })),
                line(call, json!({ "role": "assistant", "content": [block] })),
                line(result, json!({ "role": "toolResult", "toolCallId": id, "content": "ok" })),
                line(answer, json!({ "role": "assistant", "content": [], "stopReason": "stop" })),
            ]
        });
        json_lines(&[header]) + &json_lines(&tasks)
    }

    fn claude(&self) -> String {
        json_lines(&self.tasks(|id, [prompt, call, result, answer]| {
            let line = |kind, at, content| {
                let message = json!({ "role": kind, "id": format!("{id}{at}"), "content": content });
                json!({ "type": kind, "sessionId": self.id, "uuid": format!("{id}{at}"), "cwd": self.directory,
                        "gitBranch": "main", "timestamp": at, "message": message })
            };
            let block = json!({ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": self.command } });
            vec![
                line("user", prompt, json!(MARKER)),
                line("assistant", call, json!([block])),
                line("user", result, json!([{ "type": "tool_result", "tool_use_id": id, "content": "ok" }])),
                line("assistant", answer, json!([{ "type": "text", "text": "Done" }])),
            ]
        }))
    }

    fn codex(&self, remote: Option<&str>) -> String {
        let line = |kind, at, payload| json!({ "type": kind, "timestamp": at, "payload": payload });
        let git = remote.map(|url| json!({ "repository_url": url }));
        let header = line(
            "session_meta",
            self.starts[0],
            json!({ "id": self.id, "cwd": self.directory, "git": git }),
        );
        let arguments = json!({ "cmd": self.command }).to_string();
        let tasks = self.tasks(|id, [prompt, call, result, answer]| {
            let request = json!({ "type": "function_call", "name": "exec_command", "call_id": id, "arguments": arguments });
            vec![
                line("event_msg", prompt, json!({ "type": "task_started", "turn_id": id })),
                line("response_item", call, request),
                line("response_item", result, json!({ "type": "function_call_output", "call_id": id, "output": "ok" })),
                line("event_msg", answer, json!({ "type": "task_complete", "turn_id": id })),
            ]
        });
        json_lines(&[header]) + &json_lines(&tasks)
    }

    fn plant_pi(&self, sandbox: &Sandbox) -> PathBuf {
        self.plant(
            sandbox,
            &format!(".pi/agent/sessions/-{}--", slug(&self.directory)),
            self.pi(),
        )
    }

    fn plant_claude(&self, sandbox: &Sandbox) -> PathBuf {
        self.plant(
            sandbox,
            &format!(".claude/projects/{}", slug(&self.directory)),
            self.claude(),
        )
    }

    fn plant_codex(&self, sandbox: &Sandbox, remote: Option<&str>) -> PathBuf {
        self.plant(sandbox, ".codex/sessions/2026/03/01", self.codex(remote))
    }

    fn plant(&self, sandbox: &Sandbox, folder: &str, text: String) -> PathBuf {
        let path = sandbox.home.join(folder).join(format!("{}.jsonl", self.id));
        write(&path, text);
        path
    }

    /// Its first task, as Pi's extension would have recorded it live.
    fn live(&self) -> TaskTrace {
        let mut trace = first_trace(&self.pi());
        trace.task_id = Id::hash(&format!("live {}", self.id));
        trace.started_at = trace.started_at - Millis::new(30);
        trace.completed_at = trace.completed_at - Millis::new(30);
        trace
    }
}

fn first_trace(transcript: &str) -> TaskTrace {
    let sandbox = Sandbox::default();
    write(&sandbox.home.join("transcript"), transcript);
    collect_paths(&sandbox, &["transcript"])
        .entries
        .remove(0)
        .trace
}

/// The name that hosts give a directory's folder of transcripts.
fn slug(directory: impl AsRef<Path>) -> String {
    directory
        .as_ref()
        .to_str()
        .unwrap()
        .replace(|letter: char| !letter.is_ascii_alphanumeric(), "-")
}
