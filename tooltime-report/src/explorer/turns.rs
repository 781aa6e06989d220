//! What each of the model's turns adds to the tables.

use serde::Serialize;
use tooltime_analysis::figures::{Rates, is_round_trip, purpose_name, thinking_times};
use tooltime_core::{Effort, Millis, ModelName, ModelTurn, TaskTrace};

use super::catalogue::Catalogue;
use super::is_off;

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TurnKind {
    /// Its row in the table of models.
    model: String,
    /// Its row in the table of purposes, which has only the agent's own turns.
    #[serde(skip_serializing_if = "Option::is_none")]
    purpose: Option<&'static str>,
    #[serde(skip_serializing_if = "is_off")]
    makes_calls: bool,
    #[serde(skip_serializing_if = "is_off")]
    makes_one_call: bool,
    #[serde(skip_serializing_if = "is_off")]
    is_round_trip: bool,
    /// Whether its output and its time count in tokens a second.
    #[serde(skip_serializing_if = "is_off")]
    gives_speed: bool,
    #[serde(skip_serializing_if = "is_off")]
    in_subagent: bool,
    #[serde(skip_serializing_if = "is_off")]
    inferred: bool,
}

/// Its kind, start, length and usage.
#[derive(Serialize)]
pub(super) struct TurnFacts(
    usize,
    Millis,
    Millis,
    #[serde(skip_serializing_if = "TurnTokens::is_unknown")] TurnTokens,
);

/// Output tokens and thinking time, then what it adds to the cached tokens and to all input.
#[derive(Default, PartialEq, Serialize)]
struct TurnTokens(Option<u32>, Option<Millis>, u64, u64);

impl TurnTokens {
    fn is_unknown(&self) -> bool {
        *self == Self::default()
    }
}

pub(super) fn facts(trace: &TaskTrace, kinds: &mut Catalogue<TurnKind>) -> Vec<TurnFacts> {
    let facts = |(turn, thinking): (&ModelTurn, Option<Millis>)| {
        let rates = Rates::of(turn);
        let in_subagent = turn.parent.is_some();

        let kind = kinds.index(TurnKind {
            model: name(turn.model.as_ref(), turn.effort),
            purpose: turn.purpose.filter(|_| !in_subagent).map(purpose_name),
            makes_calls: turn.call_count > 0,
            makes_one_call: turn.call_count == 1,
            is_round_trip: is_round_trip(turn),
            gives_speed: rates.speed_tokens > 0 || rates.speed_ms > Millis::ZERO,
            in_subagent,
            inferred: turn.inferred,
        });
        let usage = TurnTokens(
            turn.tokens.output,
            thinking,
            rates.cached_tokens,
            rates.input_tokens,
        );
        TurnFacts(kind, turn.span.start(), turn.span.duration(), usage)
    };
    trace
        .model_turns
        .iter()
        .zip(thinking_times(trace))
        .map(facts)
        .collect()
}

pub(super) fn name(model: Option<&ModelName>, effort: Option<Effort>) -> String {
    let model = model.map_or("unknown", ModelName::as_str);
    match effort {
        Some(effort) => format!("{model} {effort}"),
        None => model.into(),
    }
}
