//! Pairs Copilot CLI's calls with their hooks, approvals and results.

use compact_str::format_compact;
use rustc_hash::FxHashMap;
use tooltime_core::{Ending, HookEvent, Millis, PauseKind, Timestamp};

use crate::Period;
use crate::lines::content::{self, STATUS_BYTES};
use crate::lines::json::Json;
use crate::lines::tools::{ToolTable, WrittenCall, is_shell};
use crate::tasks::draft::{CallRef, CallResult, Mark, mark};
use crate::tasks::sink::Sink;
use crate::tasks::timing::{Asking, CallFacts};

const TOOLS: ToolTable = ToolTable {
    names: &[
        ("view", "read"),
        ("create", "write"),
        ("apply_patch", "edit"),
        ("str_replace", "edit"),
        ("rg", "grep"),
        ("glob", "find"),
        ("task", "agent"),
        ("read_agent", "task_output"),
        ("read_bash", "bash_output"),
        ("read_powershell", "bash_output"),
        ("write_bash", "write_stdin"),
        ("write_powershell", "write_stdin"),
        ("stop_bash", "kill_shell"),
        ("stop_powershell", "kill_shell"),
        ("update_todo", "todo_write"),
        ("task_complete", "complete_task"),
        // It queries the session's own notes, and no database of the project.
        ("sql", "session_sql"),
    ],
    keys: &[("paths", "path"), ("input", "chars")],
    directory_key: "cwd",
    patch_key: "input",
};

/// The host asks its next question about a call within this time.
const BETWEEN_QUESTIONS: Millis = Millis::new(1_000);
/// Room for the note on a shell's state, with which its result ends.
const SHELL_NOTE_BYTES: usize = 1_024;

#[derive(Default)]
pub(super) struct Calls {
    /// By their ids.
    open: FxHashMap<Mark, Open>,
    last_started: Mark,
    /// By the ids of the requests. One can be written before its call.
    questions: FxHashMap<Mark, Question>,
    /// The calls that each running hook comes before.
    hooked: FxHashMap<Mark, Vec<Mark>>,
    /// When the hooks began that have just seen a result. They name no call, and its result comes next.
    result_held_since: Option<Timestamp>,
    /// The call that started each shell that went on in the background, and when it began if it still runs.
    shells: FxHashMap<Mark, (CallRef, Option<Timestamp>)>,
}

struct Open {
    call: CallRef,
    is_shell: bool,
    /// The shell that it looks at.
    polls: Option<Mark>,
    /// How it ends if it was not allowed.
    denial: Option<Ending>,
}

struct Question {
    call: Mark,
    asked: Timestamp,
    is_for_user: bool,
}

impl Calls {
    pub(super) fn start(&mut self, at: Timestamp, data: Json<'_>, sink: &mut Sink<'_>) {
        let (id, arguments) = (mark(data.get("toolCallId").word()), data.get("arguments"));
        let tool = match ["mcpServerName", "mcpToolName"].map(|key| data.get(key).word()) {
            ["", _] | [_, ""] => TOOLS.name(data.get("toolName").word()),
            [server, tool] => TOOLS.name(&format_compact!("mcp__{server}__{tool}")),
        };
        let earlier = self
            .questions
            .values()
            .filter(|question| question.call == id);
        let start = earlier
            .map(|question| question.asked)
            .fold(at, Timestamp::min);
        self.last_started = id;
        let runs_subagent = tool == "agent";
        let written = WrittenCall {
            at: start,
            mark: mark((id, at)),
            tool: &tool,
            arguments,
            facts: CallFacts {
                began: Some(at),
                runs_subagent,
                subagent: runs_subagent.then_some(id),
                ..CallFacts::default()
            },
        };
        let Some(call) = TOOLS.start(&written, sink) else {
            return;
        };
        let shell = mark(arguments.get("shellId").word());
        let open = Open {
            call,
            is_shell: is_shell(&tool),
            polls: matches!(&*tool, "bash_output" | "write_stdin").then_some(shell),
            denial: None,
        };
        self.open.insert(id, open);
    }

    pub(super) fn ask(&mut self, at: Timestamp, data: Json<'_>) {
        let call = data.get("permissionRequest").get("toolCallId");
        let question = Question {
            call: if call.exists() {
                mark(call.word())
            } else {
                self.last_started
            },
            asked: at,
            is_for_user: !data.get("resolvedByHook").is_true(),
        };
        self.questions
            .insert(mark(data.get("requestId").word()), question);
    }

    pub(super) fn answer(&mut self, at: Timestamp, data: Json<'_>, sink: &mut Sink<'_>) {
        let Some(question) = self.questions.remove(&mark(data.get("requestId").word())) else {
            return;
        };
        let Some(open) = self.open.get_mut(&question.call) else {
            return;
        };
        let (result, source) = (
            data.get("result").get("kind").word(),
            data.get("decisionSource").word(),
        );
        let is_refusal = matches!(result, "cancelled" | "denied-interactively-by-user");
        let is_approval = result.starts_with("approved");
        let is_by_user = question.is_for_user
            && matches!(source, "" | "human_response")
            && (is_approval || is_refusal);
        if source == "assisted_approval" {
            sink.pause(PauseKind::Review, question.asked, at);
        }
        if is_by_user {
            let if_refused = note_wait(open.call, question.asked, at, sink);
            open.denial = (!is_approval).then_some(if_refused);
        } else if let Some(facts) = sink.facts(open.call) {
            facts.began = facts.began.max(Some(at));
            open.denial = (!is_approval).then_some(Ending::Cancelled);
        }
    }

