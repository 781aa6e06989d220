//! The one value that every report is drawn from. Its serialised form is the stable JSON.

mod caveat;
mod findings;
mod totals;
mod usage;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use serde::Serialize;
use tooltime_core::{Agent, Id, Outcome, Timestamp};

pub(crate) use self::caveat::Caveat;
pub(crate) use self::findings::{Change, FindingRow};
pub(crate) use self::totals::{Part, Totals};
pub(crate) use self::usage::{CommandRow, RealCommand, ToolRow, Usage, call_name, costliest};
use crate::Entry;

const SLOWEST_SHOWN: usize = 10;

/// What a report can be broken down by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Breakdown {
    /// The agent host.
    Host,
    /// The day on which a task started.
    Day,
    /// [`Entry::project`].
    Project,
}

impl Breakdown {
    pub(crate) fn heading(self) -> &'static str {
        match self {
            Self::Host => "By host",
            Self::Day => "By day",
            Self::Project => "By project",
        }
    }
}

/// What a report needs to know besides its traces.
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(crate) scope: String,
    pub(crate) time_zone: TimeZone,
    pub(crate) why_empty: String,
    by: Vec<Breakdown>,
    skipped_lines: u64,
    left_out: u64,
}

impl Options {
    /// `scope` says which tasks these are, such as "this project, last 7 days". Times are shown in UTC.
    pub fn new(scope: impl Into<String>) -> Self {
        Self {
            scope: scope.into(),
            time_zone: TimeZone::UTC,
            why_empty: String::new(),
            by: Vec::new(),
            skipped_lines: 0,
            left_out: 0,
        }
    }

    /// Sets the time zone of days and clock times.
    pub fn time_zone(self, time_zone: TimeZone) -> Self {
        Self { time_zone, ..self }
    }

    /// Adds a breakdown.
    pub fn by(mut self, breakdown: Breakdown) -> Self {
        self.by.retain(|&other| other != breakdown);
        self.by.push(breakdown);
        self
    }

    /// Says how many lines could not be read.
    pub fn skipped_lines(self, skipped_lines: u64) -> Self {
        Self { skipped_lines, ..self }
    }

    /// Says how many older tasks `maxTasks` left out.
    pub fn left_out(self, left_out: u64) -> Self {
        Self { left_out, ..self }
    }

    /// Sets the explanation that is shown if there is no task.
    pub fn why_empty(self, why_empty: impl Into<String>) -> Self {
        Self { why_empty: why_empty.into(), ..self }
    }

    pub(crate) fn local(&self, at: Timestamp) -> jiff::civil::DateTime {
        self.time_zone.to_datetime(jiff::Timestamp::from_millisecond(at.unix_millis()).unwrap_or_default())
    }

    pub(crate) fn clock(&self, at: Timestamp) -> String {
        self.local(at).strftime("%Y-%m-%d %H:%M").to_string()
    }
}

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
    pub(crate) tools: Vec<ToolRow>,
    pub(crate) commands: Vec<CommandRow>,
    pub(crate) findings: Vec<FindingRow<'a>>,
    #[serde(skip)]
    pub(crate) changes: Vec<Change>,
    pub(crate) breakdowns: Vec<Groups>,
    pub(crate) slowest_tasks: Vec<TaskRow<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) slowest_commands: Vec<RealCommand<'a>>,
    pub(crate) caveats: Vec<Caveat>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Groups {
    pub by: Breakdown,
    pub groups: Vec<Group>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Group {
    pub name: String,
    #[serde(flatten)]
    pub totals: Totals,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TaskRow<'a> {
    #[serde(skip)]
    pub entry: &'a Entry,
    pub task_id: &'a Id,
    session_id: &'a Id,
    pub host: Agent,
    pub started_at: Timestamp,
    pub outcome: Outcome,
    #[serde(flatten)]
    pub totals: Totals,
}

impl<'a> Report<'a> {
    /// Analyses the entries, in any order.
    pub fn new(entries: &'a [Entry], options: Options) -> Self {
        let traces = || entries.iter().map(|entry| &entry.trace);
        let totals = Totals::of(traces());
        let findings = findings::rows(entries);
        Self {
            entries,
            first_started_at: traces().map(|trace| trace.started_at).min(),
            last_completed_at: traces().map(|trace| trace.completed_at).max(),
            skipped_lines: options.skipped_lines,
            tools: usage::tools(traces(), |call| call.tool_name.clone()),
            commands: usage::commands(traces()),
            changes: findings::changes(entries, &findings),
            findings,
            breakdowns: options.by.iter().map(|&by| groups(entries, by, &options)).collect(),
            slowest_tasks: slowest_tasks(entries, SLOWEST_SHOWN),
            slowest_commands: usage::slowest_commands(entries, SLOWEST_SHOWN),
            caveats: caveat::of(entries, &options),
            totals,
            options,
        }
    }

    /// The tools with every name that is not built in replaced by its Tool Family.
    pub(crate) fn model_safe_tools(&self) -> Vec<ToolRow> {
        usage::tools(self.entries.iter().map(|entry| &entry.trace), |call| {
            if call.tool_name.is_built_in() { call.tool_name.clone() } else { call.family.into() }
        })
    }
}

/// Days in order, and anything else by Task Wall Time.
pub(crate) fn groups(entries: &[Entry], by: Breakdown, options: &Options) -> Groups {
    let mut members = BTreeMap::<String, Vec<_>>::new();
    for Entry { trace, project, .. } in entries {
        let name = match by {
            Breakdown::Host => trace.host.to_string(),
            Breakdown::Day => options.local(trace.started_at).date().to_string(),
            Breakdown::Project => project.clone().unwrap_or_else(|| "unknown".into()),
        };
        members.entry(name).or_default().push(trace);
    }
    let mut groups: Vec<Group> =
        members.into_iter().map(|(name, traces)| Group { name, totals: Totals::of(traces) }).collect();
    if by != Breakdown::Day {
        groups.sort_by_key(|group| Reverse(group.totals.task_wall_ms));
    }
    Groups { by, groups }
}

pub(crate) fn slowest_tasks(entries: &[Entry], limit: usize) -> Vec<TaskRow<'_>> {
    let mut ranked: Vec<&Entry> = entries.iter().collect();
    ranked.sort_by_key(|entry| (Reverse(entry.trace.task_wall_ms), &entry.trace.task_id));
    let rows = ranked.into_iter().take(limit).map(|entry| TaskRow {
        entry,
        task_id: &entry.trace.task_id,
        session_id: &entry.trace.session_id,
        host: entry.trace.host,
        started_at: entry.trace.started_at,
        outcome: entry.trace.outcome,
        totals: Totals::of([&entry.trace]),
    });
    rows.collect()
}
