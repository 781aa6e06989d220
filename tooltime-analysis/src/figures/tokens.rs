//! Tokens in all.

use serde::Serialize;
use tooltime_core::Tokens;

use crate::Merge;
use crate::accumulate::merge_fields;

/// A count that no host gave is `None`.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TokenCounts {
    pub output_tokens: Option<u64>,
    pub reasoning_tokens: Option<u64>,
    pub fresh_input_tokens: Option<u64>,
    pub cached_input_tokens: Option<u64>,
}

merge_fields!(TokenCounts {
    output_tokens,
    reasoning_tokens,
    fresh_input_tokens,
    cached_input_tokens
});

impl TokenCounts {
    pub(super) fn add(&mut self, tokens: Tokens) {
        self.merge(Self {
            output_tokens: tokens.output.map(u64::from),
            reasoning_tokens: tokens.reasoning.map(u64::from),
            fresh_input_tokens: tokens.fresh.map(u64::from),
            cached_input_tokens: tokens.cached.map(u64::from),
        });
    }
}
