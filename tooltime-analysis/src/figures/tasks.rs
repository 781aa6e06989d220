//! A row for each task.

use std::cmp::Reverse;

use serde::Serialize;
use tooltime_core::{Agent, FindingCode, Id, ModelName, Origin, TaskRecord, Timestamp};

use super::{SLOWEST_SHOWN, Totals, main_model};
use crate::Merge;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TaskRow {
    pub task_id: Id,
    pub session_id: Id,
    pub host: Agent,
    pub started_at: Timestamp,
    pub outcome: &'static str,
    pub origin: Origin,
    pub project_key: Option<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    pub model: Option<ModelName>,
    pub finding_codes: Vec<FindingCode>,
    #[serde(flatten)]
    pub totals: Totals,
}

impl TaskRow {
    pub fn of(record: &TaskRecord) -> Self {
        let trace = &record.trace;
        let mut finding_codes: Vec<FindingCode> =
            trace.findings.iter().map(|finding| finding.code).collect();
        finding_codes.sort_unstable();
        finding_codes.dedup();
        Self {
            task_id: trace.task_id.clone(),
            session_id: trace.session_id.clone(),
            host: trace.host,
            started_at: trace.started_at,
            outcome: trace.outcome_word(),
            origin: trace.origin,
            project_key: record.project.clone(),
            tag: record.tag.clone(),
            model: main_model(trace).cloned(),
            finding_codes,
            totals: Totals::of(trace),
        }
    }
}

/// By active time, so that a task is not slow for having been left open overnight.
#[derive(Default)]
pub(super) struct SlowestTasks(pub Vec<TaskRow>);

impl SlowestTasks {
    pub(super) fn add(&mut self, record: &TaskRecord) {
        let last = self.0.get(SLOWEST_SHOWN - 1);
        if last.is_none_or(|last| last.totals.active_ms <= record.trace.active_time()) {
            self.merge(Self(vec![TaskRow::of(record)]));
        }
    }
}

impl Merge for SlowestTasks {
    fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
        self.0.sort_by_key(|row| {
            (
                Reverse(row.totals.active_ms),
                row.task_id.clone(),
                row.started_at,
            )
        });
        self.0.truncate(SLOWEST_SHOWN);
    }
}
