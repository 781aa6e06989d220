//! Findings added up across tasks.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use tooltime_core::{Confidence, FindingCode, Millis, RuleId, TaskTrace, Timestamp};

use crate::avoidable_time;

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
    /// Model time of the turns that made only those calls.
    pub round_trip_ms: Millis,
    /// What avoiding them could have saved: the sum of their [`avoidable_time`].
    pub avoidable_ms: Millis,
    /// The end of the latest task affected.
    pub last_seen_at: Timestamp,
}

/// Adds up the findings of these traces, the most avoidable time first.
pub fn totals<'a>(traces: impl IntoIterator<Item = &'a TaskTrace>) -> Vec<FindingTotal> {
    // Each total with the last task that it counted.
    let mut totals: Vec<(FindingTotal, usize)> = Vec::new();
    for (task, trace) in (1..).zip(traces) {
        for finding in &trace.findings {
            let (code, confidence) = (finding.code, finding.confidence);
            let known = totals
                .iter()
                .position(|(total, _)| (total.code, total.confidence) == (code, confidence));
            let index = known.unwrap_or_else(|| {
                totals.push((FindingTotal::empty(code, confidence), 0));
                totals.len() - 1
            });
            let (total, last_task) = &mut totals[index];
            if *last_task != task {
                *last_task = task;
                total.task_count += 1;
            }
            total.occurrence_count += 1;
            total.call_count += finding.call_sequences.len() as u64;
            total.total_waste_ms += finding.suspected_waste_ms;
            total.round_trip_ms += finding.round_trip_ms.unwrap_or_default();
            total.avoidable_ms += avoidable_time(trace, finding);
            total.last_seen_at = total.last_seen_at.max(trace.completed_at);
        }
    }
    totals.sort_by_key(|(total, _)| (Reverse(total.avoidable_ms), total.code, total.confidence));
    totals.into_iter().map(|(total, _)| total).collect()
}

impl FindingTotal {
    /// Whether it is worth less than five seconds, and so not worth a reader's time.
    pub fn is_minor(&self) -> bool {
        self.avoidable_ms < Millis::new(5_000)
    }

    fn empty(code: FindingCode, confidence: Confidence) -> Self {
        Self {
            code,
            confidence,
            guidance_id: code.rule(),
            task_count: 0,
            occurrence_count: 0,
            call_count: 0,
            total_waste_ms: Millis::ZERO,
            round_trip_ms: Millis::ZERO,
            avoidable_ms: Millis::ZERO,
            last_seen_at: Timestamp::default(),
        }
    }
}
