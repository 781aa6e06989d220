//! Efficiency Findings: fixed detectors that look for avoidable work in one task, and totals across tasks.
//!
//! A false finding costs more than a missed one, since it can end up in a system prompt. So wherever the
//! evidence is incomplete, a detector stays silent.
//!
//! ```
//! use tooltime_core::*;
//! use tooltime_detect::{Thresholds, detect};
//!
//! let at = Timestamp::from_unix_millis;
//! let task = Task::new(Id::new("task")?, Id::new("session")?, Mode::Analytics);
//! let mut recorder = Recorder::start(at(0), task, Place::new("/shop"), Key::new([7; 32]));
//! for (id, start) in [("a", 0), ("b", 5_000)] {
//!     recorder.record(at(start), Event::CallStart { id, tool: "bash" });
//!     recorder.record(at(start), Event::CallInput { id, input: &Input::command("cargo clippy") });
//!     recorder.record(at(start + 4_000), CallEnd::new(id, Ending::Succeeded).into());
//! }
//! let (mut trace, evidence) = recorder.finish(at(10_000), Outcome::Completed);
//! detect(&mut trace, &evidence, Thresholds::default());
//!
//! assert_eq!(trace.findings[0].code, FindingCode::RepeatExpensiveIdentical);
//! assert_eq!(trace.suspected_waste_ms, Millis::new(4_000));
//! # Ok::<(), Invalid>(())
//! ```

mod detectors;
mod runs;
mod totals;

use rustc_hash::FxHashMap;
use tooltime_core::{Confidence, Evidence, Finding, FindingCode, Millis, TaskTrace};

pub use self::detectors::Explanation;
use self::detectors::{DETECTORS, Hits};
use self::runs::Runs;
pub use self::totals::{FindingTotal, totals};

/// When a call is slow, and when it is expensive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thresholds {
    slow: Millis,
    expensive: Millis,
}

impl Thresholds {
    /// A call is slow from `slow`, and expensive from that or two seconds, whichever is less.
    pub fn new(slow: Millis) -> Self {
        Self { slow, expensive: slow.min(Millis::new(2_000)) }
    }
}

impl Default for Thresholds {
    fn default() -> Self {
        Self::new(Millis::new(5_000))
    }
}

/// Sets the trace's findings and its Suspected Avoidable Wall Time.
pub fn detect(trace: &mut TaskTrace, evidence: &Evidence, thresholds: Thresholds) {
    let runs = Runs::new(trace, evidence, thresholds);
    let mut findings = Vec::new();
    for detector in DETECTORS {
        let mut hits = Hits::default();
        (detector.check)(&runs, &mut hits);
        for (confidence, mut sequences) in [(Confidence::High, hits.high), (Confidence::Medium, hits.medium)]
        {
            if sequences.is_empty() {
                continue;
            }
            sequences.sort_unstable();
            let round_trip = round_trip(trace, evidence, &sequences);
            let suspected = trace.wall_time_of(&sequences);
            let mut finding = Finding::new(detector.code, confidence, sequences, suspected);
            finding.round_trip_ms = Some(round_trip).filter(|&time| time > Millis::ZERO);
            findings.push(finding);
        }
    }
    trace.suspected_waste_ms = trace.suspected_time(&findings);
    trace.findings = findings;
}

/// What a finding means, in plain words.
pub fn explain(code: FindingCode) -> &'static Explanation {
    &DETECTORS.iter().find(|detector| detector.code == code).expect("every code has a detector").explanation
}

/// The model time of the turns that made only these calls.
fn round_trip(trace: &TaskTrace, evidence: &Evidence, sequences: &[u32]) -> Millis {
    let mut only_these = FxHashMap::default();
    for (call, seen) in trace.calls.iter().zip(&evidence.calls) {
        if let Some(turn) = seen.turn {
            *only_these.entry(turn).or_insert(true) &= sequences.binary_search(&call.sequence).is_ok();
        }
    }
    only_these
        .into_iter()
        .filter(|&(_, only)| only)
        .filter_map(|(turn, _)| evidence.turns.get(turn).copied())
        .sum()
}
