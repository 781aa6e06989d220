//! The tables of tools and commands.

use tooltime_core::{Label, ToolId};

use super::{
    CallSums, CommandSums, Usage, UsageSum, by_name, call_row_name, mcp_server, server_name,
};
use crate::book::{
    Book, Column, Field, Figure, Ledger, Phrase, RowName, TableSpec, across, count, counted, label,
    percentile, say, sum, time, when,
};

/// Every call once, by its command's label, its MCP server or its tool.
pub(in crate::figures) const CALLS: Ledger = Ledger("calls");
const LABELS: Ledger = Ledger("commands");
/// All tools of one MCP server share a row.
const TOOLS: Ledger = Ledger("tools");
const MCP_TOOLS: Ledger = Ledger("mcp");
/// Every name that is not built in is replaced by its Tool Family.
const MODEL_SAFE_TOOLS: Ledger = Ledger("safeTools");
/// A row's id and label are a command as it was written.
pub const WRITTEN_COMMANDS: Ledger = Ledger("written");

const TIMES: Field = Field("times");
const FAILURES: Field = Field("failures");
const UPPER_BOUND: Field = Field("upperBound");
const BACKGROUND: Field = Field("background");

/// A total is marked where more than so many percent of it may not have been run time.
const NOTABLE_UPPER_BOUND: u64 = 10;
/// Less time in the background is not worth a remark.
const NOTABLE_BACKGROUND_MS: u64 = 1_000;

pub(in crate::figures) fn call_row(label: Option<Label>, tool: &ToolId) -> RowName {
    RowName::new(CALLS, "call", &call_row_name(label, tool))
}

pub(in crate::figures) fn label_row(label: Label) -> RowName {
    RowName::new(LABELS, "label", label.as_str())
}

pub(in crate::figures) fn tool_row(tool: &ToolId) -> RowName {
    match mcp_server(tool) {
        Some(server) => RowName::new(TOOLS, "server", server).labelled([&server_name(server)]),
        None => RowName::new(TOOLS, "tool", tool.as_str()),
    }
}

pub(in crate::figures) fn mcp_tool_row(tool: &ToolId) -> Option<RowName> {
    mcp_server(tool).map(|_| RowName::new(MCP_TOOLS, "tool", tool.as_str()))
}

pub(in crate::figures) fn written_command_row(text: &str) -> RowName {
    RowName::new(WRITTEN_COMMANDS, "command", text)
}

impl CallSums {
    pub(in crate::figures) fn post(&self, book: &mut Book) {
        let ledgers = [
            by_name(&self.as_commands, |(tool, label)| {
                Some(call_row(*label, tool))
            }),
            by_name(&self.as_commands, |(_, label)| label.map(label_row)),
            by_name(&self.as_tools, |(tool, _)| Some(tool_row(tool))),
            by_name(&self.as_tools, |(tool, _)| mcp_tool_row(tool)),
            by_name(&self.as_tools, |(tool, family)| {
                let safe = match tool.is_built_in() {
                    true => tool.clone(),
                    false => ToolId::from(*family),
                };
                Some(RowName::new(MODEL_SAFE_TOOLS, "safe", safe.as_str()))
            }),
        ];
        for (name, sums) in ledgers.into_iter().flatten() {
            sums.post(name, book);
        }
    }
}

impl CommandSums {
    pub(in crate::figures) fn post(&self, book: &mut Book) {
        for (text, sums) in &self.by_text {
            sums.post(written_command_row(text), book);
        }
    }
}

impl UsageSum {
    fn post(&self, name: RowName, book: &mut Book) {
        book.row(name)
            .keep_each(TIMES, &self.times)
            .add(FAILURES, self.failure_count)
            .add_time(UPPER_BOUND, self.upper_bound_ms)
            .add_time(BACKGROUND, self.background_ms);
    }
}

/// How long the agent waited for the row at hand. Time in the background held nobody up.
pub(in crate::figures) fn time_waited() -> Figure {
    sum(TIMES) - sum(BACKGROUND)
}

/// Such as `3m 05s in 4 calls`, of the row at hand.
pub(in crate::figures) fn usage_in_words() -> Phrase {
    let background = say![", with ", time(sum(BACKGROUND)), " in the background"];
    say![
        total_column().cell,
        " in ",
        counted(count(TIMES), "call"),
        when(sum(BACKGROUND), background)
    ]
}

pub(super) fn mark_of_bound() -> Phrase {
    let is_bounded = (sum(UPPER_BOUND) * 100).exceeds(sum(TIMES) * NOTABLE_UPPER_BOUND);
    when(is_bounded, "≤ ")
}

pub(super) fn total_column() -> Column {
    Column::time("Total", sum(TIMES)).prefixed(mark_of_bound())
}

impl Usage {
    /// Reads a phrase about the total and its bound.
    pub(super) fn say(&self, phrase: &Phrase) -> String {
        let (name, mut book) = (RowName::new(CALLS, "call", ""), Book::default());
        book.row(name.clone())
            .add_time(TIMES, self.call_ms)
            .add_time(UPPER_BOUND, self.upper_bound_ms);
        book.say_of(&name, phrase)
    }
}

fn usage_table(ledger: Ledger, title: &'static str, about: &'static str) -> TableSpec {
    let background = || across(ledger, sum(BACKGROUND));
    TableSpec {
        is_present: count(TIMES),
        columns: vec![
            Column::number("Calls", count(TIMES)),
            Column::number("Failures", sum(FAILURES)),
            total_column(),
            Column::time("Median", percentile(TIMES, 50)),
            Column::time("p95", percentile(TIMES, 95)),
        ],
        // It says why a command's time can be more than that of the tools, or of its task.
        remarks: vec![when(
            background().exceeds(NOTABLE_BACKGROUND_MS - 1),
            say![
                "With ",
                time(background()),
                " in the background, which can outlast a task."
            ],
        )],
        about,
        is_code: true,
        tasks_title: say!["Tasks that ran `", label(0), "`"],
        measure: "Run time",
        time_mark: mark_of_bound(),
        is_added_up: true,
        ink: Some("tool"),
        ..TableSpec::new(ledger, title, sum(TIMES))
    }
}

pub fn call_table() -> TableSpec {
    let about = "The time in which each call ran, added up, so calls side by side each count. It holds no \
        approval. ≤ is an upper bound.";
    usage_table(CALLS, "Commands and tools", about)
}

pub fn command_table() -> TableSpec {
    let about = "Shell commands by kind, added up. A command has the time of its polls.";
    usage_table(LABELS, "Commands", about)
}

pub fn written_command_table() -> TableSpec {
    let about = "Each command as it was written, with its runs added up.";
    usage_table(WRITTEN_COMMANDS, "Slowest commands", about)
}

pub fn tool_table() -> TableSpec {
    let about = "Every call by its tool, added up. The tools of one MCP server share a row.";
    usage_table(TOOLS, "Tools", about)
}

pub fn mcp_tool_table() -> TableSpec {
    usage_table(
        MCP_TOOLS,
        "Tools of MCP servers",
        "Each one's calls, added up.",
    )
}

pub fn model_safe_tool_table() -> TableSpec {
    usage_table(MODEL_SAFE_TOOLS, "Tools", "")
}
