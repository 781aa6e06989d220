//! Where in one task the time of each row of a book lies, so that a waterfall can mark it.

use std::collections::BTreeMap;

use tooltime_core::{
    Claim, HookEvent, Millis, Owner, PauseKind, Slice, Span, TaskRecord, TaskTrace,
};
use tooltime_detect::{avoidable_round_trips, avoidable_time};

use super::charges::{approval_charges, command_charges, tool_charges};
use super::frames::stacks_of;
use super::tables::{finding_row, model_row};
use super::turns::table::purpose_row;
use super::usage::table::{call_row, label_row, mcp_tool_row, tool_row, written_command_row};
use super::waits::table::{approval_row, hook_row};
use super::{Cause, call_name, subagents};
use crate::activity::subagent_of;
use crate::book::RowName;

/// What has a part of a task's time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder {
    /// A call, a turn or a pause.
    Own(Owner),
    /// The waits beyond their first ten minutes.
    Away,
    /// The host's own work.
    Host,
}

/// One holder's part of the time that a row has from a task.
pub struct Portion {
    pub row: RowName,
    pub holder: Holder,
    pub time: Millis,
    /// Whether only the sum of several is known, and this is a share of that.
    pub is_share: bool,
}

impl Holder {
    fn of(slice: &Slice) -> Self {
        match (slice.claim, slice.owner) {
            (Claim::Away, _) => Self::Away,
            (_, Some(owner)) => Self::Own(owner),
            (_, None) => Self::Host,
        }
    }
}

impl Portion {
    fn new(row: RowName, holder: Holder, time: Millis) -> Self {
        Self {
            row,
            holder,
            time,
            is_share: false,
        }
    }

    /// Shares a time out by weight, to the millisecond. Where nothing has any weight, all count alike.
    pub fn shares(row: &RowName, time: Millis, holders: &[(Holder, Millis)]) -> Vec<Self> {
        let all: Millis = holders.iter().map(|&(_, weight)| weight).sum();
        let weight_of = |weight: Millis| match all {
            Millis::ZERO => 1,
            _ => u128::from(weight.get()),
        };
        let whole: u128 = holders.iter().map(|&(_, it)| weight_of(it)).sum();
        let (mut weighed, mut given) = (0, Millis::ZERO);
        let mut portions = Vec::with_capacity(holders.len());
        for &(holder, weight) in holders {
            weighed += weight_of(weight);
            let due = Millis::new((u128::from(time.get()) * weighed / whole) as u64);
            portions.push(Self {
                is_share: holders.len() > 1 && all != time,
                ..Self::new(row.clone(), holder, due - given)
            });
            given = due;
        }
        portions
    }
}

/// A row's portions add up to its time from this task, but for what a capped trace has lost.
pub fn portions(record: &TaskRecord, shows_names: bool) -> Vec<Portion> {
    let mut portions = of_slices(&record.trace);
    portions.extend(of_calls(record));
    portions.extend(of_turns_and_hooks(&record.trace));
    portions.extend(of_findings(&record.trace));
    portions.extend(of_subagents(record, shows_names));
    portions
}

/// Frames, activities and causes.
fn of_slices(trace: &TaskTrace) -> Vec<Portion> {
    let mut portions = Vec::new();
    let mut add =
        |row, slice: &Slice, time| portions.push(Portion::new(row, Holder::of(slice), time));
    for (stack, slice, time) in stacks_of(trace) {
        let Some(slice) = slice else {
            continue;
        };
        add(stack.row(), &slice, time);
        add(stack.activity.row(), &slice, time);
        if trace.causes.is_some() {
            add(Cause::from(slice.claim).row(), &slice, time);
        }
    }
    let mut left = trace.causes.unwrap_or_default();
    for slice in trace.slices().iter().filter(|slice| !slice.is_active()) {
        let time = left.take(slice);
        if time > Millis::ZERO {
            add(Cause::from(slice.claim).row(), slice, time);
        }
    }
    portions
}

