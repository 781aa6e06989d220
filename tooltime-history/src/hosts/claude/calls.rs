//! Pairs Claude Code's calls with their results, and works out how much of a span was the user's.

use compact_str::CompactString;
use rustc_hash::FxHashMap;
use tooltime_core::{Ending, Millis, Timestamp};

use super::tools;
use crate::draft::{CallRef, CallResult, Mark, NewCall, Timing, mark};
use crate::hosts::content::{self, STATUS_BYTES};
use crate::json::Json;
use crate::session::Session;

/// No approval is marked, but a file tool that takes longer than this was waiting for one.
const LONGEST_FILE_TOOL: Millis = Millis::new(5_000);

/// The time limit of a command that sets none.
const DEFAULT_TIME_LIMIT: Millis = Millis::new(120_000);
const KILL_GRACE: Millis = Millis::new(5_000);

#[derive(Default)]
pub(super) struct Calls {
    open: FxHashMap<CompactString, Open>,
    /// Results that were written ahead of their calls.
    early: FxHashMap<CompactString, (Timestamp, Ending)>,
    /// The calls that started background commands, by the id that polls use.
    background: FxHashMap<CompactString, CallRef>,
    /// The calls that may run a subagent, by their prompts.
    prompts: FxHashMap<Mark, Vec<CallRef>>,
    /// For each agent, when it last had a result from a tool that can take long by itself.
    busy_until: FxHashMap<Option<CallRef>, Timestamp>,
}

struct Open {
    call: CallRef,
    parent: Option<CallRef>,
    is_file_tool: bool,
    polls: Option<CallRef>,
    time_limit: Option<Millis>,
    running_since: Option<Timestamp>,
}

impl Calls {
    /// The call with this id, while it has no result.
    pub(super) fn get(&self, id: &str) -> Option<CallRef> {
        self.open.get(id).map(|open| open.call)
    }

    /// The first call that gave a subagent this prompt, and has not been asked for before.
    pub(super) fn take_caller(&mut self, prompt: Json<'_>) -> Option<CallRef> {
        let callers = self.prompts.get_mut(&mark(prompt.text()?))?;
        (!callers.is_empty()).then(|| callers.remove(0))
    }

    /// Forgets what only matters within a task.
    pub(super) fn leave_task(&mut self) {
        *self = Self { open: std::mem::take(&mut self.open), ..Self::default() };
    }

    pub(super) fn start(
        &mut self,
        at: Timestamp,
        block: Json<'_>,
        line: Json<'_>,
        parent: Option<CallRef>,
        session: &mut Session<'_>,
    ) {
        let (id, arguments) = (block.get("id").word(), block.get("input"));
        if self.get(id).is_some_and(|call| session.is_current(call)) {
            return;
        }
        let tool = tools::name(block.get("name").word());
        let mark_of_call = mark((id, at));
        let (json, directory) = (content::arguments(&tool, arguments, mark_of_call), line.get("cwd").text());
        let input = directory
            .as_deref()
            .into_iter()
            .fold(tools::input(&tool, &json), |input, directory| input.in_directory(directory));
        let new = NewCall { mark: mark_of_call, tool: &tool, input: &input, parent };
        let Some(call) = session.start_call(at, &new) else { return };
        if let Some((end, ending)) = self.early.remove(id) {
            return session.end_call(call, CallResult::new(end.max(at), ending, None));
        }
        let mut polls = None;
        match &*tool {
            "agent" => {
                let prompt = arguments.get("prompt").text().unwrap_or_default();
                self.prompts.entry(mark(prompt)).or_default().push(call);
            }
            "bash_output" | "task_output" => {
                polls = self
                    .background
                    .get(arguments.get("bash_id").or(arguments.get("task_id")).word())
                    .copied();
            }
            _ => {}
        }
        let is_file_tool = matches!(&*tool, "read" | "edit" | "write");
        let time_limit =
            (tool == "bash").then(|| arguments.get("timeout").millis().unwrap_or(DEFAULT_TIME_LIMIT));
        self.open
            .insert(id.into(), Open { call, parent, is_file_tool, polls, time_limit, running_since: None });
    }

