//! Time by tool, by command label and by real command.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use tooltime_core::{Call, Label, Millis, Span, TaskTrace, ToolId, union};

use crate::Entry;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Usage {
    pub call_count: u64,
    pub failure_count: u64,
    pub call_ms: Millis,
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
    pub command: &'a str,
    #[serde(flatten)]
    pub usage: Usage,
}

/// A call with the time that is charged to it.
type Charged<'a> = (&'a Call, Millis);

pub(super) fn tools<'a>(
    traces: impl Iterator<Item = &'a TaskTrace>,
    name: impl Fn(&Call) -> ToolId,
) -> Vec<ToolRow> {
    let named = traces.flat_map(own_times).map(|charged| (name(charged.0), charged));
    tally(named).map(|(tool_name, usage)| ToolRow { tool_name, usage }).collect()
}

pub(super) fn commands<'a>(traces: impl Iterator<Item = &'a TaskTrace>) -> Vec<CommandRow> {
    let labelled =
        traces.flat_map(with_polls).filter_map(|charged| Some((charged.0.label?.as_str(), charged)));
    tally(labelled).map(|(label, usage)| CommandRow { label, usage }).collect()
}

/// The label or tool with the most time. Commands with no label of their own are not one kind.
pub(crate) fn costliest(entries: &[Entry]) -> Option<(&str, Usage)> {
    let calls = entries.iter().flat_map(|entry| with_polls(&entry.trace));
    tally(
        calls
            .filter(|(call, _)| call.label != Some(Label::OTHER))
            .map(|charged| (call_name(charged.0), charged)),
    )
    .next()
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
        .filter_map(|(entry, charged)| Some((entry.commands.get(&charged.0.sequence)?.as_str(), charged)));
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
    trace
        .calls
        .iter()
        .map(move |call| (call, call.run_time() - union(inner.remove(&call.sequence).unwrap_or_default())))
}

/// A poll is no command of its own: its time goes to the call whose process it waited on.
pub(super) fn with_polls(trace: &TaskTrace) -> impl Iterator<Item = Charged<'_>> {
    let mut polled = BTreeMap::<u32, Millis>::new();
    let mut calls: Vec<Charged> = own_times(trace).collect();
    for (call, time) in calls.iter_mut().rev() {
        *time += polled.remove(&call.sequence).unwrap_or_default();
        if let Some(origin) = call.continues {
            *polled.entry(origin).or_default() += *time;
        }
    }
    calls.into_iter().filter(|(call, _)| call.continues.is_none())
}

/// Usage for each name, the most time first.
fn tally<'a, Name: Ord>(
    calls: impl Iterator<Item = (Name, Charged<'a>)>,
) -> impl Iterator<Item = (Name, Usage)> {
    let mut samples = BTreeMap::<Name, (Vec<Millis>, u64)>::new();
    for (name, (call, time)) in calls {
        let (times, failures) = samples.entry(name).or_default();
        times.push(time);
        *failures += u64::from(call.is_error);
    }
    let mut rows: Vec<_> =
        samples.into_iter().map(|(name, (times, failures))| (name, Usage::of(times, failures))).collect();
    rows.sort_by_key(|(_, usage)| Reverse(usage.call_ms));
    rows.into_iter()
}

impl Usage {
    fn of(mut times: Vec<Millis>, failure_count: u64) -> Self {
        times.sort_unstable();
        // By nearest rank, so that each figure is the time of a real call.
        let percentile = |percent: usize| times[(times.len() * percent).div_ceil(100) - 1];
        Self {
            call_count: times.len() as u64,
            failure_count,
            call_ms: times.iter().copied().sum(),
            median_ms: percentile(50),
            p95_ms: percentile(95),
        }
    }
}