fn of_calls(record: &TaskRecord) -> Vec<Portion> {
    let trace = &record.trace;
    let mut portions = Vec::new();
    let mut add = |row: Option<RowName>, sequence, time| {
        let holder = holder_of_call(trace, sequence);
        portions.extend(row.zip(holder).map(|(row, it)| Portion::new(row, it, time)));
    };
    for charged in tool_charges(trace) {
        let (call, time) = (charged.call, charged.time);
        add(Some(tool_row(&call.tool_name)), call.sequence, time);
        add(mcp_tool_row(&call.tool_name), call.sequence, time);
    }
    for charged in command_charges(trace) {
        let (call, time) = (charged.call, charged.time);
        let text = record.commands.get(&call.sequence);
        let rows = [
            Some(call_row(call.label, &call.tool_name)),
            call.label.map(label_row),
            text.map(|text| written_command_row(text)),
        ];
        for row in rows {
            add(row, call.sequence, time);
        }
    }
    for charge in approval_charges(trace) {
        let row = approval_row(call_name(charge.call));
        add(Some(row), charge.call.sequence, charge.wait);
    }
    portions
}

fn holder_of_call(trace: &TaskTrace, sequence: u32) -> Option<Holder> {
    Some(Holder::Own(Owner::Call(trace.position(sequence)?)))
}

fn of_turns_and_hooks(trace: &TaskTrace) -> Vec<Portion> {
    let mut portions = Vec::new();
    for (index, turn) in trace.model_turns.iter().enumerate() {
        let portion =
            |row| Portion::new(row, Holder::Own(Owner::Turn(index)), turn.span.duration());
        portions.push(portion(model_row(turn.model.as_ref(), turn.effort)));
        let purpose = turn.purpose.filter(|_| turn.parent.is_none());
        portions.extend(purpose.map(purpose_row).map(portion));
    }
    let pauses = trace.pauses.iter().enumerate();
    let hooks = pauses.filter(|(_, pause)| pause.kind == PauseKind::Hook);
    for ((index, pause), (_, time)) in hooks.zip(trace.hook_charges()) {
        let row = hook_row(pause.hook.unwrap_or(HookEvent::Other));
        portions.push(Portion::new(row, Holder::Own(Owner::Pause(index)), time));
    }
    portions
}

/// A finding's run time lies in its calls, and its round trips in the turns that asked for them.
fn of_findings(trace: &TaskTrace) -> Vec<Portion> {
    let mut portions = Vec::new();
    for finding in &trace.findings {
        let (mut calls, mut turns) = (Vec::new(), Vec::new());
        for index in finding
            .call_sequences
            .iter()
            .filter_map(|&it| trace.position(it))
        {
            let call = &trace.calls[index];
            calls.push((Holder::Own(Owner::Call(index)), call.run_time()));
            if let Some((index, turn)) = trace.turn_of(call) {
                turns.push((Holder::Own(Owner::Turn(index)), turn.span.duration()));
            }
        }
        turns.dedup();
        let row = finding_row(finding.code, finding.confidence);
        let mut round_trips = avoidable_round_trips(trace, finding);
        if turns.is_empty() {
            round_trips = Millis::ZERO;
        }
        let run_time = avoidable_time(trace, finding) - round_trips;
        portions.extend(Portion::shares(&row, run_time, &calls));
        if round_trips > Millis::ZERO {
            portions.extend(Portion::shares(&row, round_trips, &turns));
        }
    }
    portions
}

/// A subagent's time lies in the call that waited for it, or else in all that went on while it worked.
fn of_subagents(record: &TaskRecord, shows_names: bool) -> Vec<Portion> {
    let trace = &record.trace;
    if trace.subagents.is_empty() {
        return Vec::new();
    }
    let mut callers = BTreeMap::<Span, Vec<usize>>::new();
    for (index, call) in trace.calls.iter().enumerate().rev() {
        if let Some(subagent) = subagent_of(trace, call) {
            callers.entry(subagent.span).or_default().push(index);
        }
    }
    let (slices, mut portions) = (trace.slices(), Vec::new());
    for subagent in &trace.subagents {
        let holders = match callers.get_mut(&subagent.span).and_then(Vec::pop) {
            Some(index) => vec![(Holder::Own(Owner::Call(index)), subagent.span.duration())],
            None => at_work_in(&slices, subagent.span),
        };
        let (row, time) = subagents::row_and_time(record, subagent, shows_names);
        portions.extend(Portion::shares(&row, time, &holders));
    }
    portions
}

fn at_work_in(slices: &[Slice], span: Span) -> Vec<(Holder, Millis)> {
    let first = slices.partition_point(|slice| slice.span.end() <= span.start());
    let within = slices[first..].iter();
    within
        .take_while(|slice| slice.span.start() < span.end())
        .filter(|slice| slice.is_active())
        .map(|slice| (Holder::of(slice), slice.span.within(span).duration()))
        .collect()
}
