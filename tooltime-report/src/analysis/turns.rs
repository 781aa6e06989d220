//! What the model's turns were for.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use tooltime_core::{Millis, ModelTurn, Purpose, TaskTrace};

use super::percentile;

/// The agent's own turns, whose time is the cause `modelMs`. A subagent's turns are part of a call.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Turns {
    pub turn_count: u64,
    /// Those that made any call.
    pub calling_turn_count: u64,
    pub single_call_turn_count: u64,
    /// The median turn that made one read, command or poll: what a call costs beside its own time.
    pub round_trip_ms: Option<Millis>,
    /// The most time first.
    pub purposes: Vec<PurposeRow>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PurposeRow {
    pub purpose: Purpose,
    pub turn_count: u64,
    pub model_ms: Millis,
    pub median_ms: Millis,
}

impl Turns {
    pub(super) fn of<'a>(traces: impl Iterator<Item = &'a TaskTrace>) -> Self {
        let mut turns = Self::default();
        let mut by_purpose = BTreeMap::<Purpose, Vec<Millis>>::new();
        let mut round_trips = Vec::new();
        for turn in traces.flat_map(TaskTrace::own_turns) {
            let Some(purpose) = turn.purpose else {
                continue;
            };
            let time = turn.span.duration();
            turns.turn_count += 1;
            turns.calling_turn_count += u64::from(turn.call_count > 0);
            turns.single_call_turn_count += u64::from(turn.call_count == 1);
            by_purpose.entry(purpose).or_default().push(time);
            if is_round_trip(turn) {
                round_trips.push(time);
            }
        }
        turns.round_trip_ms = percentile(&mut round_trips, 50);
        for (purpose, mut times) in by_purpose {
            turns.purposes.push(PurposeRow {
                purpose,
                turn_count: times.len() as u64,
                model_ms: times.iter().copied().sum(),
                median_ms: percentile(&mut times, 50).unwrap_or_default(),
            });
        }
        turns.purposes.sort_by_key(|row| Reverse(row.model_ms));
        turns
    }

    pub(crate) fn time(&self) -> Millis {
        self.purposes.iter().map(|row| row.model_ms).sum()
    }
}

/// Whether a turn made one call and wrote little. An edit's turn is long because of what it writes.
pub(crate) fn is_round_trip(turn: &ModelTurn) -> bool {
    let writes_little = matches!(
        turn.purpose,
        Some(Purpose::Read | Purpose::Command | Purpose::Poll)
    );
    turn.call_count == 1 && writes_little && !turn.inferred
}

pub(crate) fn purpose_name(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::Answer => "the final answer",
        Purpose::Poll => "polling",
        Purpose::Recover => "recovering from a failed call",
        Purpose::Edit => "writing edits",
        Purpose::Read => "reading",
        Purpose::Command => "running commands",
        _ => "other tools",
    }
}
