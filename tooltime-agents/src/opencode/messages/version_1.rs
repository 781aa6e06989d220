//! A message of 1.x: a few facts, and a list of parts.

use rustc_hash::FxHashMap;
use tooltime_core::{Millis, Timestamp};

use super::{
    Entry, Finish, Response, Sending, ToolCall, ending_by_note, ending_of_error, finish_of,
    tokens_of,
};
use crate::lines::content::{self, STATUS_BYTES};
use crate::lines::json::Json;
use crate::tasks::draft::{Mark, Timing, mark};
use crate::tasks::sink::Sink;

/// What a store knows of when calls began.
#[derive(Default)]
pub(crate) struct Starts {
    /// Whether the version leaves a call's stamp alone. Others move it whenever the call shows progress.
    pub are_stamps_sound: bool,
    /// By the id of the call's part, from the earlier versions of that part.
    pub of_calls: FxHashMap<Mark, Start>,
}

pub(crate) struct Start {
    /// When the model had written the call.
    pub handed_over: Timestamp,
    /// When it first showed progress. A command does so as soon as it is allowed to run.
    pub began: Option<Timestamp>,
}

/// One message, while its parts are added.
pub(crate) enum Message {
    User {
        at: Timestamp,
        entry: Option<Entry>,
    },
    Assistant(Response),
    /// One whose parts add nothing.
    Whole(Entry),
}

impl Message {
    pub(crate) fn of_user(at: Timestamp) -> Self {
        Self::User { at, entry: None }
    }

    pub(crate) fn new(info: Json<'_>, sink: &mut Sink<'_>) -> Option<Self> {
        let time = info.get("time");
        let Some(created) = time.get("created").instant() else {
            sink.skip_record();
            return None;
        };
        let completed = time.get("completed").instant();
        match info.get("role").word() {
            "user" => return Some(Self::of_user(created)),
            "assistant" if info.get("summary").is_true() => {
                return Some(Self::Whole(Entry::Summary {
                    completed: completed.unwrap_or(created),
                    tokens: tokens_of(info.get("tokens"), false),
                }));
            }
            "assistant" => {}
            role => {
                sink.name_unknown(role);
                return None;
            }
        }
        let tokens = tokens_of(info.get("tokens"), false);
        let finish = match (
            info.get("error").get("name").word(),
            info.get("finish").word(),
        ) {
            ("", "unknown") if tokens.output.is_none() => Finish::Nothing,
            // Some versions note no error when the user stops a request.
            ("", "") if completed.is_some() && tokens.output.is_none() => Finish::Interrupted,
            ("", word) => finish_of(word),
            ("MessageAbortedError", _) => Finish::Interrupted,
            ("MessageOutputLengthError", _) => Finish::CutOff,
            _ => Finish::Error,
        };
        Some(Self::Assistant(Response {
            created,
            sending: Sending::Never,
            written: created,
            completed,
            finish,
            model: info.get("modelID").word().into(),
            effort: info.get("variant").word().into(),
            tokens,
            ..Response::default()
        }))
    }

    pub(crate) fn add_part(
        &mut self,
        id: &str,
        part: Json<'_>,
        starts: &Starts,
        sink: &mut Sink<'_>,
    ) {
        match (self, part.get("type").word()) {
            (Self::User { at, entry }, "compaction") => {
                let is_automatic = part.get("auto").is_true();
                *entry = Some(Entry::CompactionStart {
                    at: *at,
                    is_automatic,
                });
            }
            (
                Self::User {
                    at,
                    entry: entry @ (None | Some(Entry::Notice { .. })),
                },
                "text",
            ) => {
                *entry = Some(entry_of_text(*at, part, sink));
            }
            (Self::Assistant(response), "step-start") => response.sending = Sending::Later,
            (Self::Assistant(response), kind @ ("text" | "reasoning")) => {
                let end = part.get("time").get("end").instant();
                response.written = response.written.max(end.unwrap_or_default());
                if kind == "reasoning" {
                    response.thinking_end = response.thinking_end.max(end);
                } else if let Some(start) = creation_of(id, response.created) {
                    // With some providers reasoning is closed only when the response is.
                    response.thinking_end = response.thinking_end.map(|end| end.min(start));
                }
            }
            (Self::Assistant(response), "tool") => {
                let call = call_of(id, part, response, starts);
                response.written = response.written.max(call.start);
                response.calls.push(call);
            }
            (
                _,
                "text" | "reasoning" | "step-start" | "step-finish" | "tool" | "file" | "patch"
                | "snapshot" | "agent" | "subtask" | "retry",
            ) => {}
            (_, kind) => sink.name_unknown(kind),
        }
    }

