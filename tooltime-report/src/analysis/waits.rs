//! What held the agent up: approvals by what was asked for, and hooks by event.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use tooltime_core::{Approval, Call, HookEvent, Millis, PauseKind, Span, TaskTrace};

use super::{call_name, percentile};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ApprovalRow<'a> {
    /// A command's label, or a Tool Identifier.
    pub name: &'a str,
    pub count: u64,
    /// Its part of the cause `approvalMs`.
    pub wait_ms: Millis,
    pub away_ms: Millis,
    pub median_ms: Millis,
    pub refusal_count: u64,
    /// Those that the host did not record, and that follow from other evidence.
    pub inferred_count: u64,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct HookRow {
    pub event: HookEvent,
    pub count: u64,
    pub hook_ms: Millis,
    pub median_ms: Millis,
}

/// An approval with the time that is charged to it.
#[derive(Clone, Copy)]
pub(crate) struct ApprovalCharge<'a> {
    pub call: &'a Call,
    pub approval: Approval,
    pub wait: Millis,
    pub away: Millis,
}

pub(crate) fn approval_name(call: &Call) -> &str {
    call_name(call)
}

/// Where several approvals were open at once, the time goes to the one that opened first.
pub(crate) fn approval_charges(trace: &TaskTrace) -> Vec<ApprovalCharge<'_>> {
    let mut asked: Vec<(&Call, Approval)> = trace
        .calls
        .iter()
        .filter_map(|call| Some((call, call.approval?)))
        .collect();
    asked.sort_by_key(|(_, approval)| approval.span);

    let (mut waited_until, mut away_until) = (Millis::ZERO, Millis::ZERO);
    let mut charges = Vec::with_capacity(asked.len());
    for (call, approval) in asked {
        let attended = approval.attended();
        let wait = uncharged(attended, &mut waited_until);
        let away = uncharged(
            Span::new(attended.end(), approval.span.end()),
            &mut away_until,
        );
        charges.push(ApprovalCharge {
            call,
            approval,
            wait,
            away,
        });
    }
    charges
}

/// How much of the span lies after `charged_until`, which then moves to its end.
fn uncharged(span: Span, charged_until: &mut Millis) -> Millis {
    let time = span.end() - span.start().max(*charged_until);
    if time > Millis::ZERO {
        *charged_until = span.end();
    }
    time
}

pub(super) fn approvals<'a>(traces: impl Iterator<Item = &'a TaskTrace>) -> Vec<ApprovalRow<'a>> {
    let mut by_name = BTreeMap::<&str, Vec<ApprovalCharge>>::new();
    for charge in traces.flat_map(approval_charges) {
        by_name
            .entry(approval_name(charge.call))
            .or_default()
            .push(charge);
    }
    let mut rows = Vec::with_capacity(by_name.len());
    for (name, charges) in by_name {
        let mut lengths: Vec<Millis> = charges
            .iter()
            .map(|charge| charge.approval.span.duration())
            .collect();
        rows.push(ApprovalRow {
            name,
            count: charges.len() as u64,
            wait_ms: charges.iter().map(|charge| charge.wait).sum(),
            away_ms: charges.iter().map(|charge| charge.away).sum(),
            median_ms: percentile(&mut lengths, 50).unwrap_or_default(),
            refusal_count: charges
                .iter()
                .filter(|charge| charge.approval.refused)
                .count() as u64,
            inferred_count: charges
                .iter()
                .filter(|charge| charge.approval.inferred)
                .count() as u64,
        });
    }
    rows.sort_by_key(|row| Reverse(row.wait_ms));
    rows
}

pub(super) fn hooks<'a>(traces: impl Iterator<Item = &'a TaskTrace>) -> Vec<HookRow> {
    let mut by_event = BTreeMap::<HookEvent, Vec<Millis>>::new();
    for pause in traces
        .flat_map(|trace| &trace.pauses)
        .filter(|pause| pause.kind == PauseKind::Hook)
    {
        by_event
            .entry(pause.hook.unwrap_or(HookEvent::Other))
            .or_default()
            .push(pause.span.duration());
    }
    let mut rows = Vec::with_capacity(by_event.len());
    for (event, mut times) in by_event {
        rows.push(HookRow {
            event,
            count: times.len() as u64,
            hook_ms: times.iter().copied().sum(),
            median_ms: percentile(&mut times, 50).unwrap_or_default(),
        });
    }
    rows.sort_by_key(|row| Reverse(row.hook_ms));
    rows
}
