//! Counts and times, added up over tasks.

use serde::Serialize;
use tooltime_core::{Causes, Millis, Origin, Split, TaskTrace};

use super::{Cause, avoidable_time_of, percentile};

#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Totals {
    pub task_count: u64,
    pub call_count: u64,
    pub failure_count: u64,
    pub task_wall_ms: Millis,
    pub tool_wall_ms: Millis,
    pub tool_call_ms: Millis,
    pub suspected_waste_ms: Millis,
    /// The run time and round trips of the calls that findings refer to. It holds no approval.
    pub avoidable_ms: Millis,
    /// Covers only the tasks that have one.
    pub split: Split,
    /// Task Wall Time, less time away and stalls.
    pub active_ms: Millis,
    /// The subtotals of `split`.
    pub causes: Causes,
}

/// The middle of the tasks that a prompt began. Wake-ups and background agents are not what a user waits for.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TypicalTask {
    pub task_count: u64,
    pub median_active_ms: Millis,
    pub p90_active_ms: Millis,
    pub median_call_count: u64,
}

impl TypicalTask {
    pub(crate) fn of<'a>(traces: impl IntoIterator<Item = &'a TaskTrace>) -> Option<Self> {
        let prompted = traces
            .into_iter()
            .filter(|trace| trace.origin == Origin::Prompt);
        let (mut times, mut call_counts): (Vec<Millis>, Vec<u64>) = prompted
            .map(|trace| (trace.active_time(), trace.call_count()))
            .unzip();
        Some(Self {
            task_count: times.len() as u64,
            median_active_ms: percentile(&mut times, 50)?,
            p90_active_ms: percentile(&mut times, 90)?,
            median_call_count: percentile(&mut call_counts, 50)?,
        })
    }
}

/// One of the four parts of the split.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Model,
    Tool,
    Wait,
    Other,
}

impl Totals {
    pub(crate) fn of<'a>(traces: impl IntoIterator<Item = &'a TaskTrace>) -> Self {
        let mut sum = Self::default();
        for trace in traces {
            sum.task_count += 1;
            sum.call_count += trace.call_count();
            sum.failure_count += trace.failure_count();
            sum.task_wall_ms += trace.task_wall_ms;
            sum.tool_wall_ms += trace.tool_wall_ms;
            sum.tool_call_ms += trace.tool_call_ms;
            sum.suspected_waste_ms += trace.suspected_waste_ms;
            sum.avoidable_ms += avoidable_time_of(trace, &trace.findings);
            sum.active_ms += trace.active_time();
            sum.causes += trace.causes.unwrap_or_default();
        }
        sum.split = sum.causes.split();
        sum
    }

    /// The active time of the tasks that have causes. Every share of a cause is a share of this.
    pub(crate) fn explained_ms(&self) -> Millis {
        self.split.total() - self.causes.inactive()
    }

    /// The causes that took any active time, the largest first.
    pub(crate) fn ranked_causes(&self) -> Vec<(Cause, Millis)> {
        let mut causes: Vec<_> = Cause::ACTIVE
            .iter()
            .map(|&cause| (cause, cause.of(&self.causes)))
            .collect();
        causes.retain(|&(_, time)| time > Millis::ZERO);
        causes.sort_by_key(|&(_, time)| std::cmp::Reverse(time));
        causes
    }

    /// The specification's four times: name, value and what it means.
    pub(crate) fn times(&self) -> [(&'static str, Millis, &'static str); 4] {
        [
            ("Task Wall Time", self.task_wall_ms, "from prompt to answer"),
            (
                "Tool Wall Time",
                self.tool_wall_ms,
                "a call was open, approvals included",
            ),
            (
                "Tool Call Time",
                self.tool_call_ms,
                "parallel calls each count",
            ),
            (
                "Suspected Avoidable Wall Time",
                self.suspected_waste_ms,
                "findings' calls, approvals included",
            ),
        ]
    }
}
