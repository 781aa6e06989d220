//! What a reader must know before trusting the figures.

use std::fmt;

use serde::Serialize;
use tooltime_core::{Agent, Millis};

use super::Options;
use crate::Entry;
use crate::format::{count, duration};

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub(crate) enum Caveat {
    NoSplit { task_count: u64, task_wall_ms: Millis },
    InferredTiming { call_count: u64, call_ms: Millis },
    UnmarkedApprovals { task_count: u64 },
    DroppedCalls { call_count: u64 },
    SkippedLines { line_count: u64 },
    OlderTasks { task_count: u64 },
}

pub(super) fn of(entries: &[Entry], options: &Options) -> Vec<Caveat> {
    let traces = || entries.iter().map(|entry| &entry.trace);
    let tally = |(count, sum): (u64, Millis), time| (count + 1, sum + time);
    let unsplit = traces().filter(|trace| trace.split.is_none()).map(|trace| trace.task_wall_ms);
    let (task_count, task_wall_ms) = unsplit.fold(Default::default(), tally);
    let inferred = traces().flat_map(|trace| &trace.calls).filter(|call| call.inferred);
    let (call_count, call_ms) = inferred.map(|call| call.duration_ms).fold(Default::default(), tally);
    let dropped = traces().map(|trace| u64::from(trace.dropped_call_count)).sum();
    let unmarked = traces().filter(|trace| trace.host == Agent::ClaudeCode).count() as u64;
    [
        (task_count, Caveat::NoSplit { task_count, task_wall_ms }),
        (call_count, Caveat::InferredTiming { call_count, call_ms }),
        (unmarked, Caveat::UnmarkedApprovals { task_count: unmarked }),
        (dropped, Caveat::DroppedCalls { call_count: dropped }),
        (options.skipped_lines, Caveat::SkippedLines { line_count: options.skipped_lines }),
        (options.left_out, Caveat::OlderTasks { task_count: options.left_out }),
    ]
    .into_iter()
    .filter_map(|(affected, caveat)| (affected > 0).then_some(caveat))
    .collect()
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NoSplit { task_count, task_wall_ms } => write!(
                f,
                "No split for {} ({}): older traces and Remote Traces have none.",
                count(task_count, "task"),
                duration(task_wall_ms)
            ),
            Self::InferredTiming { call_count, call_ms } => write!(
                f,
                "Timing is inferred for {} ({} of Tool Call Time), where the transcript has no true timestamps. \
                 A total marked ≤ is an upper bound.",
                count(call_count, "call"),
                duration(call_ms)
            ),
            Self::UnmarkedApprovals { task_count } => write!(
                f,
                "Claude Code ({}) marks no approval, so a command's time may include waiting for you.",
                count(task_count, "task")
            ),
            Self::DroppedCalls { call_count } => write!(
                f,
                "The totals include {} beyond the cap for one task, and the tables do not.",
                count(call_count, "call")
            ),
            Self::SkippedLines { line_count } => {
                write!(f, "Skipped {} that could not be read.", count(line_count, "line"))
            }
            Self::OlderTasks { task_count } => {
                write!(f, "Left out {}. Raise maxTasks to include more.", count(task_count, "older task"))
            }
        }
    }
}
