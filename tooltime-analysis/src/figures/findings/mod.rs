//! Findings in plain words.

pub(super) mod table;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use tooltime_core::format::{count, duration};
use tooltime_core::{Confidence, Finding, FindingCode, Millis, TaskRecord, TaskTrace};
use tooltime_detect::{FindingTotal, FindingTotals, avoidable_time, explain};

use super::Charged;
use super::usage::{CommandSums, RealCommand};
use crate::accumulate::merge_fields;

const COMMANDS_SHOWN: usize = 3;

#[derive(Debug, Serialize)]
pub struct FindingRow {
    #[serde(flatten)]
    pub total: FindingTotal,
    pub happened: &'static str,
    pub instead: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<RealCommand>,
}

impl FindingRow {
    /// What it cost, as a sentence.
    pub fn cost(&self) -> String {
        let total = &self.total;
        let cost = format!(
            "{} avoidable in {}",
            duration(total.avoidable_ms),
            count(total.task_count, "task")
        );
        match total.round_trip_ms {
            Millis::ZERO => format!("{cost}."),
            _ => format!("{cost}, with its round trips to the model."),
        }
    }
}

/// The avoidable time of some of a task's findings. A call that several refer to counts once, for the largest.
pub fn avoidable_time_of<'a>(
    trace: &TaskTrace,
    findings: impl IntoIterator<Item = &'a Finding>,
) -> Millis {
    let mut findings: Vec<Finding> = findings.into_iter().cloned().collect();
    findings.sort_by_cached_key(|finding| Reverse(avoidable_time(trace, finding)));
    let (mut counted, mut time) = (BTreeSet::new(), Millis::ZERO);
    for mut finding in findings {
        let all = finding.call_sequences.len() as u64;
        finding
            .call_sequences
            .retain(|&sequence| counted.insert(sequence));
        let new = finding.call_sequences.len() as u64;
        if new > 0 {
            let share = new as f64 / all as f64;
            finding.round_trip_ms = finding
                .round_trip_ms
                .map(|trips| Millis::round(trips.get() as f64 * share));
            time += avoidable_time(trace, &finding);
        }
    }
    // Subagents can waste time side by side.
    time.min(trace.active_time())
}

#[derive(Default)]
pub(super) struct FindingSums {
    totals: FindingTotals,
    commands: BTreeMap<(FindingCode, Confidence), CommandSums>,
}

merge_fields!(FindingSums { totals, commands });

impl FindingSums {
    pub(super) fn add(&mut self, record: &TaskRecord, as_commands: &[Charged<'_>]) {
        self.totals.add(&record.trace);
        if record.commands.is_empty() {
            return;
        }
        let mut referred = BTreeMap::<_, BTreeSet<u32>>::new();
        for finding in &record.trace.findings {
            let calls = referred
                .entry((finding.code, finding.confidence))
                .or_default();
            calls.extend(&finding.call_sequences);
        }
        for (kind, calls) in referred {
            let charges = as_commands
                .iter()
                .filter(|charged| calls.contains(&charged.call.sequence))
                // Nobody waited for a command's life in the background, so a finding does not count it.
                .map(|charged| Charged {
                    time: charged.time - charged.background,
                    background: Millis::ZERO,
                    ..*charged
                });
            self.commands.entry(kind).or_default().add(record, charges);
        }
    }

    pub(super) fn rows(mut self) -> Vec<FindingRow> {
        let mut rows = Vec::new();
        for total in self.totals.into_ranked() {
            let commands = self
                .commands
                .remove(&(total.code, total.confidence))
                .unwrap_or_default();
            let explanation = explain(total.code);
            rows.push(FindingRow {
                total,
                happened: explanation.happened,
                instead: explanation.instead,
                commands: commands.slowest(COMMANDS_SHOWN),
            });
        }
        rows
    }
}
