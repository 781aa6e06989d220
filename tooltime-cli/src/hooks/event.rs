//! The few fields of a hook's input that Tooltime reads. Prompts, commands and results are skipped unparsed.

use std::path::PathBuf;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use tooltime_agents::Hooked;
use tooltime_core::Millis;
use tooltime_library::notes::Start;

/// Both hosts spell these alike. It has no `Debug`, since it holds paths.
#[derive(Deserialize)]
pub(crate) struct Event {
    #[serde(rename = "hook_event_name")]
    pub name: Name,
    pub session_id: Option<String>,
    /// Codex may give none, and Claude Code's does not exist until the first prompt.
    pub transcript_path: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    /// Why a session starts. Other events use the key for other things.
    #[serde(default)]
    source: serde_json::Value,
    /// The subagent that the event is about.
    pub agent_id: Option<String>,
    /// How long a call ran, without its approval and hooks.
    pub duration_ms: Option<Millis>,
    /// Neither host sends one, and an agent that borrows their hooks does.
    timestamp: Option<IgnoredAny>,
}

/// The events that Tooltime answers.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Name {
    SessionStart,
    SubagentStart,
    UserPromptSubmit,
    PostToolUse,
    PostToolUseFailure,
    Stop,
    StopFailure,
    SubagentStop,
    Interrupt,
    SessionEnd,
}

impl Event {
    /// `None` for anything but an event that Tooltime answers.
    pub(crate) fn parse(input: &[u8]) -> Option<Self> {
        parse(input)
    }

    /// Whether another agent sent it to this one's hook. Variables cannot tell, since one may run inside the other.
    pub(crate) fn is_foreign_to(&self, host: Hooked) -> bool {
        self.timestamp.is_some() && (host.hooks.is_borrowed)(self.transcript_path.as_deref())
    }

    /// `None` unless it is a SessionStart.
    pub(crate) fn start(&self) -> Option<Start> {
        let start = match self.source.as_str() {
            Some("startup" | "clear") => Start::Fresh,
            Some("compact") => Start::Compacted,
            Some("fork") => Start::Forked,
            _ => Start::Resumed,
        };
        (self.name == Name::SessionStart).then_some(start)
    }
}

/// PowerShell puts a byte order mark before what it pipes.
pub(super) fn parse<T: DeserializeOwned>(input: &[u8]) -> Option<T> {
    serde_json::from_slice(input.strip_prefix("\u{feff}".as_bytes()).unwrap_or(input)).ok()
}
