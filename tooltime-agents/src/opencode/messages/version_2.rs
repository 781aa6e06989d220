//! A message of 2.x, which has a type and holds its own content.

use tooltime_core::{Millis, Timestamp};

use super::{
    EndedShell, Entry, Finish, Response, Sending, ToolCall, ending_by_note, ending_of,
    ending_of_error, finish_of, tokens_of,
};
use crate::lines::content::{self, STATUS_BYTES};
use crate::lines::json::Json;
use crate::tasks::draft::{Timing, mark};
use crate::tasks::sink::Sink;

/// With some providers reasoning is closed only with the text that follows it, which then ends as soon as this.
const QUICKEST_TEXT: Millis = Millis::new(200);

/// `None` for a message that is no work.
pub(crate) fn entry(kind: &str, message: Json<'_>, sink: &mut Sink<'_>) -> Option<Entry> {
    let Some(at) = message.get("time").get("created").instant() else {
        sink.skip_record();
        return None;
    };
    Some(match kind {
        "user" => Entry::Prompt {
            at,
            text: content::prompt(message.get("text")).into(),
            typed: sink.typed_text(message.get("text")),
        },
        "assistant" => Entry::Response(response(at, message, sink)),
        "synthetic" => {
            let metadata = message.get("metadata");
            let shell = metadata.get("exit").number().map(|_| EndedShell {
                id: mark(metadata.get("shellID").word()),
                ending: ending_of(metadata),
            });
            Entry::Notice { at, shell }
        }
        "compaction" => Entry::CompactionStart {
            at,
            is_automatic: message.get("reason").word() == "auto",
        },
        "idle" => Entry::Idle,
        "system" | "shell" | "skill" | "agent-switched" | "model-switched"
        | "location-switched" => return None,
        _ => {
            sink.name_unknown(kind);
            return None;
        }
    })
}

fn response(created: Timestamp, message: Json<'_>, sink: &mut Sink<'_>) -> Response {
    let (time, model) = (message.get("time"), message.get("model"));
    let (streamed, completed) = (
        time.get("streamed").instant(),
        time.get("completed").instant(),
    );
    let mut response = Response {
        created,
        // What was copied from 1.x has no such stamp, nor has a request that failed.
        sending: if streamed.is_some() {
            Sending::LastAttempt
        } else {
            Sending::Later
        },
        written: streamed.unwrap_or(created),
        completed,
        finish: match message.get("error").get("type").word() {
            "" => finish_of(message.get("finish").word()),
            "aborted" => Finish::Interrupted,
            _ => Finish::Error,
        },
        model: model.get("id").word().into(),
        effort: model.get("variant").word().into(),
        tokens: tokens_of(message.get("tokens"), true),
        ..Response::default()
    };
    for block in message.get("content").items() {
        response.add_block(block, sink);
    }
    if streamed.is_none() && response.calls.is_empty() {
        response.written = completed.unwrap_or(response.written);
    }
    let block_of = |kind| {
        message
            .get("content")
            .items()
            .find(|block| block.get("type").word() == kind)
    };
    let first_call = block_of("tool").and_then(|call| call.get("time").get("created").instant());
    let text_end = block_of("text").map(|_| first_call.unwrap_or(response.written));
    response
        .thinking_end
        .take_if(|end| text_end.is_some_and(|text_end| text_end.since(*end) < QUICKEST_TEXT));
    response
}

impl Response {
    /// Adds one item of a message's content.
    pub(crate) fn add_block(&mut self, block: Json<'_>, sink: &mut Sink<'_>) {
        match block.get("type").word() {
            "reasoning" => {
                let end = block.get("time").get("completed").instant();
                self.thinking_end = self.thinking_end.max(end);
                if self.sending == Sending::Later {
                    self.written = self.written.max(end.unwrap_or_default());
                }
            }
            "tool" => {
                let call = call_of(block, self.written);
                if self.sending == Sending::Later {
                    self.written = self.written.max(call.start);
                }
                self.calls.push(call);
            }
            "text" | "file" => {}
            kind => sink.name_unknown(kind),
        }
    }
}

fn call_of(block: Json<'_>, written_so_far: Timestamp) -> ToolCall {
    let (name, state, time) = (
        block.get("name").word(),
        block.get("state"),
        block.get("time"),
    );
    let start = time.get("ran").or(time.get("created")).instant();
    let mut call = ToolCall::new(
        block.get("id").word(),
        name,
        state,
        start.unwrap_or(written_so_far),
    );
    call.end = time.get("completed").instant();
    // These are the names of 1.x. Its copies keep a start that may have been moved, and lose what would mend it.
    if matches!(name, "bash" | "task") && !time.get("ran").exists() {
        call.start = call.start.min(written_so_far);
        call.timing = Timing::UpperBound;
    }

    let content = state.get("content");
    if let Some(message) = state.get("error").get("message").head(STATUS_BYTES) {
        call.ending = ending_of_error(&message);
        call.output = message.into();
    } else {
        let last_text = content::texts(content).last().filter(|_| name == "bash");
        call.ending = last_text
            .and_then(|text| ending_by_note(state, text))
            .unwrap_or(call.ending);
        call.output = content::output(content, false).into();
    }
    call
}
