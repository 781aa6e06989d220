//! The one value that every report is drawn from. Its serialised form is the stable JSON.

mod cause;
mod caveat;
mod findings;
mod fit;
mod groups;
mod models;
mod tasks;
mod totals;
mod turns;
mod usage;
mod waits;
mod weeks;

use serde::Serialize;
use tooltime_core::Timestamp;

pub(crate) use self::cause::Cause;
pub(crate) use self::caveat::Caveat;
pub(crate) use self::findings::{FindingRow, avoidable_time_of};
pub(crate) use self::fit::Estimate;
pub use self::groups::Breakdown;
pub(crate) use self::groups::{Groups, groups};
pub(crate) use self::models::{ModelRow, Rates, main_model};
pub(crate) use self::tasks::{TaskRow, slowest_tasks};
pub(crate) use self::totals::{Part, Totals, TypicalTask};
pub(crate) use self::turns::{Turns, is_round_trip, purpose_name};
pub(crate) use self::usage::{
    CommandRow, RealCommand, ServerRow, ToolRow, Usage, call_name, command_charges,
    costliest_calls, mcp_server, server_name, tool_charges,
};
pub(crate) use self::waits::{
    ApprovalCharge, ApprovalRow, HookRow, approval_charges, approval_name,
};
pub(crate) use self::weeks::Weeks;
use crate::{Entry, Options};

const SLOWEST_SHOWN: usize = 10;

/// The analysis of some Task Traces. Serialise it for JSON.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report<'a> {
    #[serde(skip)]
    pub(crate) entries: &'a [Entry],
    #[serde(skip)]
    pub(crate) options: Options,
    #[serde(flatten)]
    pub(crate) totals: Totals,
    pub(crate) first_started_at: Option<Timestamp>,
    pub(crate) last_completed_at: Option<Timestamp>,
    skipped_lines: u64,
    pub(crate) typical_task: Option<TypicalTask>,
    pub(crate) weeks: Option<Weeks>,
    pub(crate) models: Vec<ModelRow>,
    pub(crate) turns: Turns,
    pub(crate) approvals: Vec<ApprovalRow<'a>>,
    pub(crate) hooks: Vec<HookRow>,
    pub(crate) tools: Vec<ToolRow>,
    #[serde(rename = "mcpServers")]
    pub(crate) servers: Vec<ServerRow<'a>>,
    pub(crate) commands: Vec<CommandRow>,
    pub(crate) findings: Vec<FindingRow<'a>>,
    pub(crate) breakdowns: Vec<Groups>,
    pub(crate) slowest_tasks: Vec<TaskRow<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) slowest_commands: Vec<RealCommand<'a>>,
    pub(crate) caveats: Vec<Caveat>,
}

impl<'a> Report<'a> {
    /// Analyses the entries, in any order.
    pub fn new(entries: &'a [Entry], options: Options) -> Self {
        let traces = || entries.iter().map(|entry| &entry.trace);
        Self {
            entries,
            totals: Totals::of(traces()),
            first_started_at: traces().map(|trace| trace.started_at).min(),
            last_completed_at: traces().map(|trace| trace.completed_at).max(),
            skipped_lines: options.skipped_lines,
            typical_task: TypicalTask::of(traces()),
            weeks: Weeks::of(entries, &options),
            models: models::rows(traces()),
            turns: Turns::of(traces()),
            approvals: waits::approvals(traces()),
            hooks: waits::hooks(traces()),
            tools: usage::tools(traces(), |call| call.tool_name.clone()),
            servers: usage::servers(traces()),
            commands: usage::commands(traces()),
            findings: findings::rows(entries),
            breakdowns: options
                .by
                .iter()
                .map(|&by| groups(entries, by, &options))
                .collect(),
            slowest_tasks: slowest_tasks(entries, SLOWEST_SHOWN),
            slowest_commands: usage::slowest_commands(entries, SLOWEST_SHOWN),
            caveats: caveat::of(entries, &options),
            options,
        }
    }

    /// The tools with every name that is not built in replaced by its Tool Family.
    pub(crate) fn model_safe_tools(&self) -> Vec<ToolRow> {
        usage::tools(self.entries.iter().map(|entry| &entry.trace), |call| {
            if call.tool_name.is_built_in() {
                call.tool_name.clone()
            } else {
                call.family.into()
            }
        })
    }
}

/// By nearest rank, so that the figure is one of the values. It reorders them.
pub(crate) fn percentile<T: Copy + Ord>(values: &mut [T], percent: usize) -> Option<T> {
    let index = (values.len() * percent).div_ceil(100).checked_sub(1)?;
    Some(*values.select_nth_unstable(index).1)
}
