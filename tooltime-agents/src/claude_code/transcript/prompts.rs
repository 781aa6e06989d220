//! Tells the prompts that somebody typed from the other messages that the model gets as the user's.

use super::notification;
use crate::lines::content;
use crate::lines::json::Json;

/// How the lines begin that only go along with a prompt, or with a local command.
const NOT_PROMPTS: &[&str] = &["<local-command-", "<command-name>", "<bash-", "Caveat: "];
const REMINDER: &str = "<system-reminder>";
/// How the messages begin that a background task, a teammate, a schedule or a watcher sends.
const WAKE_UPS: &[&str] = &[
    notification::START,
    "<teammate-message",
    "<agent-message",
    "<cross-session-message",
    "<scheduled-task",
    "<ci-monitor-event",
    "<channel ",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Message {
    Prompt,
    /// It begins a task, and nobody typed it.
    WakeUp,
    /// It begins nothing by itself.
    Injected,
}

impl Message {
    pub(super) fn of(line: Json<'_>, text: &str, follows_schedule: bool) -> Self {
        let starts_with = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
        let sender = line.get("origin").get("kind").word();
        let is_scheduled = line.get("turnOrigin").word() == "scheduled"
            || line.get("scheduledTaskId").exists()
            || follows_schedule && sender != "human";
        let is_automatic =
            !matches!(sender, "" | "human") || line.get("promptSource").word() == "system";
        // The desktop app puts its reminders in front of what the user typed.
        let is_injected = line.get("isMeta").is_true()
            || line.get("isCompactSummary").is_true()
            || starts_with(NOT_PROMPTS)
            || text.starts_with(REMINDER) && sender != "human";
        if is_scheduled || starts_with(WAKE_UPS) || is_automatic && !is_injected {
            Self::WakeUp
        } else if is_injected {
            Self::Injected
        } else {
            Self::Prompt
        }
    }
}

/// Whether a line is a prompt that somebody typed into the main conversation.
pub(crate) fn is_typed_prompt(line: Json<'_>) -> bool {
    let text = content::prompt(line.get("message").get("content"));
    line.get("type").word() == "user"
        && !line.get("isSidechain").is_true()
        && Message::of(line, text.trim_start(), false) == Message::Prompt
}
