//! The tokens of versions that have no usage records. A message has its output, and the rest is told only at a shutdown.

use tooltime_core::Tokens;

use crate::lines::json::Json;
use crate::lines::token_count;

#[derive(Default)]
pub(super) struct Totals {
    /// What the last shutdown told. The next includes it, also after a resume.
    told: Counts,
    /// Whether the turns since then have all their tokens.
    pub are_in_turns: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Counts {
    /// With the cached part.
    input: u32,
    cached: u32,
    reasoning: u32,
}

impl Totals {
    /// Takes a shutdown's record, and gives the tokens since the one before that no turn has.
    pub(super) fn news(&mut self, shutdown: Json<'_>) -> Tokens {
        let total = |key| {
            let models = shutdown.get("modelMetrics").values();
            let counts = models.filter_map(|model| token_count(model.get("usage").get(key)));
            counts.fold(0, u32::saturating_add)
        };
        let now = Counts {
            input: total("inputTokens"),
            cached: total("cacheReadTokens"),
            reasoning: total("reasoningTokens"),
        };
        let before = std::mem::replace(&mut self.told, now);
        let new = Counts {
            input: now.input.saturating_sub(before.input),
            cached: now.cached.saturating_sub(before.cached),
            reasoning: now.reasoning.saturating_sub(before.reasoning),
        };
        if std::mem::take(&mut self.are_in_turns) || new == Counts::default() {
            return Tokens::default();
        }
        Tokens {
            fresh: Some(new.input.saturating_sub(new.cached)),
            cached: Some(new.cached),
            output: None,
            reasoning: Some(new.reasoning),
        }
    }
}
