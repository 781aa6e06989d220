//! Finds the model's turns among Codex's items, and gives each its usage once.

use compact_str::CompactString;
use tooltime_core::{Event, Millis, Timestamp, Tokens, TurnDetails};

use crate::lines::json::Json;
use crate::lines::token_count;
use crate::tasks::sink::Sink;

/// Codex gives a silent request up after five minutes. A sound one has shown some sign of life long before.
const DEAD_SILENCE: Millis = Millis::new(120_000);

#[derive(Default)]
pub(super) struct Turns {
    /// When the next request goes out, if the model is not answering now.
    pub cue: Option<Timestamp>,
    /// The last item of the response that is coming in.
    response_end: Option<Timestamp>,
    model: CompactString,
    effort: CompactString,
    /// Whether the latest turn has yet to get its usage.
    lacks_usage: bool,
    /// The thread's tokens so far. The same total is written again whenever the rate limits change.
    total_tokens: Option<f64>,
}

impl Turns {
    pub(super) fn set_model(&mut self, context: Json<'_>) {
        self.model = context.get("model").word().into();
        let of_mode = context
            .get("collaboration_mode")
            .get("settings")
            .get("reasoning_effort");
        self.effort = context.get("effort").or(of_mode).word().into();
    }

    pub(super) fn response_item(&mut self, at: Timestamp, sink: &mut Sink<'_>) {
        if let Some(requested) = self.cue.take() {
            sink.record(None, requested, Event::TurnStart);
            sink.record(
                None,
                requested,
                TurnDetails::default()
                    .model(&self.model)
                    .effort(&self.effort)
                    .into(),
            );
            self.lacks_usage = true;
        }
        sink.extend(at);
        self.response_end = Some(at);
    }

    /// Ends the response at its last item, or at `done` where the items were stamped late.
    pub(super) fn end_response(&mut self, done: Option<Timestamp>, sink: &mut Sink<'_>) {
        if let Some(end) = self.response_end.take() {
            sink.record(
                None,
                done.map_or(end, |done| done.min(end)),
                Event::ResponseEnd,
            );
        }
    }

    /// Says that the next request goes out no earlier.
    pub(super) fn await_request(&mut self, at: Timestamp, sink: &mut Sink<'_>) {
        self.end_response(None, sink);
        self.cue = Some(at);
    }

    pub(super) fn request_failed(&mut self, at: Timestamp, sink: &mut Sink<'_>) {
        if let Some(requested) = self.cue {
            sink.record(None, requested, Event::TurnStart);
            sink.record(None, at, Event::RequestFailed);
            self.lacks_usage = false;
        }
        self.await_request(at, sink);
    }

    /// Takes a sign that a request has begun. After a long silence, that one stands in for one that died.
    pub(super) fn request_began(&mut self, at: Timestamp, sink: &mut Sink<'_>) {
        let silent_since = self.cue.or(self.response_end);
        if silent_since.is_some_and(|since| at.since(since) >= DEAD_SILENCE) {
            self.end_response(None, sink);
            self.cue = silent_since;
            self.request_failed(at, sink);
        }
    }

    /// Takes the `info` of a `token_count` event. Tells whether it only repeats the last, as at the start of a request.
    pub(super) fn running_total(&mut self, info: Json<'_>, sink: &mut Sink<'_>) -> bool {
        let total = info.get("total_token_usage").get("total_tokens").number();
        let is_repeat =
            total.is_some() && std::mem::replace(&mut self.total_tokens, total) == total;
        if !is_repeat {
            self.usage(info.get("last_token_usage"), sink);
        }
        is_repeat || !info.exists()
    }

    pub(super) fn usage(&mut self, usage: Json<'_>, sink: &mut Sink<'_>) {
        let count = |key| token_count(usage.get(key));
        // After a compaction Codex writes an estimate of the context, with no input or output.
        let Some(input) = count("input_tokens").filter(|&input| input > 0) else {
            return;
        };
        let Some(at) = sink.last_work().filter(|_| self.lacks_usage) else {
            return;
        };
        let cached = count("cached_input_tokens");
        let fresh = input.saturating_sub(cached.unwrap_or(0));
        let tokens = Tokens::new(
            Some(fresh),
            cached,
            count("output_tokens"),
            count("reasoning_output_tokens"),
        );
        sink.record(None, at, TurnDetails::default().tokens(tokens).into());
        self.lacks_usage = false;
    }
}
