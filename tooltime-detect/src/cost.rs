//! What avoiding a finding's calls could have saved.

use tooltime_core::{Call, Finding, FindingCode, Millis, TaskTrace, Timing, union};

/// The time in which a finding's calls really ran, and the round trips to the model that made only them.
///
/// Unlike Suspected Avoidable Wall Time it holds no approval, no unclear time and no upper bound. Promotion rests on it.
pub fn avoidable_time(trace: &TaskTrace, finding: &Finding) -> Millis {
    let calls = calls_of(trace, finding);
    let run_time = if calls.is_empty() {
        // The trace has lost its calls, so only their spans are known.
        finding.suspected_waste_ms
    } else if finding.code == FindingCode::WaitPolling {
        streaks(&calls).map(oversleeping).sum()
    } else {
        let measured = calls.iter().filter(|call| call.timing != Timing::Bounded);
        union(measured.map(|call| call.run_span()))
    };
    run_time + avoidable_round_trips(trace, finding)
}

/// The part of [`avoidable_time`] that is the model's.
pub fn avoidable_round_trips(trace: &TaskTrace, finding: &Finding) -> Millis {
    let all = finding.round_trip_ms.unwrap_or_default();
    if finding.code != FindingCode::WaitPolling {
        return all;
    }
    // The awaited work ran all the while, so a streak of polls delays the task only at its end.
    let calls = calls_of(trace, finding);
    match all.get().checked_div(calls.len() as u64) {
        Some(one) => Millis::new(one * streaks(&calls).count() as u64),
        None => all,
    }
}

fn calls_of<'a>(trace: &'a TaskTrace, finding: &Finding) -> Vec<&'a Call> {
    let sequences = finding.call_sequences.iter();
    sequences
        .filter_map(|&sequence| trace.call(sequence))
        .collect()
}

fn streaks<'a>(calls: &'a [&'a Call]) -> impl Iterator<Item = &'a [&'a Call]> {
    // A script around each poll takes a number of its own.
    calls.chunk_by(|a, b| b.sequence <= a.sequence + 1 || b.parent == Some(a.sequence + 1))
}

/// On average, the awaited work ends halfway through the last sleep.
fn oversleeping(streak: &[&Call]) -> Millis {
    let is_sleep = |call: &&&Call| call.label.is_some_and(|label| label.as_str() == "sleep");
    let sleep = streak.last().filter(is_sleep);
    sleep.map_or(Millis::ZERO, |sleep| {
        Millis::new(sleep.run_time().get() / 2)
    })
}
