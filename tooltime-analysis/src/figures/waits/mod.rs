//! What held the agent up: approvals by what was asked for, and hooks by event.

pub(super) mod table;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use tooltime_core::{HookEvent, Millis, TaskTrace};

use super::{ApprovalCharge, call_name};
use crate::accumulate::merge_fields;
use crate::distribution::Distribution;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ApprovalRow {
    /// A command's label, or a Tool Identifier.
    pub name: String,
    pub count: u64,
    /// Its part of the cause `approvalMs`.
    pub wait_ms: Millis,
    pub away_ms: Millis,
    /// Beside those two: the time in which an earlier wait was open too.
    pub overlap_ms: Millis,
    /// Of the first ten minutes of each.
    pub median_ms: Millis,
    pub refusal_count: u64,
    /// Those that the host did not record, and that follow from other evidence.
    pub inferred_count: u64,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HookRow {
    pub event: HookEvent,
    pub count: u64,
    /// Its part of the cause `hookMs`.
    pub hook_ms: Millis,
    /// Beside that: the time in which a call, a wait or an earlier hook held the task up too.
    pub overlap_ms: Millis,
    pub median_ms: Millis,
}

#[derive(Default)]
pub(super) struct WaitSums {
    pub approvals: BTreeMap<String, ApprovalSum>,
    pub hooks: BTreeMap<HookEvent, HookSum>,
}

#[derive(Default)]
pub(super) struct ApprovalSum {
    wait_ms: Millis,
    away_ms: Millis,
    overlap_ms: Millis,
    refusal_count: u64,
    inferred_count: u64,
    lengths: Distribution,
}

#[derive(Default)]
pub(super) struct HookSum {
    hook_ms: Millis,
    overlap_ms: Millis,
    times: Distribution,
}

merge_fields!(WaitSums { approvals, hooks });
merge_fields!(ApprovalSum {
    wait_ms,
    away_ms,
    overlap_ms,
    refusal_count,
    inferred_count,
    lengths
});
merge_fields!(HookSum {
    hook_ms,
    overlap_ms,
    times
});

impl WaitSums {
    pub(super) fn add(&mut self, trace: &TaskTrace, approvals: &[ApprovalCharge<'_>]) {
        for charge in approvals {
            let sum = self
                .approvals
                .entry(call_name(charge.call).into())
                .or_default();
            sum.wait_ms += charge.wait;
            sum.away_ms += charge.away;
            sum.overlap_ms += charge.approval.span.duration() - charge.wait - charge.away;
            sum.refusal_count += u64::from(charge.approval.refused);
            sum.inferred_count += u64::from(charge.approval.inferred);
            sum.lengths.add_time(charge.approval.attended().duration());
        }
        for (pause, time) in trace.hook_charges() {
            let sum = self
                .hooks
                .entry(pause.hook.unwrap_or(HookEvent::Other))
                .or_default();
            sum.hook_ms += time;
            sum.overlap_ms += pause.span.duration() - time;
            sum.times.add_time(pause.span.duration());
        }
    }
}

pub(super) fn approval_rows(sums: BTreeMap<String, ApprovalSum>) -> Vec<ApprovalRow> {
    let mut rows = Vec::with_capacity(sums.len());
    for (name, mut sum) in sums {
        rows.push(ApprovalRow {
            name,
            count: sum.lengths.count(),
            wait_ms: sum.wait_ms,
            away_ms: sum.away_ms,
            overlap_ms: sum.overlap_ms,
            median_ms: sum.lengths.time_at(50),
            refusal_count: sum.refusal_count,
            inferred_count: sum.inferred_count,
        });
    }
    rows.sort_by_key(|row| Reverse(row.wait_ms));
    rows
}

pub(super) fn hook_rows(sums: BTreeMap<HookEvent, HookSum>) -> Vec<HookRow> {
    let mut rows = Vec::with_capacity(sums.len());
    for (event, mut sum) in sums {
        rows.push(HookRow {
            event,
            count: sum.times.count(),
            hook_ms: sum.hook_ms,
            overlap_ms: sum.overlap_ms,
            median_ms: sum.times.time_at(50),
        });
    }
    rows.sort_by_key(|row| Reverse(row.hook_ms));
    rows
}
