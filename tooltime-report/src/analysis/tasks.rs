//! A row for each task.

use std::cmp::Reverse;

use serde::Serialize;
use tooltime_core::{Agent, FindingCode, Id, ModelName, Origin, Timestamp};

use super::{Totals, main_model};
use crate::Entry;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TaskRow<'a> {
    pub task_id: &'a Id,
    pub session_id: &'a Id,
    pub host: Agent,
    pub started_at: Timestamp,
    pub outcome: &'static str,
    pub origin: Origin,
    pub project_key: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<&'a str>,
    pub model: Option<&'a ModelName>,
    pub finding_codes: Vec<FindingCode>,
    #[serde(flatten)]
    pub totals: Totals,
}

impl<'a> TaskRow<'a> {
    pub(crate) fn of(entry: &'a Entry) -> Self {
        let trace = &entry.trace;
        let mut finding_codes: Vec<FindingCode> =
            trace.findings.iter().map(|finding| finding.code).collect();
        finding_codes.sort_unstable();
        finding_codes.dedup();
        Self {
            task_id: &trace.task_id,
            session_id: &trace.session_id,
            host: trace.host,
            started_at: trace.started_at,
            outcome: trace.outcome_word(),
            origin: trace.origin,
            project_key: entry.project.as_deref(),
            tag: entry.tag.as_deref(),
            model: main_model(trace),
            finding_codes,
            totals: Totals::of([trace]),
        }
    }
}

/// By active time, so that a task is not slow for having been left open overnight.
pub(crate) fn slowest_tasks(entries: &[Entry], limit: usize) -> Vec<TaskRow<'_>> {
    let mut ranked: Vec<&Entry> = entries.iter().collect();
    ranked.sort_by_cached_key(|entry| (Reverse(entry.trace.active_time()), &entry.trace.task_id));
    ranked.into_iter().take(limit).map(TaskRow::of).collect()
}
