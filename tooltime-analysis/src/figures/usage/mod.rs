//! Time by tool, by command label and by real command.

pub(super) mod table;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};
use tooltime_core::format::printable;
use tooltime_core::{Call, Family, Label, Millis, TaskRecord, ToolId};

use super::Charged;
use crate::Merge;
use crate::accumulate::merge_fields;
use crate::distribution::Distribution;

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub call_count: u64,
    pub failure_count: u64,
    pub call_ms: Millis,
    /// The part of `call_ms` from calls that ran for at most that long.
    pub upper_bound_ms: Millis,
    /// The part of `call_ms` in which a command ran on while the agent did other things, even after its task.
    pub background_ms: Millis,
    /// Time beside `call_ms` in which these calls ran or waited for approval. It ranks nothing.
    pub unclear_ms: Millis,
    pub median_ms: Millis,
    pub p95_ms: Millis,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolRow {
    pub tool_name: ToolId,
    #[serde(flatten)]
    pub usage: Usage,
}

/// All tools of one MCP server.
#[derive(Debug, Serialize)]
pub struct ServerRow {
    pub server: String,
    #[serde(flatten)]
    pub usage: Usage,
}

#[derive(Debug, Serialize)]
pub struct CommandRow {
    pub label: &'static str,
    #[serde(flatten)]
    pub usage: Usage,
}

/// A row of the one table that has every call once.
#[derive(Debug, Serialize)]
pub struct CallRow {
    /// Its command's label, its MCP server or its tool.
    pub name: String,
    #[serde(flatten)]
    pub usage: Usage,
}

/// All runs of one command, as it was written.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RealCommand {
    #[serde(serialize_with = "printable_lines")]
    pub command: String,
    #[serde(flatten)]
    pub usage: Usage,
}

impl fmt::Debug for RealCommand {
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

/// The server in a name of the form `mcp__server__tool`.
pub(crate) fn mcp_server(tool: &ToolId) -> Option<&str> {
    let (server, _) = tool.as_str().strip_prefix("mcp__")?.split_once("__")?;
    Some(server)
}

/// A call's row among commands and tools: its command's label, its MCP server or its tool.
pub(super) fn call_row_name(label: Option<Label>, tool: &ToolId) -> Cow<'_, str> {
    match (label, mcp_server(tool)) {
        (Some(Label::OTHER), _) => "(other commands)".into(),
        (Some(label), _) => label.as_str().into(),
        (None, Some(server)) => server_name(server).into(),
        (None, None) => tool.as_str().into(),
    }
}

/// The name of a row that holds all tools of one server.
fn server_name(server: &str) -> String {
    format!("mcp__{server}__*")
}

/// The command's label where it says something, or else the tool.
pub fn call_name(call: &Call) -> &str {
    call.label
        .filter(|&label| label != Label::OTHER)
        .map_or(call.tool_name.as_str(), |label| label.as_str())
}

impl Usage {
    pub(super) fn is_bounded(&self) -> bool {
        !self.say(&table::mark_of_bound()).is_empty()
    }

    /// The total in words, marked where it is bounded.
    pub fn total(&self) -> String {
        self.say(&table::total_column().cell)
    }
}

#[derive(Clone, Default)]
struct UsageSum {
    failure_count: u64,
    call_ms: Millis,
    upper_bound_ms: Millis,
    background_ms: Millis,
    unclear_ms: Millis,
    times: Distribution,
}

merge_fields!(UsageSum {
    failure_count,
    call_ms,
    upper_bound_ms,
    background_ms,
    unclear_ms,
    times
});

impl UsageSum {
    fn add(&mut self, charged: &Charged<'_>) {
        self.failure_count += u64::from(charged.failed);
        self.call_ms += charged.time;
        self.background_ms += charged.background;
        self.unclear_ms += charged.unclear;
        if charged.is_upper_bound {
            self.upper_bound_ms += charged.time;
        }
        self.times.add_time(charged.time);
    }

