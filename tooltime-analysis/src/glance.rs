//! The single lines that a user sees while working. They never reach the model.

use std::cmp::Reverse;

use tooltime_core::format::{duration, fraction, percent};
use tooltime_core::{Causes, Millis, TaskTrace};
use tooltime_detect::avoidable_time;

const LONG_TASK: Millis = Millis::new(60_000);
const LEAST_FINDING: Millis = Millis::new(5_000);
/// With no finding, a task is worth a line if the model had less than this share of it.
const USUAL_MODEL_SHARE: f64 = 0.75;
const LEAST_SHARE_SHOWN: f64 = 0.05;
const MAX_CAUSES_SHOWN: usize = 3;

/// The line after a long task. `None` for a short one, and for one that only waited for the model.
pub fn after_task(trace: &TaskTrace) -> Option<String> {
    if trace.task_wall_ms <= LONG_TASK {
        return None;
    }
    let (causes, active) = (trace.causes?, trace.active_time());
    let findings = trace
        .findings
        .iter()
        .map(|finding| (finding.code, avoidable_time(trace, finding)));
    let largest = findings
        .filter(|&(_, time)| time >= LEAST_FINDING)
        .max_by_key(|&(_, time)| time);
    if largest.is_none() && fraction(causes.model_ms, active) >= USUAL_MODEL_SHARE {
        return None;
    }
    let is_active = if active < trace.task_wall_ms {
        " active"
    } else {
        ""
    };
    let mut line = format!(
        "Tooltime: {}{is_active}, {}.",
        duration(active),
        largest_shares(causes, active)
    );
    if let Some((code, time)) = largest {
        line += &format!(" Largest finding: {code}, {}.", duration(time));
    }
    Some(line)
}

/// Such as `tools 75%, model 25%`.
pub fn largest_shares(causes: Causes, active: Millis) -> String {
    let mut times = [
        ("model", causes.model_ms),
        ("tools", causes.tool_ms),
        ("approvals", causes.approval_ms),
        ("questions", causes.question_ms),
        ("retries", causes.retry_ms),
        ("compaction", causes.compaction_ms),
        ("hooks", causes.hook_ms),
        ("unclear", causes.unclear_ms),
        // In the hosts that show these lines, a review is always inferred.
        ("inferred review", causes.review_ms),
        ("host", causes.host_ms - causes.review_ms),
    ];
    times.sort_by_key(|&(_, time)| Reverse(time));
    let shown = times
        .iter()
        .take(MAX_CAUSES_SHOWN)
        .filter(|(_, time)| fraction(*time, active) >= LEAST_SHARE_SHOWN);
    shown
        .map(|(name, time)| format!("{name} {}", percent(*time, active)))
        .collect::<Vec<_>>()
        .join(", ")
}
