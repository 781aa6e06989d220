//! The conversation of one agent: its requests, responses, retries and compactions.

use compact_str::CompactString;
use tooltime_core::{Event, Timestamp, Tokens, TurnDetails};

use super::blocks;
use super::calls::Calls;
use crate::lines::json::Json;
use crate::lines::{LONGEST_COMPACTION, token_count};
use crate::tasks::draft::CallRef;
use crate::tasks::sink::Sink;

/// How the sources begin of requests that an agent makes, as opposed to those for a title or a review.
const AGENT_SOURCES: &[&str] = &["sdk", "repl_main_thread", "agent:"];
/// A line written before its response has ended counts only the first few tokens, up to about this many.
const LARGEST_PLACEHOLDER: u32 = 30;
/// No text packs more bytes into a token, once a call's id and keys are set aside.
const BYTES_PER_TOKEN: usize = 20;
const BLOCK_BYTES: usize = 200;

#[derive(Clone, Default)]
pub(super) struct Thread {
    /// For a subagent, the call that it runs inside.
    pub parent: Option<CallRef>,
    /// The latest line that the model has yet to answer, and so the start of the next request.
    pub cue: Option<Timestamp>,
    /// When a request went out that has no answer yet, in versions that say.
    request: Option<Timestamp>,
    /// The id of the response that is coming in, whether it has asked for a tool, and when its last line came.
    response: CompactString,
    pub calls_tools: bool,
    pub answered_at: Timestamp,
}

impl Thread {
    pub(super) fn cue(&mut self, at: Timestamp) {
        self.cue = self.cue.max(Some(at));
    }

    pub(super) fn is_unused(&self) -> bool {
        self.cue.is_none() && self.response.is_empty()
    }

    pub(super) fn is_new_response(&self, line: Json<'_>) -> bool {
        let id = line.get("message").get("id").word();
        id != self.response || id.is_empty() && self.cue.is_some()
    }

    /// Takes an `api-request` line. One that follows an unanswered request shows that to have failed.
    pub(super) fn request(&mut self, line: Json<'_>, sink: &mut Sink<'_>) {
        let source = line.get("querySource").word();
        let Some(at) = line.get("timestamp").instant() else {
            return;
        };
        if AGENT_SOURCES.iter().any(|start| source.starts_with(start)) {
            if self.request.is_some() {
                self.request_failed(at, sink);
            }
            self.request = Some(at);
        }
    }

    pub(super) fn request_failed(&mut self, at: Timestamp, sink: &mut Sink<'_>) {
        let sent = self
            .request
            .take()
            .or(self.cue.take())
            .unwrap_or(self.answered_at);
        sink.record(self.parent, sent.min(at), Event::TurnStart);
        sink.record(self.parent, at, Event::RequestFailed);
        self.cue = Some(at);
    }

    /// Takes a `system` line, of which those for a failed request or a compaction matter here.
    pub(super) fn setback(&mut self, at: Timestamp, line: Json<'_>, sink: &mut Sink<'_>) {
        match line.get("subtype").word() {
            "api_error" => {
                self.request_failed(at, sink);
                self.cue(at + line.get("retryInMs").millis().unwrap_or_default());
            }
            "compact_boundary" => {
                let earliest = self.cue.unwrap_or(self.answered_at);
                let stated = line.get("compactMetadata").get("durationMs").millis();
                let from = stated.map_or(earliest, |duration| self.answered_at.max(at - duration));
                if at.since(from) <= LONGEST_COMPACTION {
                    sink.compaction(from, at);
                }
                self.request = None;
                self.cue(at);
            }
            _ => {}
        }
    }

    /// One more line of a response.
    pub(super) fn response(
        &mut self,
        at: Timestamp,
        line: Json<'_>,
        calls: &mut Calls,
        sink: &mut Sink<'_>,
    ) {
        let message = line.get("message");
        if self.is_new_response(line) {
            let sent = self.request.take().or(self.cue).unwrap_or(at);
            sink.record(self.parent, sent.min(at), Event::TurnStart);
            self.cue = None;
            self.response = message.get("id").word().into();
            self.calls_tools = false;
        }
        self.answered_at = at;
        sink.record(self.parent, at, Event::ResponseEnd);
        let details = TurnDetails::default()
            .model(message.get("model").word())
            .effort(line.get("effort").word());
        sink.record(self.parent, at, details.tokens(tokens(message)).into());
        // A line with several blocks is stamped at the end of the last.
        let last_block = message
            .get("content")
            .items()
            .last()
            .map(|block| block.get("type").word());
        if matches!(last_block, Some("thinking" | "redacted_thinking")) {
            sink.record(self.parent, at, Event::ThinkingEnd);
        }
        for block in blocks(line, "tool_use") {
            self.calls_tools = true;
            calls.start(at, block, line, self.parent, sink);
        }
    }
}

fn tokens(message: Json<'_>) -> Tokens {
    let usage = message.get("usage");
    let count = |key| token_count(usage.get(key));
    let cache_writes = count("cache_creation_input_tokens").unwrap_or(0);
    let fresh = count("input_tokens").map(|input| input.saturating_add(cache_writes));
    let output = count("output_tokens").filter(|&output| !is_placeholder(output, message));
    // Claude Code writes 0 where the API gave no count.
    let reasoning = token_count(usage.get("output_tokens_details").get("thinking_tokens"));
    let reasoning = reasoning.filter(|&reasoning| reasoning > 0 && output.is_some());
    Tokens::new(fresh, count("cache_read_input_tokens"), output, reasoning)
}

fn is_placeholder(output: u32, message: Json<'_>) -> bool {
    let written = message
        .get("content")
        .items()
        .filter(|block| matches!(block.get("type").word(), "text" | "tool_use"));
    let bytes: usize = written
        .map(|block| block.raw().len().saturating_sub(BLOCK_BYTES))
        .sum();
    let has_ended = !message.get("stop_reason").word().is_empty();
    output == 0
        || !has_ended && output <= LARGEST_PLACEHOLDER
        || bytes / BYTES_PER_TOKEN > output as usize
}
