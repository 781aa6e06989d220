//! Subagents by type and model.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use tooltime_core::{Millis, ModelName, Name, NamedThing, Origin, SubagentType, TaskRecord};

use crate::accumulate::merge_fields;
use crate::activity::subagent_of;
use crate::distribution::Distribution;

/// The subagents of one type and model. What no host said is `None`.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SubagentRow {
    pub r#type: Option<SubagentType>,
    /// What the user calls a custom type, if names may be shown.
    #[serde(skip)]
    pub name: Option<Name>,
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
            let name = record.name_of(NamedThing::Subagent, subagent.span);
            let name = name.filter(|_| shows_names).cloned();
            let key = (subagent.r#type, name, subagent.model.clone());
            let sum = self.by_kind.entry(key).or_default();
            let is_whole_task = subagent.span.duration() == trace.task_wall_ms;
            let is_background = trace.origin == Origin::Background && is_whole_task;
            let time = match is_background {
                true => trace.active_time(),
                false => subagent.span.duration(),
            };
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
        for ((r#type, name, model), mut sum) in self.by_kind {
            rows.push(SubagentRow {
                r#type,
                name,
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

impl SubagentRow {
    /// Its type's name in a table.
    pub fn type_name(&self) -> &str {
        match (&self.name, self.r#type) {
            (Some(name), _) => name.reveal(),
            (None, Some(known)) => known.as_str(),
            (None, None) => "unknown",
        }
    }
}
