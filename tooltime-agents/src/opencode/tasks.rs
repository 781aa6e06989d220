//! Makes tasks of a session's entries.

use std::mem::take;
use std::ops::Range;

use rustc_hash::FxHashMap;
use tooltime_core::{Ending, Event, Millis, Origin, Outcome, Timestamp, Tokens, TurnDetails};

use super::is_of_line_2;
use super::messages::{EndedShell, Entry, Finish, Response, Sending, ToolCall};
use crate::lines::json::Index;
use crate::lines::tools::{ToolTable, WrittenCall};
use crate::lines::{IDLE_GAP, STEERING_GAP};
use crate::tasks::adopt::Kinship;
use crate::tasks::draft::{CallRef, CallResult, Mark, Timing, mark};
use crate::tasks::sink::{Author, Request, Sink, TurnEnd};
use crate::tasks::timing::{Asking, CallFacts};

const TOOLS: ToolTable = ToolTable {
    names: &[
        ("shell", "bash"),
        ("multiedit", "edit"),
        ("patch", "edit"),
        ("apply_patch", "edit"),
        ("glob", "find"),
        ("list", "ls"),
        ("task", "agent"),
        ("subagent", "agent"),
        ("todowrite", "todo_write"),
        ("todoread", "todo_read"),
        ("webfetch", "web_fetch"),
        ("websearch", "web_search"),
        ("plan_exit", "exit_plan_mode"),
    ],
    keys: &[("filePath", "path")],
    directory_key: "workdir",
    patch_key: "patchText",
};

/// The newest of each line that was tested.
const TESTED_VERSIONS: [&str; 2] = ["1.19.5", "2.2.5"];
/// The time limit of a command that sets none.
const DEFAULT_TIME_LIMIT: Millis = Millis::new(120_000);
/// A shorter delay before a run is the host starting a process, and a longer one is taken for an approval.
const UNCLEAR_DELAYS: Range<Millis> = Millis::new(750)..Millis::new(2_000);
/// An edit waits for formatters and language servers, so one of this length need not have waited for the user.
const CHECKED_EDITS: Range<Millis> = Millis::new(2_000)..Millis::new(60_000);

/// What a store says of a session as a whole.
#[derive(Default)]
pub(super) struct Header {
    pub id: String,
    /// The session whose subagent it is.
    pub parent: Option<String>,
    pub directory: Option<String>,
    /// The version that began it.
    pub version: String,
    pub title: Option<String>,
    /// The type of its agent.
    pub agent: String,
    /// In a fork, older messages are copies.
    pub created: Timestamp,
}

pub(super) struct Tasks {
    created: Timestamp,
    is_subagent: bool,
    /// Whether the model has more to say.
    is_working: bool,
    is_in_copy: bool,
    skips_response: bool,
    compacting_since: Option<Timestamp>,
    /// Those of a compaction that a fork began with. Its copies are dropped, so they wait for a task of its own.
    unplaced: Tokens,
    /// The call that started each command in the background.
    shells: FxHashMap<Mark, CallRef>,
    index: Index,
}

impl Tasks {
    pub(super) fn of(session: &Header, sink: &mut Sink<'_>) -> Self {
        sink.set_id(&session.id);
        // Until its model has made one up, a session's title is its date.
        let title = session.title.as_deref();
        sink.set_title(
            "",
            Author::Host,
            title.filter(|it| !it.starts_with("New session - ")),
        );
        sink.whereabouts
            .set_project(session.directory.as_deref().map(Into::into));
        sink.host_version = session.version.as_str().into();
        let tested = TESTED_VERSIONS[usize::from(is_of_line_2(&session.version))];
        sink.check_version(&session.version, tested);
        sink.kinship = Kinship {
            parent_session: session.parent.as_deref().map(mark),
            handled_with: &["agent"],
            ..Kinship::default()
        };
        sink.subagent.r#type = session.agent.as_str().into();
        Self {
            created: session.created,
            is_subagent: session.parent.is_some(),
            is_working: false,
            is_in_copy: false,
            skips_response: false,
            compacting_since: None,
            unplaced: Tokens::default(),
            shells: FxHashMap::default(),
            index: Index::default(),
        }
    }

    pub(super) fn take(&mut self, entry: Entry, sink: &mut Sink<'_>) {
        let skips_response = take(&mut self.skips_response);
        match entry {
            Entry::Prompt { at, text, typed } => {
                self.leave_copy(at, sink);
                self.compacting_since = None;
                if self.is_working && sink.has_work() && sink.worked_within(STEERING_GAP, at) {
                    sink.record(None, at, Event::Steered);
                } else {
                    self.open(at, Origin::Prompt, &text, sink);
                }
                sink.add_prompt(typed);
            }
            Entry::Notice { at, shell } => self.notice(at, shell, sink),
            Entry::OwnCommand => self.skips_response = true,
            Entry::Response(_) if skips_response => {}
            Entry::Response(response) => self.response(&response, sink),
            Entry::CompactionStart { at, is_automatic } => {
                let holds_task_up = self.is_under_way(at, sink)
                    || is_automatic && sink.worked_within(STEERING_GAP, at);
                self.compacting_since = holds_task_up.then_some(at);
            }
            Entry::CompactionEnd(at) => {
                if let Some(since) = self.compacting_since.take() {
                    sink.compaction(since, at);
                    // After an answer too, the host may now tell the agent to go on.
                    self.is_working = true;
                }
            }
            Entry::Summary { completed, tokens } => {
                self.take(Entry::CompactionEnd(completed), sink);
                if self.is_in_copy && completed >= self.created {
                    self.unplaced += tokens;
                } else {
                    sink.add_other_tokens(tokens);
                }
            }
            Entry::Idle => {
                self.is_working = false;
                self.compacting_since = None;
            }
        }
    }

