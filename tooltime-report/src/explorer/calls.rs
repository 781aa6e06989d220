//! What each call adds to the tables, and how a waterfall draws it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use tooltime_analysis::figures::{
    approval_charges, call_name, call_row_name, command_charges, mcp_server, tool_charges,
};
use tooltime_core::{Millis, Span, TaskRecord, TaskTrace};

use super::catalogue::Catalogue;
use super::{is_off, stretches};
use crate::format::shown_command;

const MAX_COMMAND_WIDTH: usize = 300;

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CallKind<'a> {
    /// What a waterfall calls it.
    name: &'a str,
    /// Its row among commands and tools, unless it is a poll.
    #[serde(skip_serializing_if = "Option::is_none")]
    row: Option<Cow<'a, str>>,
    /// Its rows in the tables of tools, MCP servers, commands and approvals.
    tool: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    server: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    approval: Option<&'a str>,
    #[serde(skip_serializing_if = "is_off")]
    refused: bool,
    #[serde(skip_serializing_if = "is_off")]
    approval_inferred: bool,
    #[serde(skip_serializing_if = "is_off")]
    inferred: bool,
    #[serde(skip_serializing_if = "is_off")]
    failed: bool,
    #[serde(skip_serializing_if = "is_off")]
    upper_bound: bool,
    /// The same two, for the command together with its polls.
    #[serde(skip_serializing_if = "is_off")]
    command_failed: bool,
    #[serde(skip_serializing_if = "is_off")]
    command_upper_bound: bool,
}

/// A command as it was written. Two that differ only where they are cut stay apart, as in the other outputs.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Command<'a>(&'a str);

impl Serialize for Command<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&shown_command(self.0, MAX_COMMAND_WIDTH))
    }
}

/// Its kind, start, length and details.
#[derive(Serialize)]
pub(super) struct CallFacts(
    usize,
    Millis,
    Millis,
    #[serde(skip_serializing_if = "Details::is_empty")] Details,
);

/// Where a call differs from one that simply ran for all of its span.
#[derive(Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Details {
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<Span>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unclear: Option<Span>,
    /// The first ten minutes of its approval, and the rest.
    #[serde(skip_serializing_if = "Option::is_none")]
    approval: Option<Span>,
    #[serde(skip_serializing_if = "Option::is_none")]
    away: Option<Span>,
    /// What the table of approvals charges for those two, if it is not their length.
    #[serde(skip_serializing_if = "Option::is_none")]
    wait_ms: Option<Millis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    away_ms: Option<Millis>,
    /// What the table of tools charges, if it is not the length of its run.
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_ms: Option<Millis>,
    /// What the tables of commands charge, if it is not the same again.
    #[serde(skip_serializing_if = "Option::is_none")]
    command_ms: Option<Millis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<usize>,
    /// Other calls, by their place in the task.
    #[serde(skip_serializing_if = "Option::is_none")]
    parent: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    continues: Option<usize>,
}

impl Details {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

pub(super) fn facts<'a>(
    record: &'a TaskRecord,
    kinds: &mut Catalogue<CallKind<'a>>,
    commands: &mut Catalogue<Command<'a>>,
) -> Vec<CallFacts> {
    let trace = &record.trace;
    let as_commands: BTreeMap<u32, _> = command_charges(trace)
        .into_iter()
        .map(|charge| (charge.call.sequence, charge))
        .collect();
    let as_approvals: BTreeMap<u32, _> = approval_charges(trace)
        .into_iter()
        .map(|charge| (charge.call.sequence, charge))
        .collect();

    let mut facts = Vec::with_capacity(trace.calls.len());
    for as_tool in tool_charges(trace) {
        let call = as_tool.call;
        // A poll is no command.
        let as_command = as_commands.get(&call.sequence);
        let kind = kinds.index(CallKind {
            name: call_name(call),
            row: as_command.map(|_| call_row_name(call.label, &call.tool_name)),
            tool: call.tool_name.as_str(),
            server: mcp_server(&call.tool_name),
            label: as_command.and(call.label).map(|label| label.as_str()),
            approval: call.approval.map(|_| call_name(call)),
            refused: call.approval.is_some_and(|approval| approval.refused),
            approval_inferred: call.approval.is_some_and(|approval| approval.inferred),
            inferred: call.is_inferred(),
            failed: as_tool.failed,
            upper_bound: as_tool.is_upper_bound,
            command_failed: as_command.is_some_and(|charge| charge.failed),
            command_upper_bound: as_command.is_some_and(|charge| charge.is_upper_bound),
        });

        let text = as_command.and(record.commands.get(&call.sequence));
        let mut details = Details {
            run: unless(call.run_span(), call.span()),
            unclear: (call.unclear_ms > Millis::ZERO).then(|| call.unclear_span()),
            tool_ms: unless(as_tool.time, call.run_span().duration()),
            command_ms: as_command.and_then(|charge| unless(charge.time, as_tool.time)),
            command: text.map(|text| commands.index(Command(text))),
            parent: call.parent.and_then(|parent| place(trace, parent)),
            continues: call.continues.and_then(|origin| place(trace, origin)),
            ..Details::default()
        };
        if let Some(charge) = as_approvals.get(&call.sequence) {
            let (attended, away) = (
                charge.approval.attended(),
                stretches::away(charge.approval.span),
            );
            details.approval = Some(attended);
            details.away = away;
            details.wait_ms = unless(charge.wait, attended.duration());
            details.away_ms = away.and_then(|away| unless(charge.away, away.duration()));
        }
        facts.push(CallFacts(
            kind,
            call.start_offset_ms,
            call.duration_ms,
            details,
        ));
    }
    facts
}

/// Where the call with this sequence number stands among the task's calls.
pub(super) fn place(trace: &TaskTrace, sequence: u32) -> Option<usize> {
    trace
        .calls
        .binary_search_by_key(&sequence, |call| call.sequence)
        .ok()
}

/// The value, unless it is what the script assumes.
fn unless<T: PartialEq>(value: T, assumed: T) -> Option<T> {
    (value != assumed).then_some(value)
}