    pub(super) fn start_hook(&mut self, data: Json<'_>) {
        if data.get("hookType").word() == "preToolUse" {
            let calls = data.get("input").get("toolCalls").items();
            let ids = calls.map(|call| mark(call.get("id").word())).collect();
            self.hooked
                .insert(mark(data.get("hookInvocationId").word()), ids);
        }
    }

    pub(super) fn end_hook(
        &mut self,
        event: HookEvent,
        run: Period,
        data: Json<'_>,
        sink: &mut Sink<'_>,
    ) {
        if matches!(
            event,
            HookEvent::PostToolUse | HookEvent::PostToolUseFailure
        ) {
            self.result_held_since = Some(run.first);
        }
        let held = self
            .hooked
            .remove(&mark(data.get("hookInvocationId").word()));
        for open in held.iter().flatten().filter_map(|id| self.open.get(id)) {
            if let Some(facts) = sink.facts(open.call) {
                facts.began = facts.began.max(Some(run.last));
            }
        }
    }

    pub(super) fn end(&mut self, at: Timestamp, data: Json<'_>, sink: &mut Sink<'_>) {
        let held_since = self.result_held_since.take();
        let Some(open) = self.open.remove(&mark(data.get("toolCallId").word())) else {
            return;
        };
        let mut began = open.call.start;
        if let Some(facts) = sink.facts(open.call) {
            began = facts.began.unwrap_or(began);
            facts.hooks_after = at.since(held_since.unwrap_or(at).max(began));
        }

        let result = data.get("result").get("content");
        let has_shell = open.is_shell || open.polls.is_some();
        let tail = result
            .tail(SHELL_NOTE_BYTES)
            .filter(|_| has_shell)
            .unwrap_or_default();
        let (printed, note) = split_note(&tail);
        let exit_code = data.get("shellExecution").get("exitCode").number();
        let exit_code = exit_code.or_else(|| word_after(note, "exit code ")?.parse().ok());
        let origin = open
            .polls
            .and_then(|shell| self.shells.get(&shell))
            .map(|&(call, _)| call);
        match (open.polls, exit_code, word_after(note, "shellId: ")) {
            (Some(shell), Some(code), _) => self.end_shell(shell, at, code, sink),
            (None, None, Some(shell)) => {
                self.shells.insert(mark(shell), (open.call, Some(began)));
            }
            _ => {}
        }

        let error = data.get("error");
        let has_failed = open.is_shell && exit_code.is_some_and(|code| code != 0.0);
        let ending = match error.get("code").word() {
            _ if data.get("success").is_true() && !has_failed => Ending::Succeeded,
            "denied" | "rejected" => Ending::Cancelled,
            "timeout" => Ending::TimedOut,
            _ => Ending::Failed,
        };
        let output = match error.get("message").tail(STATUS_BYTES) {
            Some(message) => message,
            None if has_shell => printed.into(),
            None => content::output(result, false),
        };
        let result = CallResult {
            continues: origin,
            ..CallResult::new(at, open.denial.unwrap_or(ending), Some(&output))
        };
        sink.end_call(open.call, result);
    }

    /// An interrupted call gets no result, so the interrupt ends it.
    pub(super) fn abort(&mut self, at: Timestamp, sink: &mut Sink<'_>) {
        for (_, question) in self.questions.drain() {
            if let Some(open) = self.open.get_mut(&question.call) {
                open.denial = Some(note_wait(open.call, question.asked, at, sink));
            }
        }
        for (_, open) in self.open.drain() {
            let ending = open.denial.unwrap_or(Ending::Aborted);
            sink.end_call(open.call, CallResult::new(at, ending, None));
        }
    }

    pub(super) fn notified(&mut self, at: Timestamp, news: Json<'_>, sink: &mut Sink<'_>) {
        if let Some(code) = news.get("exitCode").number() {
            self.end_shell(mark(news.get("shellId").word()), at, code, sink);
        }
    }

    /// The first news of its end counts.
    fn end_shell(&mut self, shell: Mark, at: Timestamp, exit_code: f64, sink: &mut Sink<'_>) {
        if let Some((call, running_since)) = self.shells.get_mut(&shell)
            && let Some(since) = running_since.take()
        {
            let ending = if exit_code == 0.0 {
                Ending::Succeeded
            } else {
                Ending::Failed
            };
            sink.process_ended(*call, at.since(since), ending);
        }
    }
}

/// A call can need two answers, such as for a path and then for its command. If it ran between them, the second is
/// a question in the middle of its run. Gives how the call ends if the answer is no.
fn note_wait(call: CallRef, first: Timestamp, last: Timestamp, sink: &mut Sink<'_>) -> Ending {
    let Some(facts) = sink.facts(call) else {
        return Ending::Refused;
    };
    if facts
        .wait
        .is_some_and(|earlier| first.since(earlier.last) > BETWEEN_QUESTIONS)
    {
        sink.pause(PauseKind::Question, first, last);
        return Ending::Aborted;
    }
    facts.asked = Asking::Yes;
    facts.wait = Period::join(facts.wait, Some(Period { first, last }));
    facts.began = facts.began.max(Some(last));
    Ending::Refused
}

/// What a shell printed, and the host's note in angle brackets on the last line.
fn split_note(result: &str) -> (&str, &str) {
    match result.rsplit_once('\n').unwrap_or(("", result)) {
        (printed, note) if note.starts_with('<') && note.ends_with('>') => (printed, note),
        _ => (result, ""),
    }
}

fn word_after<'a>(note: &'a str, lead: &str) -> Option<&'a str> {
    note.split_once(lead)?.1.split([' ', '>']).next()
}
