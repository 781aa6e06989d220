//! What a message says, in the same terms for both of OpenCode's lines.

pub(super) mod version_1;
pub(super) mod version_2;

use compact_str::CompactString;
use tooltime_core::{Ending, Timestamp, Tokens};

use crate::lines::json::Json;
use crate::lines::token_count;
use crate::tasks::draft::{Mark, Timing, mark};

pub(super) enum Entry {
    Prompt {
        at: Timestamp,
        text: String,
        /// All of it, if the reading keeps prompts.
        typed: String,
    },
    /// A message that the host wrote: work in the background has ended, or the agent is to go on.
    Notice {
        at: Timestamp,
        shell: Option<EndedShell>,
    },
    /// The user runs a command, and the response that follows is none of the model's.
    OwnCommand,
    Response(Response),
    CompactionStart {
        at: Timestamp,
        is_automatic: bool,
    },
    CompactionEnd(Timestamp),
    /// In 1.x, what the model wrote for a compaction, which ends with it.
    Summary {
        completed: Timestamp,
        tokens: Tokens,
    },
    /// Whatever was under way is over.
    Idle,
}

pub(super) struct EndedShell {
    pub id: Mark,
    pub ending: Ending,
}

/// One response, and its calls.
#[derive(Default)]
pub(super) struct Response {
    pub created: Timestamp,
    pub sending: Sending,
    /// When the model had written it.
    pub written: Timestamp,
    pub thinking_end: Option<Timestamp>,
    /// When its calls were done too.
    pub completed: Option<Timestamp>,
    pub finish: Finish,
    pub model: CompactString,
    pub effort: CompactString,
    pub tokens: Tokens,
    pub calls: Vec<ToolCall>,
}

/// What the creation of a response says of its request.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Sending {
    /// It left some time after that, perhaps more than once.
    #[default]
    Later,
    /// Its last attempt left then.
    LastAttempt,
    /// There was none: the host made the calls itself.
    Never,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Finish {
    Stop,
    /// At the limit on its output.
    CutOff,
    /// The model goes on after it, or it is still being written.
    #[default]
    More,
    /// The stream ended with nothing, and the host asks again.
    Nothing,
    Error,
    Interrupted,
}

pub(super) struct ToolCall {
    pub id: Mark,
    pub name: CompactString,
    /// As JSON text.
    pub input: String,
    pub start: Timestamp,
    pub timing: Timing,
    /// When it began to run, after any approval.
    pub began: Option<Timestamp>,
    /// `None` while it runs, and for good after a crash.
    pub end: Option<Timestamp>,
    pub ending: Ending,
    pub output: CompactString,
    /// The session that it began.
    pub subagent: Option<Mark>,
    /// The shell that it left running.
    pub shell: Option<Mark>,
}

impl ToolCall {
    /// With what both lines say alike. It has succeeded, unless a command's exit code or the status says otherwise.
    fn new(id: &str, name: &str, state: Json<'_>, start: Timestamp) -> Self {
        let metadata = state.get("metadata");
        let mark_of = |id: Json<'_>| id.exists().then(|| mark(id.word()));
        let has_failed = state.get("status").word() == "error";
        Self {
            id: mark(id),
            name: name.into(),
            input: state.get("input").literal().into(),
            start,
            timing: Timing::Stamped,
            began: None,
            end: None,
            ending: if has_failed {
                Ending::Failed
            } else {
                ending_of(metadata)
            },
            output: CompactString::default(),
            subagent: mark_of(metadata.get("sessionId").or(metadata.get("sessionID"))),
            shell: mark_of(metadata.get("shellID"))
                .filter(|_| metadata.get("status").word() == "running"),
        }
    }
}

fn ending_of(metadata: Json<'_>) -> Ending {
    match metadata.get("exit").number() {
        _ if metadata.get("timeout").is_true() => Ending::TimedOut,
        Some(code) if code != 0.0 => Ending::Failed,
        _ => Ending::Succeeded,
    }
}

/// Tells refusals and interrupts from failures by the host's words. 2.x keeps those of 1.x in what it copied.
fn ending_of_error(message: &str) -> Ending {
    let begins = |starts: &[&str]| starts.iter().any(|start| message.starts_with(start));
    if begins(&["The user rejected permission", "The user declined"]) {
        Ending::Refused
    } else if begins(&["The user has specified a rule", "Permission denied"]) {
        Ending::Cancelled
    } else if begins(&[
        "Tool execution aborted",
        "Tool execution interrupted",
        "The user dismissed",
    ]) {
        Ending::Aborted
    } else {
        Ending::Failed
    }
}

/// In 1.x a command that was stopped has no exit code, and a note at the end of its output.
fn ending_by_note(state: Json<'_>, output: Json<'_>) -> Option<Ending> {
    const NOTE_BYTES: usize = 512;
    let tail = output
        .tail(NOTE_BYTES)
        .filter(|_| state.get("metadata").get("exit").number().is_none())?;
    let (_, note) = tail
        .rsplit_once("<shell_metadata>")
        .or(tail.rsplit_once("<bash_metadata>"))?;
    if note.contains("User aborted") {
        Some(Ending::Aborted)
    } else {
        note.contains("timeout").then_some(Ending::TimedOut)
    }
}

fn finish_of(word: &str) -> Finish {
    match word {
        "" | "tool-calls" | "unknown" => Finish::More,
        "length" => Finish::CutOff,
        "error" => Finish::Error,
        _ => Finish::Stop,
    }
}

/// Early versions count reasoning within the output too, which the total shows.
fn tokens_of(counts: Json<'_>, is_always_apart: bool) -> Tokens {
    let cache = counts.get("cache");
    let all = [
        counts.get("input"),
        cache.get("write"),
        cache.get("read"),
        counts.get("output"),
        counts.get("reasoning"),
    ];
    let [input, written, read, output, reasoning] =
        all.map(|count| token_count(count).unwrap_or(0));
    let sum = [input, written, read, output, reasoning]
        .into_iter()
        .fold(0, u32::saturating_add);
    // Where the provider gave no usage, all are zero.
    if sum == 0 {
        return Tokens::default();
    }
    let is_apart =
        is_always_apart || reasoning > output || token_count(counts.get("total")) == Some(sum);
    let output = if is_apart {
        output.saturating_add(reasoning)
    } else {
        output
    };
    Tokens::new(
        Some(input.saturating_add(written)),
        Some(read),
        Some(output),
        Some(reasoning),
    )
}
