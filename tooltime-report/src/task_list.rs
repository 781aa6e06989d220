//! The tasks that meet some conditions.

use std::cmp::Reverse;

use serde::Serialize;
use tooltime_core::format::{count, duration, number};
use tooltime_core::{Call, FindingCode, Millis, Origin};

use crate::analysis::{TaskRow, avoidable_time_of, call_name, command_charges};
use crate::outline::{Table, or_blank, some_of, task_name};
use crate::{Entry, Options};

/// Which tasks to list, and in what order.
#[derive(Clone, Default)]
pub struct TaskQuery {
    /// The newest first, in place of those with the most active time.
    pub newest_first: bool,
    /// Only tasks with this finding.
    pub finding: Option<FindingCode>,
    /// Only tasks with a call whose label, tool or [command](Entry::commands) holds this text.
    pub command: Option<String>,
    /// Only tasks with more active time than this.
    pub longer_than: Option<Millis>,
    /// Only tasks with less.
    pub shorter_than: Option<Millis>,
    /// At most this many.
    pub limit: Option<usize>,
}

/// The answer to a [`TaskQuery`]. It shows no command. Serialise it for JSON.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TaskList<'a> {
    #[serde(skip)]
    pub(crate) options: &'a Options,
    #[serde(skip)]
    searched: &'a [Entry],
    /// Those that match, whatever the limit.
    task_count: usize,
    tasks: Vec<Listed<'a>>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Listed<'a> {
    #[serde(flatten)]
    row: TaskRow<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    project_name: Option<&'a str>,
    /// The time of the matching commands, or else the avoidable time of the finding.
    #[serde(skip_serializing_if = "Option::is_none")]
    matched_ms: Option<Millis>,
}

impl TaskQuery {
    fn allows(&self, entry: &Entry) -> bool {
        let (trace, time) = (&entry.trace, entry.trace.active_time());
        self.longer_than.is_none_or(|limit| time > limit)
            && self.shorter_than.is_none_or(|limit| time < limit)
            && self
                .finding
                .is_none_or(|code| trace.findings.iter().any(|finding| finding.code == code))
            && self
                .command
                .as_ref()
                .is_none_or(|text| trace.calls.iter().any(|call| mentions(entry, call, text)))
    }

    fn matched_time(&self, entry: &Entry) -> Option<Millis> {
        let trace = &entry.trace;
        if let Some(text) = &self.command {
            let matching = command_charges(trace)
                .into_iter()
                .filter(|it| mentions(entry, it.call, text));
            return Some(matching.map(|charged| charged.time).sum());
        }
        let code = self.finding?;
        Some(avoidable_time_of(
            trace,
            trace.findings.iter().filter(|finding| finding.code == code),
        ))
    }
}

fn mentions(entry: &Entry, call: &Call, text: &str) -> bool {
    call_name(call).contains(text)
        || call.tool_name.as_str() == text
        || entry
            .commands
            .get(&call.sequence)
            .is_some_and(|command| command.contains(text))
}

impl<'a> TaskList<'a> {
    /// Picks and sorts the entries.
    pub fn new(entries: &'a [Entry], query: &TaskQuery, options: &'a Options) -> Self {
        let mut chosen: Vec<&Entry> = entries.iter().filter(|entry| query.allows(entry)).collect();
        if query.newest_first {
            chosen.sort_by_key(|entry| (Reverse(entry.trace.started_at), &entry.trace.task_id));
        } else {
            chosen.sort_by_cached_key(|entry| {
                (Reverse(entry.trace.active_time()), &entry.trace.task_id)
            });
        }
        let listed = chosen
            .iter()
            .take(query.limit.unwrap_or(usize::MAX))
            .map(|&entry| Listed {
                row: TaskRow::of(entry),
                project_name: options.project_name(entry),
                matched_ms: query.matched_time(entry),
            });
        Self {
            options,
            searched: entries,
            task_count: chosen.len(),
            tasks: listed.collect(),
        }
    }

    /// Why there is no task to list, if there is none.
    pub(crate) fn why_empty(&self) -> Option<String> {
        match (self.searched.len() as u64, self.task_count) {
            (0, _) => Some(format!("No tasks. {}", self.options.why_empty)),
            (searched, 0) => Some(format!("No match among {}.", count(searched, "task"))),
            _ => None,
        }
    }

    pub(crate) fn table(&self) -> Table {
        let projects_differ = self
            .searched
            .iter()
            .any(|entry| entry.project != self.searched[0].project);
        let rows = self.tasks.iter().map(
            |Listed {
                 row,
                 project_name,
                 matched_ms,
             }| {
                let mut name = task_name(row, self.options);
                if let Some(project) = project_name.or(row.project_key).filter(|_| projects_differ)
                {
                    name = format!("{name}  {project}");
                }
                let mostly = or_blank(row.totals.ranked_causes().first(), |(cause, _)| {
                    cause.name().to_lowercase()
                });
                let origin = if row.origin == Origin::Prompt {
                    String::new()
                } else {
                    row.origin.to_string()
                };
                let (active, calls) = (
                    duration(row.totals.active_ms),
                    number(row.totals.call_count),
                );
                [
                    name,
                    active,
                    or_blank(*matched_ms, duration),
                    mostly,
                    calls,
                    origin,
                ]
            },
        );
        let heading = some_of("Tasks", self.tasks.len(), self.task_count);
        Table::new(
            [&heading, "Active", "Matched", "Mostly", "Calls", "Origin"],
            rows,
        )
        .without_empty_columns()
    }
}
