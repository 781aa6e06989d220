//! What the model's turns were for.

pub(super) mod table;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use tooltime_core::{Millis, ModelTurn, Purpose, TaskTrace};

use crate::accumulate::merge_fields;
use crate::distribution::Distribution;

/// The agent's own turns, whose time is the cause `modelMs`. A subagent's turns are part of a call.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Turns {
    pub turn_count: u64,
    /// Those that made any call.
    pub calling_turn_count: u64,
    pub single_call_turn_count: u64,
    /// The median turn that made one read, command or poll: what a call costs beside its own time.
    pub round_trip_ms: Option<Millis>,
    /// The part of their time that the causes give to something else, as to a call that began before its response ended.
    pub overlap_ms: Millis,
    /// The most time first.
    pub purposes: Vec<PurposeRow>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PurposeRow {
    pub purpose: Purpose,
    pub turn_count: u64,
    pub model_ms: Millis,
    pub median_ms: Millis,
}

#[derive(Default)]
pub(super) struct TurnSums {
    calling_turn_count: u64,
    single_call_turn_count: u64,
    round_trips: Distribution,
    overlap_ms: Millis,
    by_purpose: BTreeMap<Purpose, PurposeSum>,
}

#[derive(Default)]
struct PurposeSum {
    model_ms: Millis,
    times: Distribution,
}

merge_fields!(TurnSums {
    calling_turn_count,
    single_call_turn_count,
    round_trips,
    overlap_ms,
    by_purpose
});
merge_fields!(PurposeSum { model_ms, times });

impl TurnSums {
    /// A turn whose purpose is not known is in none of these figures.
    pub(super) fn add(&mut self, trace: &TaskTrace) {
        let mut all = Millis::ZERO;
        for turn in trace.own_turns() {
            let Some(purpose) = turn.purpose else {
                continue;
            };
            let time = turn.span.duration();
            self.calling_turn_count += u64::from(turn.call_count > 0);
            self.single_call_turn_count += u64::from(turn.call_count == 1);
            if is_round_trip(turn) {
                self.round_trips.add_time(time);
            }
            let sum = self.by_purpose.entry(purpose).or_default();
            sum.model_ms += time;
            sum.times.add_time(time);
            all += time;
        }
        self.overlap_ms += all - trace.causes.unwrap_or_default().model_ms;
    }

    pub(super) fn finish(mut self) -> Turns {
        let mut purposes = Vec::with_capacity(self.by_purpose.len());
        for (purpose, mut sum) in self.by_purpose {
            purposes.push(PurposeRow {
                purpose,
                turn_count: sum.times.count(),
                model_ms: sum.model_ms,
                median_ms: sum.times.time_at(50),
            });
        }
        purposes.sort_by_key(|row| Reverse(row.model_ms));
        Turns {
            turn_count: purposes.iter().map(|row| row.turn_count).sum(),
            calling_turn_count: self.calling_turn_count,
            single_call_turn_count: self.single_call_turn_count,
            round_trip_ms: self.round_trips.percentile(50).map(Millis::new),
            overlap_ms: self.overlap_ms,
            purposes,
        }
    }
}

/// Whether a turn made one call and wrote little. An edit's turn is long because of what it writes.
fn is_round_trip(turn: &ModelTurn) -> bool {
    let writes_little = matches!(
        turn.purpose,
        Some(Purpose::Read | Purpose::Command | Purpose::Poll)
    );
    turn.call_count == 1 && writes_little && !turn.inferred
}