    pub(crate) fn into_entry(self) -> Entry {
        match self {
            Self::User { at, entry } => entry.unwrap_or(Entry::Prompt {
                at,
                text: String::new(),
                typed: String::new(),
            }),
            Self::Whole(entry) => entry,
            Self::Assistant(mut response) => {
                if response.calls.is_empty() {
                    response.sending = Sending::Later;
                    // A response that was cut short has no part that says when.
                    if response.finish != Finish::Stop || response.written == response.created {
                        response.written = response.completed.unwrap_or(response.written);
                    }
                } else if response.tokens.output.is_some() {
                    response.sending = Sending::Later;
                }
                Entry::Response(response)
            }
        }
    }
}

fn entry_of_text(at: Timestamp, part: Json<'_>, sink: &Sink<'_>) -> Entry {
    let text = content::prompt(part.get("text"));
    if !part.get("synthetic").is_true() {
        Entry::Prompt {
            at,
            text: text.into(),
            typed: sink.typed_text(part.get("text")),
        }
    } else if text.starts_with("The following tool was executed by the user") {
        Entry::OwnCommand
    } else {
        Entry::Notice { at, shell: None }
    }
}

fn call_of(part_id: &str, part: Json<'_>, response: &Response, starts: &Starts) -> ToolCall {
    let (name, state) = (part.get("tool").word(), part.get("state"));
    let (stamp, end) = (
        state.get("time").get("start").instant(),
        state.get("time").get("end").instant(),
    );
    // A fork's parts get new ids, which are later than their calls.
    let made = creation_of(part_id, response.created)
        .filter(|&made| stamp.is_none_or(|stamp| made <= stamp));
    let mut call = ToolCall::new(
        part.get("callID").word(),
        name,
        state,
        stamp.or(made).unwrap_or(response.written),
    );
    call.end = end;

    let shows_progress = matches!(name, "bash" | "task");
    match starts.of_calls.get(&mark(part_id)) {
        Some(start) => {
            call.start = start.handed_over;
            // An edit shows progress only after its formatter has run.
            call.began = start.began.filter(|_| name == "bash");
        }
        None if shows_progress && !starts.are_stamps_sound => {
            call.start = made.unwrap_or(response.written).min(call.start);
            call.timing = made.map_or(Timing::UpperBound, Timing::Rebuilt);
        }
        None => {}
    }

    let (output, error) = (state.get("output"), state.get("error"));
    if let Some(message) = error.head(STATUS_BYTES) {
        call.ending = ending_of_error(&message);
        call.output = message.into();
    } else {
        call.ending = ending_by_note(state, output)
            .filter(|_| name == "bash")
            .unwrap_or(call.ending);
        call.output = content::output(output, false).into();
    }
    call
}

/// When a part was made, which is when the model began to write it.
///
/// Its id begins with twelve hex digits: the low 36 bits of that time, and a counter of 12 bits.
fn creation_of(part_id: &str, message_created: Timestamp) -> Option<Timestamp> {
    const TIME_BITS: u64 = (1 << 36) - 1;
    let digits = part_id.strip_prefix("prt_")?.get(..12)?;
    let low_bits = u64::from_str_radix(digits, 16).ok()? >> 12;
    let later_by =
        Millis::new(low_bits.wrapping_sub(message_created.unix_millis() as u64) & TIME_BITS);
    (later_by <= Millis::from_days(1)).then(|| message_created + later_by)
}
