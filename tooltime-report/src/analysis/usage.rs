//! Time by tool, by command label and by real command.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use serde::{Serialize, Serializer};
use tooltime_core::format::{duration, printable};
use tooltime_core::{Call, Label, Millis, TaskTrace, Timing, ToolId};

use super::percentile;
use crate::Entry;

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Usage {
    pub call_count: u64,
    pub failure_count: u64,
    pub call_ms: Millis,
    /// The part of `call_ms` from calls that ran for at most that long.
    pub upper_bound_ms: Millis,
    /// Time beside `call_ms` in which these calls ran or waited for approval. It ranks nothing.
    pub unclear_ms: Millis,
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

/// All tools of one MCP server.
#[derive(Debug, Serialize)]
pub(crate) struct ServerRow<'a> {
    pub server: &'a str,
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
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RealCommand<'a> {
    #[serde(serialize_with = "printable_lines")]
    pub command: &'a str,
    #[serde(flatten)]
    pub usage: Usage,
}

impl fmt::Debug for RealCommand<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RealCommand")
            .field("usage", &self.usage)
            .finish_non_exhaustive()
    }
}

/// JSON leaves some control characters as they are, and it gets printed to terminals.
fn printable_lines<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&text.lines().map(printable).collect::<Vec<_>>().join("\n"))
}

/// A call with the time and the failure that are charged to it.
#[derive(Clone, Copy)]
pub(crate) struct Charged<'a> {
    pub call: &'a Call,
    pub time: Millis,
    pub unclear: Millis,
    pub failed: bool,
    pub is_upper_bound: bool,
}

/// Each call with its run time, less the time of the calls that it made.
pub(crate) fn tool_charges(trace: &TaskTrace) -> Vec<Charged<'_>> {
    let charges = trace
        .calls
        .iter()
        .zip(trace.own_times())
        .map(|(call, time)| Charged {
            call,
            time,
            unclear: call.unclear_ms,
            failed: call.is_error,
            is_upper_bound: call.timing == Timing::Bounded,
        });
    charges.collect()
}

/// A poll is no command of its own: its time and failure go to the call whose process it waited on.
pub(crate) fn command_charges(trace: &TaskTrace) -> Vec<Charged<'_>> {
    let charges = trace.folded_calls().into_iter().map(|folded| Charged {
        call: folded.call,
        time: folded.own_ms,
        unclear: folded.call.unclear_ms + folded.polls.iter().map(|poll| poll.unclear_ms).sum(),
        failed: folded.failed(),
        is_upper_bound: folded.is_bounded(),
    });
    charges.collect()
}

pub(super) fn tools<'a>(
    traces: impl Iterator<Item = &'a TaskTrace>,
    name: impl Fn(&Call) -> ToolId,
) -> Vec<ToolRow> {
    let named = traces
        .flat_map(tool_charges)
        .map(|charged| (name(charged.call), charged));
    tally(named)
        .map(|(tool_name, usage)| ToolRow { tool_name, usage })
        .collect()
}

pub(super) fn servers<'a>(traces: impl Iterator<Item = &'a TaskTrace>) -> Vec<ServerRow<'a>> {
    let with_servers = traces.filter(|trace| {
        trace
            .calls
            .iter()
            .any(|call| mcp_server(&call.tool_name).is_some())
    });
    let named = with_servers
        .flat_map(tool_charges)
        .filter_map(|charged| Some((mcp_server(&charged.call.tool_name)?, charged)));
    tally(named)
        .map(|(server, usage)| ServerRow { server, usage })
        .collect()
}

/// The server in a name of the form `mcp__server__tool`.
pub(crate) fn mcp_server(tool: &ToolId) -> Option<&str> {
    let (server, _) = tool.as_str().strip_prefix("mcp__")?.split_once("__")?;
    Some(server)
}

/// The name of a row that holds all tools of one server.
pub(crate) fn server_name(server: &str) -> String {
    format!("mcp__{server}__*")
}

/// One ranking of all calls, in which no time counts twice: by command label, MCP server or tool.
pub(crate) fn costliest_calls(entries: &[Entry]) -> Vec<(Cow<'_, str>, Usage)> {
    let charges = entries
        .iter()
        .flat_map(|entry| command_charges(&entry.trace));
    tally(charges.map(|charged| (kind_of_call(charged.call), charged))).collect()
}

fn kind_of_call(call: &Call) -> Cow<'_, str> {
    match (call.label, mcp_server(&call.tool_name)) {
        (Some(Label::OTHER), _) => "(other commands)".into(),
        (None, Some(server)) => server_name(server).into(),
        _ => call_name(call).into(),
    }
}

pub(super) fn commands<'a>(traces: impl Iterator<Item = &'a TaskTrace>) -> Vec<CommandRow> {
    let labelled = traces
        .flat_map(command_charges)
        .filter_map(|charged| Some((charged.call.label?.as_str(), charged)));
    tally(labelled)
        .map(|(label, usage)| CommandRow { label, usage })
        .collect()
}

/// The command's label where it says something, or else the tool.
pub(crate) fn call_name(call: &Call) -> &str {
    call.label
        .filter(|&label| label != Label::OTHER)
        .map_or(call.tool_name.as_str(), |label| label.as_str())
}

pub(super) fn slowest_commands(entries: &[Entry], limit: usize) -> Vec<RealCommand<'_>> {
    let calls = entries
        .iter()
        .filter(|entry| !entry.commands.is_empty())
        .flat_map(|entry| {
            command_charges(&entry.trace)
                .into_iter()
                .map(move |charged| (entry, charged))
        });
    real_commands(calls, limit)
}

pub(super) fn real_commands<'a>(
    calls: impl Iterator<Item = (&'a Entry, Charged<'a>)>,
    limit: usize,
) -> Vec<RealCommand<'a>> {
    let written = calls.filter_map(|(entry, charged)| {
        Some((
            entry.commands.get(&charged.call.sequence)?.as_str(),
            charged,
        ))
    });
    tally(written)
        .take(limit)
        .map(|(command, usage)| RealCommand { command, usage })
        .collect()
}

/// Usage for each name, the most time first.
fn tally<'a, Name: Ord>(
    calls: impl Iterator<Item = (Name, Charged<'a>)>,
) -> impl Iterator<Item = (Name, Usage)> {
    let mut tallies = BTreeMap::<Name, (Usage, Vec<Millis>)>::new();
    for (name, charged) in calls {
        let (usage, times) = tallies.entry(name).or_default();
        usage.add(&charged);
        times.push(charged.time);
    }
    let mut rows = Vec::with_capacity(tallies.len());
    for (name, (mut usage, mut times)) in tallies {
        usage.median_ms = percentile(&mut times, 50).unwrap_or_default();
        usage.p95_ms = percentile(&mut times, 95).unwrap_or_default();
        rows.push((name, usage));
    }
    rows.sort_by_key(|(_, usage)| Reverse(usage.call_ms));
    rows.into_iter()
}

impl Usage {
    fn add(&mut self, charged: &Charged<'_>) {
        self.call_count += 1;
        self.failure_count += u64::from(charged.failed);
        self.call_ms += charged.time;
        self.unclear_ms += charged.unclear;
        if charged.is_upper_bound {
            self.upper_bound_ms += charged.time;
        }
    }

    /// The total in words, marked where over a tenth of it may not have been run time.
    pub(crate) fn total(&self) -> String {
        let mark = if self.upper_bound_ms.get() > self.call_ms.get() / 10 {
            "≤ "
        } else {
            ""
        };
        format!("{mark}{}", duration(self.call_ms))
    }
}
