//! Subagents by type and model.

pub(super) mod table;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use tooltime_core::{
    Millis, ModelName, Name, NamedThing, Origin, Subagent, SubagentType, TaskRecord, TaskTrace,
};

use crate::accumulate::merge_fields;
use crate::activity::subagent_of;
use crate::book::RowName;
use crate::distribution::Distribution;

/// The subagents of one type and model. What no host said is `None`.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SubagentRow {
    pub r#type: Option<SubagentType>,
    pub model: Option<ModelName>,
    pub run_count: u64,
    /// Those that run side by side each count.
    pub run_ms: Millis,
    /// The part of `run_ms` that nobody waited for.
    pub background_ms: Millis,
    /// The part of `run_ms` of which no record says what went on inside.
    pub unrecorded_ms: Millis,
    pub median_ms: Millis,
}

/// What the subagents of one row share. Only a custom type has a name.
type SubagentKind = (Option<SubagentType>, Option<Name>, Option<ModelName>);

#[derive(Default)]
pub(super) struct SubagentSums {
    by_kind: BTreeMap<SubagentKind, SubagentSum>,
}

#[derive(Default)]
struct SubagentSum {
    times: Distribution,
    run_ms: Millis,
    background_ms: Millis,
    unrecorded_ms: Millis,
}

merge_fields!(SubagentSums { by_kind });
merge_fields!(SubagentSum {
    times,
    run_ms,
    background_ms,
    unrecorded_ms
});

impl SubagentSums {
    pub(super) fn add(&mut self, record: &TaskRecord, shows_names: bool) {
        let trace = &record.trace;
        if trace.subagents.is_empty() {
            return;
        }
        let parents = trace.parent_calls();
        let mut unrecorded: Vec<_> = trace
            .calls
            .iter()
            .filter(|call| parents.binary_search(&call.sequence).is_err())
            .filter_map(|call| Some(subagent_of(trace, call)?.span))
            .collect();
        unrecorded.sort_unstable();

        for subagent in &trace.subagents {
            let kind = kind_of(record, subagent, shows_names);
            let sum = self.by_kind.entry(kind).or_default();
            let is_background = is_whole_task(trace, subagent);
            let time = time_of(trace, subagent);
            sum.times.add_time(time);
            sum.run_ms += time;
            if is_background {
                sum.background_ms += time;
            }
            if unrecorded.binary_search(&subagent.span).is_ok() {
                sum.unrecorded_ms += time;
            }
        }
    }

    /// The most time first.
    pub(super) fn rows(self) -> Vec<SubagentRow> {
        let mut rows = Vec::with_capacity(self.by_kind.len());
        for ((r#type, _, model), mut sum) in self.by_kind {
            rows.push(SubagentRow {
                r#type,
                model,
                run_count: sum.times.count(),
                run_ms: sum.run_ms,
                background_ms: sum.background_ms,
                unrecorded_ms: sum.unrecorded_ms,
                median_ms: sum.times.time_at(50),
            });
        }
        rows.sort_by_key(|row| Reverse(row.run_ms));
        rows
    }
}

fn kind_of(record: &TaskRecord, subagent: &Subagent, shows_names: bool) -> SubagentKind {
    let name = record.name_of(NamedThing::Subagent, subagent.span);
    let name = name.filter(|_| shows_names).cloned();
    (subagent.r#type, name, subagent.model.clone())
}

/// Whether it worked in the background, as a task of its own.
fn is_whole_task(trace: &TaskTrace, subagent: &Subagent) -> bool {
    trace.origin == Origin::Background && subagent.span.duration() == trace.task_wall_ms
}

fn time_of(trace: &TaskTrace, subagent: &Subagent) -> Millis {
    match is_whole_task(trace, subagent) {
        true => trace.active_time(),
        false => subagent.span.duration(),
    }
}

/// The row that one run counts for, and its time there.
pub(super) fn row_and_time(
    record: &TaskRecord,
    subagent: &Subagent,
    shows_names: bool,
) -> (RowName, Millis) {
    let row = table::row_of(&kind_of(record, subagent, shows_names));
    (row, time_of(&record.trace, subagent))
}
