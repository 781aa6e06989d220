//! Copilot CLI: one log of events for a session and its subagents, with every request, hook and approval in it.

mod calls;
mod thread;
mod totals;

use std::ops::ControlFlow::{self, Break, Continue};
use std::path::Path;

use rustc_hash::FxHashMap;
use tooltime_core::{Origin, PermissionMode, Timestamp};

use self::thread::Thread;
use self::totals::Totals;
use crate::lines::json::Json;
use crate::lines::{LineFormat, Reader};
use crate::tasks::adopt::Kinship;
use crate::tasks::draft::{Mark, mark};
use crate::tasks::sink::{Author, Sink};
use crate::tasks::subagent::SubagentWords;
use crate::{Head, head_of};

const TESTED_VERSION: &str = "1.0.102";
/// The tools with which a subagent is begun and waited for.
const AGENT_TOOLS: &[&str] = &["agent", "task_output"];

pub(super) static FORMAT: LineFormat = LineFormat {
    wrote: |record| {
        let kind = record.get("type").word();
        (kind.contains('.') || kind == "abort")
            && record.get("data").exists()
            && record.get("timestamp").exists()
    },
    describe,
    reader: || Box::new(Copilot::default()),
};

fn describe(record: Json<'_>, _: &Path, head: &mut Head) -> ControlFlow<()> {
    let data = record.get("data");
    if record.get("type").word() == "session.start" {
        head.session = data.get("sessionId").text().map(String::from);
    }
    let context = data.get("context");
    head.directory = context.get("cwd").text().map(String::from);
    head.in_repository = context.get("gitRoot").exists();
    if head.directory.is_some() {
        Break(())
    } else {
        Continue(())
    }
}

#[derive(Default)]
struct Copilot {
    session: Mark,
    main: Thread,
    /// By the id of the call that began each.
    subagents: FxHashMap<Mark, Thread>,
    /// That id, by the subagent's own, and by those of its calls and questions.
    callers: FxHashMap<Mark, Mark>,
    /// When the last record was written, and what tells it from any other than its repeat.
    last: Option<(Timestamp, Mark)>,
    totals: Totals,
}

impl Reader for Copilot {
    fn record(&mut self, record: Json<'_>, sink: &mut Sink<'_>) {
        let (kind, data) = (record.get("type").word(), record.get("data"));
        if is_bookkeeping(kind) {
            return;
        }
        if !(FORMAT.wrote)(record) {
            return sink.unknown(kind, record);
        }
        let Some(at) = sink.time_of(record) else {
            return;
        };
        let this = Some((at, mark((record.get("id").word(), record.raw().len()))));
        if std::mem::replace(&mut self.last, this) == this {
            return;
        }
        match kind {
            "session.usage_record" if is_of_conversation(data.get("usage")) => {
                self.totals.note_usage(data.get("usage"))
            }
            "assistant.message" => self.totals.note_message(data),
            _ => {}
        }
        match kind {
            "session.start" | "session.resume" => self.header(data, sink),
            "session.shutdown" => sink.add_other_tokens(self.totals.take_rest(data)),
            "session.context_changed" => work_in(data, sink),
            "session.permissions_changed" => note_mode(data, sink),
            "subagent.started" => self.start_subagent(at, record, sink),
            _ => {
                let is_known = match self.caller_of(record) {
                    Some(caller) => {
                        let thread = self
                            .subagents
                            .entry(caller)
                            .or_insert_with(|| Thread::of_subagent(caller));
                        thread.record(kind, at, data, sink.aside(caller))
                    }
                    None => self.main.record(kind, at, data, sink),
                };
                if !is_known {
                    sink.unknown(kind, record);
                    sink.name_unknown(kind);
                }
            }
        }
    }

    fn finish(&mut self, sink: &mut Sink<'_>) {
        sink.close();
    }

    fn skip_ahead(&mut self) {
        self.main = Thread::default();
    }
}

impl Copilot {
    fn header(&mut self, data: Json<'_>, sink: &mut Sink<'_>) {
        // Its shells are numbered anew, and what was under way is over.
        sink.close();
        self.main = Thread::default();
        self.main.note_model(data);
        sink.habits.mode = None;

        let context = data.get("context");
        let session = data.get("sessionId").word();
        if !session.is_empty() {
            sink.set_id(session);
            self.session = mark(session);
            self.totals = Totals::default();
            if sink.keeps_prompts() {
                sink.set_title(session, Author::User, title_beside(sink.path).as_deref());
            }
            let version = data.get("copilotVersion").word();
            sink.host_version = version.into();
            sink.check_version(version, TESTED_VERSION);
            sink.whereabouts.set_project(context.get("cwd").text());
        }
        work_in(context, sink);
    }

