//! The tokens that only a shutdown's totals tell. In versions with no usage records, that is all but the output.

use std::mem::{replace, take};

use tooltime_core::Tokens;

use crate::lines::json::Json;
use crate::lines::token_count;

/// Input includes its cached part, and output its reasoning.
const KEYS: [&str; 4] = [
    "inputTokens",
    "cacheReadTokens",
    "outputTokens",
    "reasoningTokens",
];
type Counts = [u32; KEYS.len()];

#[derive(Default)]
pub(super) struct Totals {
    at_last_shutdown: Counts,
    /// What turns have told since.
    in_turns: Counts,
    has_usage_records: bool,
}

impl Totals {
    pub(super) fn note_usage(&mut self, usage: Json<'_>) {
        self.has_usage_records = true;
        add(&mut self.in_turns, usage);
    }

    /// A message has its output, where no usage record has.
    pub(super) fn note_message(&mut self, message: Json<'_>) {
        if !self.has_usage_records {
            add(&mut self.in_turns, message);
        }
    }

    /// Takes a shutdown's record, and gives what the totals have grown by beyond the turns' tokens.
    pub(super) fn take_rest(&mut self, shutdown: Json<'_>) -> Tokens {
        let mut now = Counts::default();
        for model in shutdown.get("modelMetrics").values() {
            add(&mut now, model.get("usage"));
        }
        if now == Counts::default() {
            return Tokens::default();
        }
        let mut before = replace(&mut self.at_last_shutdown, now);
        // Totals go on across a resume. If they have fallen, this version counts each run by itself.
        if now[0] < before[0] {
            before = Counts::default();
        }
        let in_turns = take(&mut self.in_turns);
        let rest: Counts = std::array::from_fn(|key| {
            now[key]
                .saturating_sub(before[key])
                .saturating_sub(in_turns[key])
        });
        if rest == Counts::default() {
            return Tokens::default();
        }
        let [input, cached, output, reasoning] = rest;
        Tokens {
            fresh: Some(input.saturating_sub(cached)),
            cached: Some(cached),
            output: Some(output),
            reasoning: Some(reasoning),
        }
    }
}

fn add(sum: &mut Counts, usage: Json<'_>) {
    for (sum, key) in sum.iter_mut().zip(KEYS) {
        *sum = sum.saturating_add(token_count(usage.get(key)).unwrap_or(0));
    }
}
