//! Time and tokens by model and effort.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use tooltime_core::{Effort, Millis, ModelName, ModelTurn, TaskTrace, Tokens};

use super::fit::Estimate;
use super::percentile;

/// The turns of one model at one effort. What no turn's host said is `None`.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ModelRow {
    pub model: Option<ModelName>,
    pub effort: Option<Effort>,
    pub turn_count: u64,
    pub model_ms: Millis,
    /// The part of `model_ms` inside subagents, which the causes count as the time of a tool.
    pub subagent_ms: Millis,
    pub median_ms: Millis,
    /// The turns whose output was counted.
    pub counted_turn_count: u64,
    pub output_tokens: Option<u64>,
    pub reasoning_tokens: Option<u64>,
    pub fresh_input_tokens: Option<u64>,
    pub cached_input_tokens: Option<u64>,
    /// Output over the whole time of the counted turns, the wait for the first token included.
    pub tokens_per_second: Option<f64>,
    pub thinking_ms: Option<Millis>,
    /// Of `model_ms`.
    pub thinking_share: Option<f64>,
    /// Of all input.
    pub cached_share: Option<f64>,
    pub estimate: Option<Estimate>,
}

/// The most time first.
pub(super) fn rows<'a>(traces: impl Iterator<Item = &'a TaskTrace>) -> Vec<ModelRow> {
    let mut by_model = BTreeMap::<_, Vec<&ModelTurn>>::new();
    for turn in traces.flat_map(|trace| &trace.model_turns) {
        by_model
            .entry((turn.model.as_ref(), turn.effort))
            .or_default()
            .push(turn);
    }
    let mut rows: Vec<ModelRow> = by_model.values().map(|turns| ModelRow::of(turns)).collect();
    rows.sort_by_key(|row| Reverse(row.model_ms));
    rows
}

/// The model that took most of the time of the agent's own turns.
pub(crate) fn main_model(trace: &TaskTrace) -> Option<&ModelName> {
    let mut times = BTreeMap::<&ModelName, Millis>::new();
    for turn in trace.own_turns() {
        if let Some(model) = &turn.model {
            *times.entry(model).or_default() += turn.span.duration();
        }
    }
    times
        .into_iter()
        .max_by_key(|&(_, time)| time)
        .map(|(model, _)| model)
}

impl ModelRow {
    fn of(turns: &[&ModelTurn]) -> Self {
        let mut times: Vec<Millis> = turns.iter().map(|turn| turn.span.duration()).collect();
        let model_ms: Millis = times.iter().copied().sum();
        let in_subagents = turns.iter().filter(|turn| turn.parent.is_some());
        let tokens = |kind: fn(&Tokens) -> Option<u32>| {
            sum_of_known(turns.iter().map(|turn| kind(&turn.tokens).map(u64::from)))
        };
        let thinking = sum_of_known(turns.iter().map(|turn| turn.thinking_ms.map(Millis::get)));
        let rates = Rates::of_all(turns);
        Self {
            model: turns[0].model.clone(),
            effort: turns[0].effort,
            turn_count: turns.len() as u64,
            model_ms,
            subagent_ms: in_subagents.map(|turn| turn.span.duration()).sum(),
            median_ms: percentile(&mut times, 50).unwrap_or_default(),
            counted_turn_count: turns
                .iter()
                .filter(|turn| turn.tokens.output.is_some())
                .count() as u64,
            output_tokens: tokens(|tokens| tokens.output),
            reasoning_tokens: tokens(|tokens| tokens.reasoning),
            fresh_input_tokens: tokens(|tokens| tokens.fresh),
            cached_input_tokens: tokens(|tokens| tokens.cached),
            tokens_per_second: ratio(
                rates.speed_tokens.saturating_mul(1_000),
                rates.speed_ms.get(),
            ),
            thinking_ms: thinking.map(Millis::new),
            thinking_share: thinking.and_then(|thinking| ratio(thinking, model_ms.get())),
            cached_share: ratio(rates.cached_tokens, rates.input_tokens),
            estimate: Estimate::of(turns),
        }
    }

    pub(crate) fn model_name(&self) -> &str {
        self.model.as_ref().map_or("unknown", ModelName::as_str)
    }
}

fn sum_of_known(values: impl Iterator<Item = Option<u64>>) -> Option<u64> {
    values.flatten().reduce(u64::saturating_add)
}

/// To three decimals.
fn ratio(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| (part as f64 / whole as f64 * 1_000.0).round() / 1_000.0)
}

/// What turns add to the two sides of a speed, and of the share of input from the cache.
#[derive(Clone, Copy, Default)]
pub(crate) struct Rates {
    pub speed_tokens: u64,
    pub speed_ms: Millis,
    pub cached_tokens: u64,
    pub input_tokens: u64,
}

impl Rates {
    /// A turn adds to a rate only if both of its sides are known.
    pub(crate) fn of(turn: &ModelTurn) -> Self {
        let mut rates = Self::default();
        if let Some(output) = turn.tokens.output.filter(|_| !turn.inferred) {
            rates.speed_tokens = output.into();
            rates.speed_ms = turn.span.duration();
        }
        if let (Some(fresh), Some(cached)) = (turn.tokens.fresh, turn.tokens.cached) {
            rates.cached_tokens = cached.into();
            rates.input_tokens = u64::from(cached) + u64::from(fresh);
        }
        rates
    }

    fn of_all(turns: &[&ModelTurn]) -> Self {
        let mut sum = Self::default();
        for rates in turns.iter().map(|turn| Self::of(turn)) {
            sum.speed_tokens += rates.speed_tokens;
            sum.speed_ms += rates.speed_ms;
            sum.cached_tokens += rates.cached_tokens;
            sum.input_tokens += rates.input_tokens;
        }
        sum
    }
}
