//! Background work: the polls that look at a command, and the notifications that say when it or a subagent ended.

use std::borrow::Cow;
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
/// A subagent that claims more has a faulty clock.
const LONGEST_RUN: Millis = Millis::from_days(7);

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

    /// Takes a message as it is sent, which for a notification is when its work ends.
    pub(super) fn queued(&mut self, at: Timestamp, message: Json<'_>, sink: &mut Sink<'_>) {
        if let Some(notification) = Notification::read(message) {
            sink.habits.queues_notifications = true;
            self.agent_ended(at, &notification);
            self.command_ended(at, &notification, sink);
        }
    }

    /// Takes a message as it reaches the model.
    pub(super) fn delivered(&mut self, at: Timestamp, message: Json<'_>, sink: &mut Sink<'_>) {
        if let Some(notification) = Notification::read(message) {
            // Its queued copy may lie before this reading's bookmark, and has the true time.
            if !sink.habits.queues_notifications {
                self.agent_ended(at, &notification);
            }
            self.command_ended(at, &notification, sink);
        }
    }

    fn agent_ended(&mut self, at: Timestamp, notification: &Notification<'_>) {
        let tail = notification.message.tail(TAIL_BYTES).unwrap_or_default();
        let usage = tail.rsplit_once("<usage>").map_or("", |(_, usage)| usage);
        let time = field(usage, "duration_ms").and_then(|time| time.parse().ok());
        let time = time.map(Millis::new).filter(|&time| time <= LONGEST_RUN);
        if let Some((agent, time)) = field(&notification.head, "task-id").zip(time) {
            let run = AgentRun {
                ended: at,
                ending: notification.ending(),
                is_workflow: field(usage, "agent_count").is_some(),
            };
            self.agent_runs.entry((agent.into(), time)).or_insert(run);
        }
    }

    /// The first copy of its notification counts.
    fn command_ended(
        &mut self,
        at: Timestamp,
        notification: &Notification<'_>,
        sink: &mut Sink<'_>,
    ) {
        let mut ids = ["task-id", "tool-use-id"]
            .into_iter()
            .filter_map(|tag| field(&notification.head, tag));
        let Some(&call) = ids.find_map(|id| self.calls.get(&mark(id))) else {
            return;
        };
        let Some(since) = self.running.remove(&call) else {
            return;
        };
        // One that was killed lived as long as it was left alone, which says nothing of the command.
        if notification.ending() != Ending::Aborted {
            sink.process_ended(call, at.since(since), notification.ending());
        }
    }
}

struct Notification<'a> {
    message: Json<'a>,
    head: Cow<'a, str>,
}

impl<'a> Notification<'a> {
    /// `None` for any other message.
    fn read(content: Json<'a>) -> Option<Self> {
        let message = content::texts(content).next()?;
        let head = message.head(HEAD_BYTES)?;
        let is_notification = head.trim_start().starts_with(START);
        is_notification.then_some(Self { message, head })
    }

    fn ending(&self) -> Ending {
        match field(&self.head, "status") {
            Some("completed") => Ending::Succeeded,
            Some("failed") => Ending::Failed,
            _ => Ending::Aborted,
        }
    }
}

fn field<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    rest.split('<').next()
}
