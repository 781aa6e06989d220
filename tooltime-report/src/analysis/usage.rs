//! Time by tool, by command label and by real command.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use tooltime_core::{Call, Label, Millis, Span, TaskTrace, ToolId, union};

use crate::Entry;
use crate::format::{duration, printable};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Usage {
    pub call_count: u64,
    pub failure_count: u64,
    pub call_ms: Millis,
    /// The part of `call_ms` from calls that ran for at most that long.
    pub upper_bound_ms: Millis,
    pub median_ms: Millis,
    pub p95_ms: Millis,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ToolRow {
    pub tool_name: ToolId,
    #[serde(flatten)]
    pub usage: Usage,
}

#[derive(Debug, Serialize)]
pub(crate) struct CommandRow {
    pub label: &'static str,
    #[serde(flatten)]
    pub usage: Usage,
}

/// All runs of one command, as it was written.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RealCommand<'a> {
    #[serde(serialize_with = "printable_lines")]
    pub command: &'a str,
    #[serde(flatten)]
    pub usage: Usage,
}

/// JSON leaves some control characters as they are, and it gets printed to terminals.
fn printable_lines<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&text.lines().map(printable).collect::<Vec<_>>().join("\n"))
}

/// A call with the time and the failure that are charged to it.
#[derive(Clone, Copy)]
pub(super) struct Charged<'a> {
    pub call: &'a Call,
    time: Millis,
    failed: bool,
}

impl Charged<'_> {
    fn is_upper_bound(&self) -> bool {
        self.call.inferred && self.call.run_ms.is_none()
    }
}

pub(super) fn tools<'a>(
    traces: impl Iterator<Item = &'a TaskTrace>,
    name: impl Fn(&Call) -> ToolId,
) -> Vec<ToolRow> {
    let named = traces.flat_map(own_times).map(|charged| (name(charged.call), charged));
    tally(named).map(|(tool_name, usage)| ToolRow { tool_name, usage }).collect()
}

pub(super) fn commands<'a>(traces: impl Iterator<Item = &'a TaskTrace>) -> Vec<CommandRow> {
    let labelled =
        traces.flat_map(with_polls).filter_map(|charged| Some((charged.call.label?.as_str(), charged)));
    tally(labelled).map(|(label, usage)| CommandRow { label, usage }).collect()
}

/// The label or tool with the most known time. Commands with no label of their own are not one kind.
pub(crate) fn costliest(entries: &[Entry]) -> Option<(&str, Usage)> {
    let calls = entries.iter().flat_map(|entry| with_polls(&entry.trace));
    let known = calls.filter(|charged| charged.call.label != Some(Label::OTHER) && !charged.is_upper_bound());
    tally(known.map(|charged| (call_name(charged.call), charged))).next()
}

/// The command's label where it says something, or else the tool.
pub(crate) fn call_name(call: &Call) -> &str {
    call.label.filter(|&label| label != Label::OTHER).map_or(call.tool_name.as_str(), |label| label.as_str())
}

pub(super) fn slowest_commands(entries: &[Entry], limit: usize) -> Vec<RealCommand<'_>> {
    let calls = entries
        .iter()
        .filter(|entry| !entry.commands.is_empty())
        .flat_map(|entry| with_polls(&entry.trace).map(move |charged| (entry, charged)));
    real_commands(calls, limit)
}

pub(super) fn real_commands<'a>(
    calls: impl Iterator<Item = (&'a Entry, Charged<'a>)>,
    limit: usize,
) -> Vec<RealCommand<'a>> {
    let written = calls
        .filter_map(|(entry, charged)| Some((entry.commands.get(&charged.call.sequence)?.as_str(), charged)));
    tally(written).take(limit).map(|(command, usage)| RealCommand { command, usage }).collect()
}

/// Each call's run time, less the time of the calls that it made.
fn own_times(trace: &TaskTrace) -> impl Iterator<Item = Charged<'_>> {
    let mut inner = BTreeMap::<u32, Vec<Span>>::new();
    for call in &trace.calls {
        if let Some(parent) = call.parent.and_then(|parent| trace.call(parent)) {
            inner.entry(parent.sequence).or_default().push(call.span().within(parent.span()));
        }
    }
    trace.calls.iter().map(move |call| {
        let time = call.run_time() - union(inner.remove(&call.sequence).unwrap_or_default());
        Charged { call, time, failed: call.is_error }
    })
}

/// A poll is no command of its own: its time and failure go to the call whose process it waited on.
pub(super) fn with_polls(trace: &TaskTrace) -> impl Iterator<Item = Charged<'_>> {
    let mut polled = BTreeMap::<u32, (Millis, bool)>::new();
    let mut calls: Vec<Charged> = own_times(trace).collect();
    for Charged { call, time, failed } in calls.iter_mut().rev() {
        let (polls_time, a_poll_failed) = polled.remove(&call.sequence).unwrap_or_default();
        (*time, *failed) = (*time + polls_time, *failed || a_poll_failed);
        if let Some(origin) = call.continues {
            let polls = polled.entry(origin).or_default();
            *polls = (polls.0 + *time, polls.1 || *failed);
        }
    }
    calls.into_iter().filter(|charged| charged.call.continues.is_none())
}

/// Usage for each name, the most time first.
fn tally<'a, Name: Ord>(
    calls: impl Iterator<Item = (Name, Charged<'a>)>,
) -> impl Iterator<Item = (Name, Usage)> {
    let mut samples = BTreeMap::<Name, Vec<Charged>>::new();
    for (name, charged) in calls {
        samples.entry(name).or_default().push(charged);
    }
    let mut rows: Vec<_> = samples.into_iter().map(|(name, calls)| (name, Usage::of(calls))).collect();
    rows.sort_by_key(|(_, usage)| Reverse(usage.call_ms));
    rows.into_iter()
}

impl Usage {
    fn of(mut calls: Vec<Charged<'_>>) -> Self {
        calls.sort_unstable_by_key(|charged| charged.time);
        // By nearest rank, so that each figure is the time of a real call.
        let percentile = |percent: usize| calls[(calls.len() * percent).div_ceil(100) - 1].time;
        Self {
            call_count: calls.len() as u64,
            failure_count: calls.iter().filter(|charged| charged.failed).count() as u64,
            call_ms: calls.iter().map(|charged| charged.time).sum(),
            upper_bound_ms: calls.iter().filter(|it| it.is_upper_bound()).map(|it| it.time).sum(),
            median_ms: percentile(50),
            p95_ms: percentile(95),
        }
    }

    /// The total in words, marked where over a tenth of it may not have been run time.
    pub(crate) fn total(&self) -> String {
        let mark = if self.upper_bound_ms.get() > self.call_ms.get() / 10 { "≤ " } else { "" };
        format!("{mark}{}", duration(self.call_ms))
    }
}
