//! What a result says of its call: how it ended, who let it run, and how long it took.

use tooltime_core::{Ending, Millis, PermissionMode};

use crate::lines::content::{self, STATUS_BYTES};
use crate::lines::json::Json;
use crate::tasks::timing::{Asking, CallFacts, Review};

/// How the messages begin that stand for a call which never ran, though nobody was asked.
const NEVER_RAN: &[&str] = &[
    "<tool_use_error>Sibling tool call errored",
    "<tool_use_error>Cancelled",
    "<tool_use_error>Blocked",
    "Permission to use ",
    "Claude requested permissions to",
    "PreToolUse:",
];

pub(super) fn stated_duration(details: Json<'_>) -> Option<Millis> {
    let millis = details
        .get("durationMs")
        .or(details.get("totalDurationMs"))
        .millis();
    millis.or_else(|| details.get("durationSeconds").seconds())
}

/// Whether the call only began a subagent, and left it to work in the background.
pub(super) fn launched_agent(details: Json<'_>) -> bool {
    details.get("isAsync").is_true() || details.get("status").word() == "async_launched"
}

/// The first line of an error. Claude Code puts its own words before the command's, after at most the exit code.
pub(super) fn complaint(content: Json<'_>) -> String {
    let text = content::texts(content).next();
    let head = text
        .and_then(|text| text.head(STATUS_BYTES))
        .unwrap_or_default();
    let first = head
        .lines()
        .find(|line| !line.starts_with("Exit code "))
        .unwrap_or_default();
    first.strip_prefix("Error: ").unwrap_or(first).into()
}

pub(super) fn failure(complaint: &str, result: Json<'_>) -> Ending {
    if result.get("toolCallEnded").word() == "stopped_during_run" {
        return Ending::Aborted;
    }
    let decision = result.get("permissionDecision");
    if decision.get("decision").word() == "reject" {
        return if decider(decision) == Some(Asking::Yes) {
            Ending::Refused
        } else {
            Ending::Cancelled
        };
    }
    match complaint {
        line if was_stopped_by_review(line, result) => Ending::Cancelled,
        line if line.starts_with("The user doesn't want to") => Ending::Refused,
        line if line.starts_with("Permission for this tool use was denied") => Ending::Refused,
        line if line.starts_with("Command timed out after") => Ending::TimedOut,
        line if line.starts_with("MCP server ") && line.contains(" timed out") => Ending::TimedOut,
        line if line.starts_with("[Request interrupted by user") => Ending::Aborted,
        line if NEVER_RAN.iter().any(|start| line.starts_with(start)) => Ending::Cancelled,
        _ => Ending::Failed,
    }
}

/// Whether auto mode's review said no, or gave no answer.
fn was_stopped_by_review(complaint: &str, result: Json<'_>) -> bool {
    result.get("toolDenialKind").word().starts_with("automode")
        || complaint.starts_with("Permission for this action was denied by")
        || complaint.contains("auto mode cannot determine the safety")
}

/// Notes who decided on the call, as far as its result says.
pub(super) fn note_decision(facts: &mut CallFacts, result: Json<'_>, complaint: &str) {
    let decision = result.get("permissionDecision");
    let was_held = result.get("toolCallEnded").word() == "stopped_before_run";
    match decider(decision) {
        Some(asked) => facts.asked = asked,
        None if was_held && facts.mode == Some(PermissionMode::Auto) => {
            facts.review = Review::Certain
        }
        None if was_held => facts.asked = Asking::Yes,
        None => {}
    }
    match decision.get("reasonType").word() {
        "rule" => facts.review = Review::No,
        "classifier" => facts.review = Review::Certain,
        _ if was_stopped_by_review(complaint, result) => facts.review = Review::Certain,
        _ => {}
    }
}

/// Whether the user was asked, if the host says.
fn decider(decision: Json<'_>) -> Option<Asking> {
    match decision.get("source").word() {
        "" => None,
        // A rule that the user made earlier is theirs too.
        "user_permanent" if decision.get("reasonType").word() == "rule" => Some(Asking::No),
        source if source.starts_with("user_") => Some(Asking::Yes),
        _ => Some(Asking::No),
    }
}

/// Stopping a call reads the same as refusing it. It was a refusal only where a question is likely.
pub(super) fn unrecorded_refusal(facts: &CallFacts) -> Ending {
    let asks_nobody = matches!(
        facts.mode,
        Some(PermissionMode::Never | PermissionMode::Auto)
    );
    if facts.review == Review::Certain && facts.began.is_none() {
        Ending::Cancelled
    } else if facts.began.is_some() || facts.runs_subagent || asks_nobody {
        Ending::Aborted
    } else {
        Ending::Refused
    }
}