    fn start_subagent(&mut self, at: Timestamp, record: Json<'_>, sink: &mut Sink<'_>) {
        let data = record.get("data");
        let caller = mark(data.get("toolCallId").word());
        self.callers
            .insert(mark(record.get("agentId").word()), caller);
        let sink = sink.aside(caller);
        sink.kinship = Kinship {
            parent_session: Some(self.session),
            file: Some(caller),
            handled_with: AGENT_TOOLS,
            ..Kinship::default()
        };
        sink.subagent = SubagentWords {
            r#type: data.get("agentName").word().into(),
            model: data.get("model").word().into(),
        };
        let mut thread = Thread::of_subagent(caller);
        thread.open(at, Origin::Background, "", sink);
        self.subagents.insert(caller, thread);
    }

    /// For a subagent's record, the id of the call that began it.
    fn caller_of(&mut self, record: Json<'_>) -> Option<Mark> {
        let (agent, data) = (record.get("agentId"), record.get("data"));
        if agent.exists() {
            let agent = mark(agent.word());
            return Some(self.callers.get(&agent).copied().unwrap_or(agent));
        }
        // Older versions have no such id, and their questions name only the call.
        let id = |id: Json<'_>| id.exists().then(|| mark(id.word()));
        let known = |key: Json<'_>| self.callers.get(&id(key)?).copied();
        let (caller, own_id) = match record.get("type").word() {
            "subagent.completed" | "subagent.failed" => return id(data.get("toolCallId")),
            "permission.completed" => return known(data.get("requestId")),
            "permission.requested" => (
                known(data.get("permissionRequest").get("toolCallId"))?,
                data.get("requestId"),
            ),
            _ => (id(data.get("parentToolCallId"))?, data.get("toolCallId")),
        };
        self.callers
            .extend(id(own_id).map(|own_id| (own_id, caller)));
        Some(caller)
    }
}

/// Kinds that tell nothing of time, or only what others tell too.
fn is_bookkeeping(kind: &str) -> bool {
    // The requests for a compaction lie between its own two records.
    kind.starts_with("model.")
        || kind.starts_with("assistant.fusion_")
        || kind.starts_with("external_tool.")
        || matches!(
            kind,
            "system.message"
                | "assistant.reasoning"
                | "human_response.recorded"
                | "tool_search.activated"
        )
}

/// Whether a usage record is a turn's, and not that of a title or the like.
fn is_of_conversation(usage: Json<'_>) -> bool {
    matches!(
        usage.get("interactionType").word(),
        "" | "conversation-agent" | "conversation-subagent" | "conversation-user"
    )
}

/// The session's name in `workspace.yaml`, if that is a single line.
fn title_beside(transcript: &Path) -> Option<String> {
    let bytes = head_of(&transcript.with_file_name("workspace.yaml"), 64 << 10).ok()?;
    let text = String::from_utf8(bytes).ok()?;
    let value_of = |key| text.lines().find_map(|line| line.strip_prefix(key));
    let name = value_of("name: ").or(value_of("summary: "))?;
    (!name.starts_with(['|', '>'])).then(|| name.trim_matches(['\'', '"']).into())
}

fn work_in(context: Json<'_>, sink: &mut Sink<'_>) {
    sink.set_branch(context.get("branch"));
    let directory = context.get("cwd").text();
    match &directory {
        Some(directory) if sink.whereabouts.project().is_some() => {
            sink.whereabouts.work_in(directory)
        }
        _ => sink.whereabouts.set_project(directory),
    }
}

/// Takes the mode from a change of it, or from a request for approval.
fn note_mode(data: Json<'_>, sink: &mut Sink<'_>) {
    let allows_all = data.get("allowAllPermissions");
    sink.set_mode(
        match data.get("mode").or(data.get("permissionMode")).word() {
            "assisted" => PermissionMode::Auto,
            "allow-all" => PermissionMode::Never,
            "manual" => PermissionMode::Ask,
            _ if allows_all.is_true() => PermissionMode::Never,
            _ if allows_all.exists() => PermissionMode::Ask,
            _ => return,
        },
    );
}
