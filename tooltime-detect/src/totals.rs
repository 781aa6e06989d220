//! Findings added up across tasks.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use tooltime_core::{Confidence, FindingCode, Millis, RuleId, TaskTrace, Timestamp};

use crate::{avoidable_round_trips, avoidable_time};

/// All findings of one code and confidence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FindingTotal {
    /// What was seen.
    pub code: FindingCode,
    /// How much weight it carries.
    pub confidence: Confidence,
    /// The Guidance Rule that answers it.
    pub guidance_id: RuleId,
    /// Tasks affected.
    pub task_count: u64,
    /// Findings. A task of the TypeScript extension can have several of one code.
    pub occurrence_count: u64,
    /// Calls referred to.
    pub call_count: u64,
    /// Suspected time.
    pub total_waste_ms: Millis,
    /// The part of `avoidable_ms` that is the model's: the turns that made only those calls.
    pub round_trip_ms: Millis,
    /// What avoiding them could have saved: the sum of their [`avoidable_time`].
    pub avoidable_ms: Millis,
    /// The end of the latest task affected.
    pub last_seen_at: Timestamp,
}

/// The findings of any number of tasks.
#[derive(Clone, Debug, Default)]
pub struct FindingTotals(Vec<FindingTotal>);

/// Adds up the findings of these traces, the most avoidable time first.
pub fn totals<'a>(traces: impl IntoIterator<Item = &'a TaskTrace>) -> Vec<FindingTotal> {
    let mut totals = FindingTotals::default();
    traces.into_iter().for_each(|trace| totals.add(trace));
    totals.into_ranked()
}

impl FindingTotals {
    /// Counts a task's findings.
    pub fn add(&mut self, trace: &TaskTrace) {
        for (index, finding) in trace.findings.iter().enumerate() {
            let (code, confidence) = (finding.code, finding.confidence);
            let mut earlier = trace.findings[..index].iter().rev();
            let is_repeat =
                earlier.any(|other| (other.code, other.confidence) == (code, confidence));
            self.extend([FindingTotal {
                code,
                confidence,
                guidance_id: code.rule(),
                task_count: u64::from(!is_repeat),
                occurrence_count: 1,
                call_count: finding.call_sequences.len() as u64,
                total_waste_ms: finding.suspected_waste_ms,
                round_trip_ms: avoidable_round_trips(trace, finding),
                avoidable_ms: avoidable_time(trace, finding),
                last_seen_at: trace.completed_at,
            }]);
        }
    }

    /// The most avoidable time first.
    pub fn into_ranked(mut self) -> Vec<FindingTotal> {
        self.0
            .sort_by_key(|total| (Reverse(total.avoidable_ms), total.code, total.confidence));
        self.0
    }
}

/// Adds the totals of other tasks.
impl Extend<FindingTotal> for FindingTotals {
    fn extend<I: IntoIterator<Item = FindingTotal>>(&mut self, totals: I) {
        for other in totals {
            let is_alike = |sum: &&mut FindingTotal| {
                (sum.code, sum.confidence) == (other.code, other.confidence)
            };
            match self.0.iter_mut().find(is_alike) {
                Some(sum) => sum.add(&other),
                None => self.0.push(other),
            }
        }
    }
}

impl FindingTotal {
    /// Whether it is worth less than five seconds, and so not worth a reader's time.
    pub fn is_minor(&self) -> bool {
        self.avoidable_ms < Millis::new(5_000)
    }

    fn add(&mut self, other: &Self) {
        self.task_count += other.task_count;
        self.occurrence_count += other.occurrence_count;
        self.call_count += other.call_count;
        self.total_waste_ms += other.total_waste_ms;
        self.round_trip_ms += other.round_trip_ms;
        self.avoidable_ms += other.avoidable_ms;
        self.last_seen_at = self.last_seen_at.max(other.last_seen_at);
    }
}
