//! Counts and times, added up over tasks.

use serde::Serialize;
use tooltime_core::{Millis, Split, TaskTrace};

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
    /// Covers only the tasks that have one.
    pub split: Split,
}

/// One of the four parts of the split.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Model,
    Tool,
    Wait,
    Other,
}

impl Part {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Model => "Model",
            Self::Tool => "Tools",
            Self::Wait => "Waiting for you",
            Self::Other => "Other",
        }
    }
}

impl Totals {
    pub(crate) fn of<'a>(traces: impl IntoIterator<Item = &'a TaskTrace>) -> Self {
        traces.into_iter().fold(Self::default(), |sum, trace| Self {
            task_count: sum.task_count + 1,
            call_count: sum.call_count + trace.call_count(),
            failure_count: sum.failure_count + trace.failure_count(),
            task_wall_ms: sum.task_wall_ms + trace.task_wall_ms,
            tool_wall_ms: sum.tool_wall_ms + trace.tool_wall_ms,
            tool_call_ms: sum.tool_call_ms + trace.tool_call_ms,
            suspected_waste_ms: sum.suspected_waste_ms + trace.suspected_waste_ms,
            split: trace.split.into_iter().chain([sum.split]).sum(),
        })
    }

    pub(crate) fn parts(&self) -> [(Part, Millis); 4] {
        [
            (Part::Model, self.split.model_ms),
            (Part::Tool, self.split.tool_ms),
            (Part::Wait, self.split.user_wait_ms),
            (Part::Other, self.split.other_ms),
        ]
    }

    /// The specification's four times: name, value and what it means.
    pub(crate) fn times(&self) -> [(&'static str, Millis, &'static str); 4] {
        [
            ("Task Wall Time", self.task_wall_ms, "from prompt to answer"),
            ("Tool Wall Time", self.tool_wall_ms, "a call was open, approvals included"),
            ("Tool Call Time", self.tool_call_ms, "parallel calls each count"),
            ("Suspected Avoidable Wall Time", self.suspected_waste_ms, "calls that findings refer to"),
        ]
    }
}