    /// Notes when a command began to run, after its hooks and any approval.
    pub(super) fn running_since(&mut self, id: &str, since: Timestamp) {
        if let Some(open) = self.open.get_mut(id) {
            open.running_since = Some(open.running_since.map_or(since, |earlier| earlier.min(since)));
        }
    }

    pub(super) fn end(
        &mut self,
        at: Timestamp,
        block: Json<'_>,
        details: Json<'_>,
        session: &mut Session<'_>,
    ) {
        let (id, content) = (block.get("tool_use_id").word(), block.get("content"));
        let failed = block.get("is_error").is_true();
        let verdict = if failed { Verdict::of(content) } else { Verdict::Ended(Ending::Succeeded) };
        let Some(open) = self.open.remove(id) else {
            self.early.insert(id.into(), (at, verdict.ending()));
            return;
        };
        let output = content::output(content, failed);
        let mut result = CallResult::new(at, verdict.ending(), Some(&output));
        result.continues = open.polls;
        result.run = stated_duration(details).or(open.running_since.map(|since| at.since(since)));

        let background = details.get("backgroundTaskId").word();
        if !background.is_empty() {
            self.background.insert(background.into(), open.call);
        }

        let span = at.since(open.call.start);
        let outlasts_its_limit = open.time_limit.is_some_and(|limit| span > limit + KILL_GRACE);
        let mut approved_at = None;
        match verdict {
            _ if open.is_file_tool && span > LONGEST_FILE_TOOL => approved_at = Some(at - LONGEST_FILE_TOOL),
            _ if open.is_file_tool => {}
            // Stopping a command reads the same as refusing it.
            Verdict::Refused if open.running_since.is_some() => result.ending = Ending::Aborted,
            Verdict::Refused => approved_at = Some(at),
            Verdict::Ended(Ending::TimedOut) => {}
            // It cannot have run for all that time, and nothing says for how much of it.
            _ if outlasts_its_limit && background.is_empty() && result.run.is_none() => {
                result.timing = Timing::UpperBound;
            }
            _ => {}
        }
        let busy_until = self.busy_until.entry(open.parent).or_default();
        if let Some(approved_at) = approved_at {
            (result.run, result.timing) = (Some(at.since(approved_at)), Timing::UpperBound);
            // A call that is queued behind a slow one waits for that one, and not for the user.
            session.user_wait(open.call, open.call.start.max(*busy_until), approved_at);
        }
        if !open.is_file_tool {
            *busy_until = at.max(*busy_until);
        }
        session.end_call(open.call, result);
    }
}

fn stated_duration(details: Json<'_>) -> Option<Millis> {
    let millis = details.get("durationMs").or(details.get("totalDurationMs")).millis();
    millis.or_else(|| details.get("durationSeconds").seconds())
}

#[derive(Clone, Copy)]
enum Verdict {
    Ended(Ending),
    /// The user said no.
    Refused,
}

impl Verdict {
    /// Claude Code puts its own words before the command's, after at most a line with the exit code.
    fn of(failure: Json<'_>) -> Self {
        let head =
            content::texts(failure).next().and_then(|text| text.head(STATUS_BYTES)).unwrap_or_default();
        let first = head.lines().find(|line| !line.starts_with("Exit code ")).unwrap_or_default();
        match first.strip_prefix("Error: ").unwrap_or(first) {
            line if line.starts_with("The user doesn't want to") => Self::Refused,
            line if line.starts_with("Command timed out after") => Self::Ended(Ending::TimedOut),
            line if line.starts_with("[Request interrupted by user") => Self::Ended(Ending::Aborted),
            _ => Self::Ended(Ending::Failed),
        }
    }

    fn ending(self) -> Ending {
        match self {
            Self::Ended(ending) => ending,
            Self::Refused => Ending::Failed,
        }
    }
}
