//! Findings in plain words.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::Serialize;
use tooltime_core::format::{count, duration};
use tooltime_core::{Finding, Millis, TaskTrace};
use tooltime_detect::{FindingTotal, avoidable_time, explain, totals};

use super::usage::{RealCommand, command_charges, real_commands};
use crate::Entry;

const COMMANDS_SHOWN: usize = 3;

#[derive(Debug, Serialize)]
pub(crate) struct FindingRow<'a> {
    #[serde(flatten)]
    pub total: FindingTotal,
    pub happened: &'static str,
    pub instead: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<RealCommand<'a>>,
}

impl FindingRow<'_> {
    /// What it cost, as a sentence.
    pub(crate) fn cost(&self) -> String {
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
pub(crate) fn avoidable_time_of<'a>(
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
    time
}

pub(super) fn rows(entries: &[Entry]) -> Vec<FindingRow<'_>> {
    let row = |total: FindingTotal| {
        let is_this = |finding: &&Finding| {
            (finding.code, finding.confidence) == (total.code, total.confidence)
        };
        let calls = entries
            .iter()
            .filter(|entry| !entry.commands.is_empty())
            .flat_map(|entry| {
                let sequences = entry
                    .trace
                    .findings
                    .iter()
                    .filter(is_this)
                    .flat_map(|it| &it.call_sequences);
                let sequences: BTreeSet<u32> = sequences.copied().collect();
                let charges = if sequences.is_empty() {
                    Vec::new()
                } else {
                    command_charges(&entry.trace)
                };
                let referred = charges
                    .into_iter()
                    .filter(move |it| sequences.contains(&it.call.sequence));
                referred.map(move |charged| (entry, charged))
            });
        let (commands, explanation) = (real_commands(calls, COMMANDS_SHOWN), explain(total.code));
        FindingRow {
            total,
            happened: explanation.happened,
            instead: explanation.instead,
            commands,
        }
    };
    totals(entries.iter().map(|entry| &entry.trace))
        .into_iter()
        .map(row)
        .collect()
}