    fn finish(mut self) -> Usage {
        Usage {
            call_count: self.times.count(),
            failure_count: self.failure_count,
            call_ms: self.call_ms,
            upper_bound_ms: self.upper_bound_ms,
            background_ms: self.background_ms,
            unclear_ms: self.unclear_ms,
            median_ms: self.times.time_at(50),
            p95_ms: self.times.time_at(95),
        }
    }
}

/// Calls, by keys fine enough that each table is a way to join them.
#[derive(Default)]
pub(super) struct CallSums {
    as_tools: FxHashMap<(ToolId, Family), UsageSum>,
    as_commands: FxHashMap<(ToolId, Option<Label>), UsageSum>,
}

merge_fields!(CallSums {
    as_tools,
    as_commands
});

impl CallSums {
    pub(super) fn add(&mut self, as_tools: &[Charged<'_>], as_commands: &[Charged<'_>]) {
        for charged in as_tools {
            let key = (charged.call.tool_name.clone(), charged.call.family);
            self.as_tools.entry(key).or_default().add(charged);
        }
        for charged in as_commands {
            let key = (charged.call.tool_name.clone(), charged.call.label);
            self.as_commands.entry(key).or_default().add(charged);
        }
    }

    pub(super) fn commands_and_tools(&self) -> Vec<CallRow> {
        table(&self.as_commands, |(tool, label)| {
            Some(call_row_name(*label, tool).into_owned())
        })
        .map(|(name, usage)| CallRow { name, usage })
        .collect()
    }

    pub(super) fn commands(&self) -> Vec<CommandRow> {
        table(&self.as_commands, |(_, label)| label.map(Label::as_str))
            .map(|(label, usage)| CommandRow { label, usage })
            .collect()
    }

    pub(super) fn tools(&self) -> Vec<ToolRow> {
        table(&self.as_tools, |(tool, _)| Some(tool.clone()))
            .map(|(tool_name, usage)| ToolRow { tool_name, usage })
            .collect()
    }

    pub(super) fn servers(&self) -> Vec<ServerRow> {
        table(&self.as_tools, |(tool, _)| {
            mcp_server(tool).map(String::from)
        })
        .map(|(server, usage)| ServerRow { server, usage })
        .collect()
    }
}

/// Commands as they were written. It stays empty unless they were asked for.
#[derive(Default)]
pub(super) struct CommandSums {
    by_text: BTreeMap<String, UsageSum>,
}

merge_fields!(CommandSums { by_text });

impl CommandSums {
    pub(super) fn add<'a>(
        &mut self,
        record: &TaskRecord,
        charges: impl IntoIterator<Item = Charged<'a>>,
    ) {
        for charged in charges {
            if let Some(text) = record.commands.get(&charged.call.sequence) {
                self.by_text.entry(text.clone()).or_default().add(&charged);
            }
        }
    }

    pub(super) fn slowest(self, limit: usize) -> Vec<RealCommand> {
        ranked(self.by_text)
            .take(limit)
            .map(|(command, usage)| RealCommand { command, usage })
            .collect()
    }
}

fn table<Key, Name: Ord>(
    sums: &FxHashMap<Key, UsageSum>,
    name_of: impl Fn(&Key) -> Option<Name>,
) -> impl Iterator<Item = (Name, Usage)> {
    ranked(by_name(sums, name_of))
}

/// Joins the sums whose keys give one name, and leaves out those that give none.
fn by_name<Key, Name: Ord>(
    sums: &FxHashMap<Key, UsageSum>,
    name_of: impl Fn(&Key) -> Option<Name>,
) -> BTreeMap<Name, UsageSum> {
    let mut by_name = BTreeMap::<Name, UsageSum>::new();
    for (key, sum) in sums {
        if let Some(name) = name_of(key) {
            by_name.entry(name).or_default().merge(sum.clone());
        }
    }
    by_name
}

/// The most time first.
fn ranked<Name>(by_name: BTreeMap<Name, UsageSum>) -> impl Iterator<Item = (Name, Usage)> {
    let mut sums = Vec::from_iter(by_name);
    sums.sort_by_key(|(_, sum)| Reverse(sum.call_ms));
    sums.into_iter().map(|(name, sum)| (name, sum.finish()))
}
