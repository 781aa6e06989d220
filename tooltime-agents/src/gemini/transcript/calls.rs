//! The calls of one response. All are stamped when the last one ends, and nothing tells an approval from a run.

use std::borrow::Cow;

use tooltime_core::{Ending, Outcome, Timestamp};

use super::TOGETHER;
use crate::lines::content::{self, SOMETHING, STATUS_BYTES};
use crate::lines::json::Json;
use crate::lines::tools::{ToolTable, WrittenCall, default_shell, is_shell};
use crate::tasks::draft::{CallResult, Timing, mark};
use crate::tasks::sink::Sink;
use crate::tasks::timing::{Asking, CallFacts};

const TOOLS: ToolTable = ToolTable {
    names: &[
        ("run_shell_command", "bash"),
        ("read_file", "read"),
        ("replace", "edit"),
        ("write_file", "write"),
        ("grep_search", "grep"),
        ("search_file_content", "grep"),
        ("glob", "find"),
        ("list_directory", "ls"),
        ("read_background_output", "bash_output"),
        ("google_web_search", "web_search"),
        ("write_todos", "todo_write"),
        ("activate_skill", "skill"),
        ("invoke_agent", "agent"),
        ("delegate_to_agent", "agent"),
        ("codebase_investigator", "agent"),
        ("generalist", "agent"),
    ],
    keys: &[
        ("file_path", "path"),
        ("absolute_path", "path"),
        ("dir_path", "path"),
    ],
    directory_key: "dir_path",
    patch_key: "patch",
};

/// When a call ended, or its batch did.
fn end_of(call: Json<'_>) -> Option<Timestamp> {
    let is_over = matches!(call.get("status").word(), "success" | "error" | "cancelled");
    call.get("timestamp").instant().filter(|_| is_over)
}

pub(super) fn first_end(response: Json<'_>) -> Option<Timestamp> {
    response.get("toolCalls").items().filter_map(end_of).min()
}

/// How long a call can hold its batch up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    /// It takes no time, and needs no approval.
    Look,
    /// It takes little time, and needs none either.
    Search,
    /// It takes no time but for its approval.
    Edit,
    Work,
}

fn weight_of(tool: &str) -> Weight {
    match tool {
        "read" | "ls" | "todo_write" | "update_topic" | "complete_task" => Weight::Look,
        "grep" | "find" => Weight::Search,
        "edit" | "write" => Weight::Edit,
        _ => Weight::Work,
    }
}

/// Records the calls of a response that the model had written at `start`, or no earlier if it `is_late`.
///
/// Gives the task's outcome, unless the model goes on.
pub(super) fn record(
    response: Json<'_>,
    start: Timestamp,
    is_late: bool,
    sink: &mut Sink<'_>,
) -> Option<Outcome> {
    let shell = default_shell(sink.whereabouts.project());
    let name = |call: Json<'_>| match TOOLS.name(call.get("name").word()) {
        tool if tool == "bash" => shell.into(),
        tool => tool,
    };
    let calls = Vec::from_iter(
        response
            .get("toolCalls")
            .items()
            .map(|call| (name(call), call)),
    );
    let heaviest = calls.iter().map(|(tool, _)| weight_of(tool)).max();
    let first_end = first_end(response).unwrap_or(start);

    for (position, (tool, call)) in calls.iter().enumerate() {
        let (weight, end) = (weight_of(tool), end_of(*call));
        // Older versions add the calls of a response without text to the one before, so these spans hold a turn.
        let holds_turn = is_late || end.is_some_and(|end| end.since(first_end) > TOGETHER);
        let is_outweighed = Some(weight) < heaviest;
        let is_asked_for = !matches!(&**tool, "agent" | "web_search" | "bash_output" | "ask_user");
        let may_ask = weight >= Weight::Edit && is_asked_for && !is_outweighed && !holds_turn;

        let (ending, output) = result_of(tool, *call);
        let subagent = call.get("agentId").text().map(|id| mark(&*id));
        let written = WrittenCall {
            at: start,
            mark: mark((
                call.get("id").word(),
                response.get("timestamp").word(),
                position,
            )),
            tool,
            arguments: call.get("args"),
            facts: CallFacts {
                asked: match ending {
                    Ending::Refused => Asking::Yes,
                    _ if may_ask => Asking::Likely,
                    _ => Asking::No,
                },
                runs_subagent: tool == "agent",
                subagent,
                ..CallFacts::default()
            },
        };
        let Some((started, end)) = TOOLS.start(&written, sink).zip(end) else {
            continue;
        };
        let is_bounded = calls.len() > 1 || holds_turn || may_ask && weight == Weight::Work;
        let own_end = if is_outweighed {
            end.min(start + TOGETHER)
        } else {
            end
        };
        let result = CallResult {
            timing: if is_bounded && ending != Ending::Refused {
                Timing::UpperBound
            } else {
                Timing::Stamped
            },
            ..CallResult::new(own_end, ending, Some(&output))
        };
        sink.end_call(started, result);
        sink.extend(end);
        if let Some(task) = sink.task() {
            task.kinship.children.extend(subagent);
        }
    }

    let has_status = |call: Json<'_>, status| call.get("status").word() == status;
    let is_handed_in =
        |(tool, call): &(_, Json<'_>)| *tool == "complete_task" && has_status(*call, "success");
    if calls.is_empty() || calls.iter().any(is_handed_in) {
        Some(Outcome::Completed)
    } else {
        calls
            .iter()
            .all(|(_, call)| has_status(*call, "cancelled"))
            .then_some(Outcome::Aborted)
    }
}

/// How a call ended, and as much of its result as the recorder needs.
fn result_of<'a>(tool: &str, call: Json<'a>) -> (Ending, Cow<'a, str>) {
    let part = call.get("result").items().next().unwrap_or_default();
    let response = part.get("functionResponse").get("response");
    let (output, error) = (response.get("output"), response.get("error"));
    let (start, complaint) = (
        output.head(STATUS_BYTES).unwrap_or_default(),
        error.head(STATUS_BYTES).unwrap_or_default(),
    );
    match call.get("status").word() {
        "cancelled"
            if complaint.contains("User denied") || complaint.contains("User did not allow") =>
        {
            (Ending::Refused, complaint)
        }
        "cancelled" => (Ending::Aborted, complaint),
        "error" if complaint.contains("denied by policy") => (Ending::Cancelled, complaint),
        "error" => (Ending::Failed, complaint),
        _ if is_shell(tool) => {
            result_of_command(&start, &output.tail(STATUS_BYTES).unwrap_or_default())
        }
        _ if start.starts_with("No matches found") || start.starts_with("No files found") => {
            (Ending::Succeeded, "".into())
        }
        _ => (Ending::Succeeded, content::output(output, false)),
    }
}

/// A command that failed is a success to the host, which says the rest in lines around its output.
fn result_of_command(start: &str, end: &str) -> (Ending, Cow<'static, str>) {
    let start = start.trim_start_matches("<untrusted_context>").trim_start();
    let exit_code = end
        .lines()
        .rev()
        .find_map(|line| line.strip_prefix("Exit Code: "));
    let ending = if start.starts_with("Command was automatically cancelled") {
        Ending::TimedOut
    } else if start.starts_with("Command was cancelled") {
        Ending::Aborted
    } else if exit_code.is_some_and(|code| code.parse::<i64>().is_ok_and(|code| code != 0)) {
        Ending::Failed
    } else {
        Ending::Succeeded
    };
    let is_empty = start.lines().any(|line| line == "Output: (empty)");
    (ending, if is_empty { "" } else { SOMETHING }.into())
}
