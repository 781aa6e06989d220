//! The conversation of one agent: its requests, responses, retries and compactions.

use compact_str::CompactString;
use tooltime_core::{Event, Purpose, Timestamp, TurnDetails};

use super::calls::Calls;
use super::{blocks, usage};
use crate::lines::LONGEST_COMPACTION;
use crate::lines::json::Json;
use crate::tasks::draft::{CallRef, Mark, mark};
use crate::tasks::sink::Sink;

/// How the sources begin of requests that an agent makes, as opposed to those for a title or a review.
const AGENT_SOURCES: &[&str] = &["sdk", "repl_main_thread", "agent:"];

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
    signature: Option<Mark>,
    /// Whether it had the same id as the response before it.
    shares_ids: bool,
    /// How often that response has consulted the advisor, and whether the last line was such advice.
    consulted: usize,
    was_just_advised: bool,
    /// Whether the latest request failed.
    pub is_failing: bool,
}

impl Thread {
    pub(super) fn cue(&mut self, at: Timestamp) {
        self.cue = self.cue.max(Some(at));
    }

    pub(super) fn is_unused(&self) -> bool {
        self.cue.is_none() && self.response.is_empty()
    }

    /// When the request went out that the thread is waiting on.
    pub(super) fn unanswered_since(&self) -> Option<Timestamp> {
        self.request.or(self.cue)
    }

    /// Some gateways give all responses one id. A result between two lines proves nothing by itself, since a call
    /// can end while its response is still coming in.
    pub(super) fn is_new_response(&self, line: Json<'_>) -> bool {
        let id = line.get("message").get("id").word();
        let is_of_another_request = || match self.signature {
            _ if id.is_empty() || self.request.is_some() => true,
            Some(known) => signature(line) != Some(known),
            // Once a response has made a call, only more calls follow in it.
            None => self.shares_ids || blocks(line, "tool_use").next().is_none(),
        };
        id != self.response || self.cue.is_some() && is_of_another_request()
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
        self.answered_at = self.answered_at.max(at);
        self.is_failing = true;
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
            self.shares_ids = self.response == message.get("id").word();
            self.response = message.get("id").word().into();
            self.signature = signature(line);
            self.calls_tools = false;
            self.is_failing = false;
            self.consulted = 0;
        } else if blocks(line, "advisor_tool_result").next().is_some() {
            return self.advice(at, line, sink);
        } else if self.was_just_advised {
            sink.record(self.parent, self.answered_at, Event::TurnStart);
        }
        self.was_just_advised = false;
        self.answered_at = at;
        sink.record(self.parent, at, Event::ResponseEnd);
        let details = TurnDetails::default()
            .model(message.get("model").word())
            .effort(line.get("effort").word())
            .tokens(usage::of_model(message, self.consulted))
            .cut_off(message.get("stop_reason").word() == "max_tokens");
        sink.record(self.parent, at, details.into());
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

    /// The time since the response asked for advice is a turn of the advisor, which is another model.
    fn advice(&mut self, at: Timestamp, line: Json<'_>, sink: &mut Sink<'_>) {
        // Neither turn makes a call, and neither is the answer.
        let consulting = TurnDetails::default().purpose(Purpose::Other);
        sink.record(self.parent, self.answered_at, consulting.into());
        sink.record(self.parent, self.answered_at, Event::TurnStart);
        sink.record(self.parent, at, Event::ResponseEnd);
        let details = match usage::of_advisor(line.get("message"), self.consulted) {
            Some((model, tokens)) => consulting.model(model).tokens(tokens),
            None => consulting.model(line.get("advisorModel").word()),
        };
        sink.record(self.parent, at, details.into());
        self.answered_at = at;
        self.consulted += 1;
        self.was_just_advised = true;
    }
}

/// What is the same on all lines of one response, and differs between two, if the line has any such thing.
fn signature(line: Json<'_>) -> Option<Mark> {
    let (request, usage) = (line.get("requestId"), line.get("message").get("usage"));
    let input = ["input_tokens", "cache_read_input_tokens"].map(|key| usage.get(key).raw());
    let counts_input = input
        .iter()
        .any(|count| !matches!(*count, b"" | b"0" | b"null"));
    (request.exists() || counts_input).then(|| mark((request.raw(), input)))
}
