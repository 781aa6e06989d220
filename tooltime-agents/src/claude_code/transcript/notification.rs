//! Background work: the polls that look at a command, and the notifications that say when it or a subagent ended.

use std::collections::BTreeMap;

use compact_str::CompactString;
use rustc_hash::FxHashMap;
use tooltime_core::{Ending, Millis, Timestamp};

use crate::lines::content;
use crate::lines::json::Json;
use crate::tasks::draft::{CallRef, Mark, mark};
use crate::tasks::sink::Sink;

pub(super) const START: &str = "<task-notification>";
/// Room for a notification's ids, its output file and its status.
const HEAD_BYTES: usize = 1_024;
/// Room for its usage, which follows a subagent's answer.
const TAIL_BYTES: usize = 1_024;

#[derive(Default)]
pub(super) struct Background {
    /// The call that started each command, by the command's id and by its output file.
    calls: FxHashMap<Mark, CallRef>,
    /// When each began that has not been seen to end.
    running: FxHashMap<CallRef, Timestamp>,
    /// Each run of a subagent, by its id and its time. One that is resumed has several.
    pub agent_runs: BTreeMap<(CompactString, Millis), AgentRun>,
}

pub(super) struct AgentRun {
    pub ended: Timestamp,
    pub ending: Ending,
    /// Whether it is a workflow, whose subagents have ids of their own.
    pub is_workflow: bool,
}

impl Background {
    pub(super) fn started(
        &mut self,
        call_id: &str,
        call: CallRef,
        since: Timestamp,
        details: Json<'_>,
    ) {
        let names = ["backgroundTaskId", "backgroundOutputPath"].map(|key| details.get(key).text());
        self.calls
            .extend(names.iter().flatten().map(|name| (mark(&**name), call)));
        self.calls.insert(mark(call_id), call);
        self.running.insert(call, since);
    }

    /// The call whose command this one only looks at.
    pub(super) fn polled_by(&self, tool: &str, arguments: Json<'_>) -> Option<CallRef> {
        let name = match tool {
            _ if self.calls.is_empty() => return None,
            "bash_output" | "task_output" => arguments.get("bash_id").or(arguments.get("task_id")),
            "read" => arguments.get("file_path"),
            _ => return None,
        };
        self.calls.get(&mark(&*name.text()?)).copied()
    }

    /// Takes a message, if it is a notification. The first copy counts, since it is queued as the command ends.
    pub(super) fn notified(&mut self, at: Timestamp, message: Json<'_>, sink: &mut Sink<'_>) {
        let Some(message) = content::texts(message).next() else {
            return;
        };
        let text = message.head(HEAD_BYTES).unwrap_or_default();
        if !text.trim_start().starts_with(START) {
            return;
        }
        let ending = match field(&text, "status") {
            Some("completed") => Ending::Succeeded,
            Some("failed") => Ending::Failed,
            _ => Ending::Aborted,
        };
        let tail = message.tail(TAIL_BYTES).unwrap_or_default();
        let usage = tail.rsplit_once("<usage>").map_or("", |(_, usage)| usage);
        let time = field(usage, "duration_ms").and_then(|time| time.parse().ok());
        if let Some((agent, time)) = field(&text, "task-id").zip(time) {
            let is_workflow = field(usage, "agent_count").is_some();
            let run = self.agent_runs.entry((agent.into(), Millis::new(time)));
            run.or_insert(AgentRun {
                ended: at,
                ending,
                is_workflow,
            });
        }

        let mut ids = ["task-id", "tool-use-id"]
            .into_iter()
            .filter_map(|tag| field(&text, tag));
        let Some(&call) = ids.find_map(|id| self.calls.get(&mark(id))) else {
            return;
        };
        let Some(since) = self.running.remove(&call) else {
            return;
        };
        // One that was killed lived as long as it was left alone, which says nothing of the command.
        if ending != Ending::Aborted {
            sink.process_ended(call, at.since(since), ending);
        }
    }
}

fn field<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    rest.split('<').next()
}
