//! One request to the model, and its answer.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::is_default;
use crate::{Effort, Millis, ModelName, Purpose, Span, decode};

/// One request that gave an answer. What its host does not say is `None`, never zero.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ModelTurn {
    /// From the request to the end of the response.
    pub span: Span,
    /// The model that answered.
    #[serde(
        default,
        deserialize_with = "decode::known",
        skip_serializing_if = "Option::is_none"
    )]
    pub model: Option<ModelName>,
    /// How hard it was told to think.
    #[serde(
        default,
        deserialize_with = "decode::known",
        skip_serializing_if = "Option::is_none"
    )]
    pub effort: Option<Effort>,
    /// Its usage.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tokens: Tokens,
    /// From the request to the end of its last thinking block, so with the wait for the first token.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thinking_ms: Option<Millis>,
    /// What it was for.
    #[serde(
        default,
        deserialize_with = "decode::known",
        skip_serializing_if = "Option::is_none"
    )]
    pub purpose: Option<Purpose>,
    /// How many calls it asked for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub call_count: u32,
    /// For a subagent's turn, the sequence number of the call that it ran inside.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<u32>,
    /// Whether the limit on its output cut it off.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cut_off: bool,
    /// Whether a stall was cut out of it, so that its length is an estimate and gives no speed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inferred: bool,
}

/// The usage of one response, or of several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    /// Input that was not read from the cache, whether or not it was then written there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fresh: Option<u32>,
    /// Input that was read from the cache.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cached: Option<u32>,
    /// Output, reasoning included. A host's placeholder is no count.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output: Option<u32>,
    /// The part of the output that was reasoning.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<u32>,
}

impl ModelTurn {
    /// One of which only the time is known, as in a trace of release 1.0.
    pub fn bare(span: Span) -> Self {
        Self {
            span,
            ..Self::default()
        }
    }

    /// Whether more than its time is known.
    pub fn is_described(&self) -> bool {
        *self != Self::bare(self.span)
    }
}

impl Tokens {
    /// The counts in the order of the fields.
    pub fn new(
        fresh: Option<u32>,
        cached: Option<u32>,
        output: Option<u32>,
        reasoning: Option<u32>,
    ) -> Self {
        Self {
            fresh,
            cached,
            output,
            reasoning,
        }
    }

    /// The size of the context: all the input. A provider with no cache says nothing of one.
    pub fn context(self) -> Option<u32> {
        Some(self.fresh?.saturating_add(self.cached.unwrap_or(0)))
    }

    /// These counts, with `earlier` ones where they have none.
    pub(crate) fn or(self, earlier: Self) -> Self {
        Self {
            fresh: self.fresh.or(earlier.fresh),
            cached: self.cached.or(earlier.cached),
            output: self.output.or(earlier.output),
            reasoning: self.reasoning.or(earlier.reasoning),
        }
    }
}

/// A count stays unknown only if it is so on both sides.
impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        let sum = |a: Option<u32>, b| a.into_iter().chain(b).reduce(u32::saturating_add);
        *self = Self {
            fresh: sum(self.fresh, other.fresh),
            cached: sum(self.cached, other.cached),
            output: sum(self.output, other.output),
            reasoning: sum(self.reasoning, other.reasoning),
        };
    }
}
