//! Counts and times, added up over tasks.

pub(super) mod table;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use tooltime_core::{Causes, Millis, Origin, TaskTrace};

use super::{Cause, avoidable_time_of};
use crate::Merge;
use crate::accumulate::merge_fields;
use crate::distribution::Distribution;

#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub task_count: u64,
    pub call_count: u64,
    pub failure_count: u64,
    pub task_wall_ms: Millis,
    pub tool_wall_ms: Millis,
    pub tool_call_ms: Millis,
    pub suspected_waste_ms: Millis,
    /// The run time and round trips of the calls that findings refer to. It holds no approval.
    pub avoidable_ms: Millis,

    /// Task Wall Time, less time away and stalls.
    pub active_ms: Millis,
    /// Of only the tasks that have causes.
    #[serde(flatten, serialize_with = "with_split")]
    pub causes: Causes,
}

merge_fields!(Totals {
    task_count,
    call_count,
    failure_count,
    task_wall_ms,
    tool_wall_ms,
    tool_call_ms,
    suspected_waste_ms,
    avoidable_ms,
    active_ms,
    causes
});

fn with_split<S: Serializer>(causes: &Causes, serializer: S) -> Result<S::Ok, S::Error> {
    let mut keys = serializer.serialize_map(Some(3))?;
    keys.serialize_entry("split", &causes.split())?;
    keys.serialize_entry("causes", causes)?;
    keys.serialize_entry("reviewMs", &causes.review_ms)?;
    keys.end()
}

/// The middle of the tasks that a prompt began. Wake-ups and background agents are not what a user waits for.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TypicalTask {
    pub task_count: u64,
    pub median_active_ms: Millis,
    pub p90_active_ms: Millis,
    pub median_call_count: u64,
}

/// The totals and the typical task of some tasks.
#[derive(Clone, Default)]
pub(super) struct TaskSum {
    totals: Totals,
    prompted_times: Distribution,
    prompted_call_counts: Distribution,
}

merge_fields!(TaskSum {
    totals,
    prompted_times,
    prompted_call_counts
});

impl TaskSum {
    pub(super) fn add(&mut self, trace: &TaskTrace, totals: Totals) {
        self.totals.merge(totals);
        if trace.origin == Origin::Prompt {
            self.prompted_times.add_time(totals.active_ms);
            self.prompted_call_counts.add(totals.call_count);
        }
    }

    pub(super) fn finish(mut self) -> (Totals, Option<TypicalTask>) {
        let typical = self
            .prompted_call_counts
            .percentile(50)
            .map(|median_call_count| TypicalTask {
                task_count: self.prompted_times.count(),
                median_active_ms: self.prompted_times.time_at(50),
                p90_active_ms: self.prompted_times.time_at(90),
                median_call_count,
            });
        (self.totals, typical)
    }
}

/// One of the four parts of the split.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Model,
    Tool,
    Wait,
    Other,
}

impl Totals {
    /// Those of one task.
    pub fn of(trace: &TaskTrace) -> Self {
        Self {
            task_count: 1,
            call_count: trace.call_count(),
            failure_count: trace.failure_count(),
            task_wall_ms: trace.task_wall_ms,
            tool_wall_ms: trace.tool_wall_ms,
            tool_call_ms: trace.tool_call_ms,
            suspected_waste_ms: trace.suspected_waste_ms,
            avoidable_ms: avoidable_time_of(trace, &trace.findings),
            active_ms: trace.active_time(),
            causes: trace.causes.unwrap_or_default(),
        }
    }

    /// The active time of the tasks that have causes. Every share of a cause is a share of this.
    pub fn explained_ms(&self) -> Millis {
        self.causes.split().total() - self.causes.inactive()
    }

    /// The causes that took any active time, the largest first.
    pub fn ranked_causes(&self) -> Vec<(Cause, Millis)> {
        let mut causes: Vec<_> = Cause::ACTIVE
            .iter()
            .map(|&cause| (cause, cause.of(&self.causes)))
            .collect();
        causes.retain(|&(_, time)| time > Millis::ZERO);
        causes.sort_by_key(|&(_, time)| std::cmp::Reverse(time));
        causes
    }
}
