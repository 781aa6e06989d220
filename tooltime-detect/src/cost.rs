//! What avoiding a finding's calls could have saved.

use tooltime_core::{Call, Finding, FindingCode, Millis, TaskTrace, Timing, union};

/// The time in which a finding's calls really ran, and the round trips to the model that made only them.
///
/// Unlike Suspected Avoidable Wall Time it holds no approval, no unclear time and no upper bound. Promotion rests on it.
pub fn avoidable_time(trace: &TaskTrace, finding: &Finding) -> Millis {
    let round_trips = finding.round_trip_ms.unwrap_or_default();
    let calls: Vec<&Call> = finding
        .call_sequences
        .iter()
        .filter_map(|&sequence| trace.call(sequence))
        .collect();
    if calls.is_empty() {
        // The trace has lost its calls, so only their spans are known.
        return finding.suspected_waste_ms + round_trips;
    }
    if finding.code == FindingCode::WaitPolling {
        return delay_of_polling(&calls, round_trips);
    }
    let measured = calls.iter().filter(|call| call.timing != Timing::Bounded);
    union(measured.map(|call| call.run_span())) + round_trips
}

/// The awaited work ran all the while, so a streak of polls delays the task only at its end: by one round trip, and
/// on average by half of the last sleep.
fn delay_of_polling(calls: &[&Call], round_trips: Millis) -> Millis {
    let one_round_trip = Millis::new(round_trips.get() / calls.len() as u64);
    // A script around each poll takes a number of its own.
    let is_next =
        |a: &&Call, b: &&Call| b.sequence <= a.sequence + 1 || b.parent == Some(a.sequence + 1);
    let mut delay = Millis::ZERO;
    for streak in calls.chunk_by(is_next) {
        delay += one_round_trip;
        let last = streak[streak.len() - 1];
        if last.label.is_some_and(|label| label.as_str() == "sleep") {
            delay += Millis::new(last.run_time().get() / 2);
        }
    }
    delay
}