    fn is_under_way(&self, at: Timestamp, sink: &Sink<'_>) -> bool {
        self.is_working && sink.worked_within(IDLE_GAP, at)
    }

    /// Whatever a fork does next is its own, even if the copy stops in the middle of a task.
    fn leave_copy(&mut self, at: Timestamp, sink: &mut Sink<'_>) {
        if self.is_in_copy && at >= self.created {
            sink.close();
            self.is_working = false;
        }
    }

    fn open(&mut self, at: Timestamp, origin: Origin, prompt: &str, sink: &mut Sink<'_>) {
        // A prompt that was typed during an answer waited for its end.
        let start = at.max(sink.last_work().unwrap_or(at));
        let origin = if self.is_subagent {
            Origin::Background
        } else {
            origin
        };
        sink.open(start, "", origin, prompt);
        self.is_working = true;
        self.is_in_copy = at < self.created;
        if let Some(task) = sink.task() {
            task.is_copy = self.is_in_copy;
            task.other_tokens = take(&mut self.unplaced);
            // A fork gives its copies new ids, so only the time and the text tell them from others.
            task.openers = vec![mark((start, prompt))];
        }
    }

    fn notice(&mut self, at: Timestamp, shell: Option<EndedShell>, sink: &mut Sink<'_>) {
        if let Some(shell) = shell
            && let Some(call) = self.shells.remove(&shell.id)
        {
            sink.process_ended(call, at.since(call.start), shell.ending);
        }
        if !self.is_under_way(at, sink) {
            self.open(at, Origin::WakeUp, "", sink);
        }
    }

    fn response(&mut self, response: &Response, sink: &mut Sink<'_>) {
        let created = response.created;
        self.leave_copy(created, sink);
        // An export of 2.x does not say when a compaction ended.
        self.take(Entry::CompactionEnd(created), sink);
        if !self.is_under_way(created, sink) && !sink.worked_within(STEERING_GAP, created) {
            self.open(created, Origin::WakeUp, "", sink);
        }
        record_turn(response, sink);
        for call in &response.calls {
            self.call(call, sink);
        }
        sink.extend(response.completed.unwrap_or(created));

        let is_refused = response
            .calls
            .iter()
            .any(|call| call.ending == Ending::Refused);
        let outcome = match response.finish {
            Finish::Interrupted => Some(Outcome::Aborted),
            Finish::Error => Some(Outcome::Error),
            _ if is_refused => Some(Outcome::Aborted),
            Finish::Stop | Finish::CutOff if response.calls.is_empty() => Some(Outcome::Completed),
            _ => None,
        };
        self.is_working = outcome.is_none();
        sink.set_outcome_or_carry_on(outcome);
    }

    fn call(&mut self, call: &ToolCall, sink: &mut Sink<'_>) {
        let (tool, arguments) = (TOOLS.name(&call.name), self.index.parse(&call.input));
        let own_limit = arguments
            .get("timeout")
            .millis()
            .filter(|&limit| limit > Millis::ZERO);
        let runs_subagent = tool == "agent";
        // That is a quick approval, or a plugin. A plugin may hold the result back too, and leaves no record.
        let was_held = call
            .began
            .is_some_and(|began| UNCLEAR_DELAYS.contains(&began.since(call.start)));
        let span = call
            .end
            .map(|end| end.since(call.start))
            .unwrap_or_default();
        let may_be_checked = matches!(&*tool, "edit" | "write") && CHECKED_EDITS.contains(&span);
        let written = WrittenCall {
            at: call.start,
            // Copies agree on the end, and may differ on the start.
            mark: mark((call.id, call.end)),
            tool: &tool,
            arguments,
            facts: CallFacts {
                asked: match call.ending {
                    Ending::Refused => Asking::Yes,
                    _ if runs_subagent || may_be_checked => Asking::No,
                    _ => Asking::Maybe,
                },
                began: call.began.filter(|_| !was_held),
                runs_subagent,
                subagent: call.subagent.filter(|_| runs_subagent),
                limit: (tool == "bash").then(|| own_limit.unwrap_or(DEFAULT_TIME_LIMIT)),
                is_limit_its_own: own_limit.is_some(),
                ..CallFacts::default()
            },
        };
        let Some((started, end)) = TOOLS.start(&written, sink).zip(call.end) else {
            return;
        };
        let result = CallResult {
            timing: if was_held || may_be_checked {
                Timing::UpperBound
            } else {
                call.timing
            },
            ..CallResult::new(end, call.ending, Some(&call.output))
        };
        sink.end_call(started, result);
        self.shells.extend(call.shell.map(|shell| (shell, started)));
    }
}

fn record_turn(response: &Response, sink: &mut Sink<'_>) {
    let sent = response.created;
    let request = match response.sending {
        Sending::Later => Request::After(sent),
        Sending::LastAttempt => Request::LastAttempt {
            due: sink.last_work().unwrap_or(sent),
            sent,
        },
        Sending::Never => return,
    };
    let end = match response.finish {
        Finish::Error | Finish::Nothing if response.calls.is_empty() => {
            TurnEnd::Failure(response.written)
        }
        _ => TurnEnd::Response(response.written),
    };
    let details = TurnDetails::default()
        .model(&response.model)
        .effort(&response.effort)
        .tokens(response.tokens)
        .cut_off(response.finish == Finish::CutOff);
    sink.turn(request, end, details);
    if let Some(at) = response.thinking_end {
        sink.record(None, at, Event::ThinkingEnd);
    }
}
