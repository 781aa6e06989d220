//! The tasks that meet some conditions.

use std::cmp::Reverse;

use serde::Serialize;
use tooltime_core::{Call, FindingCode, Millis, TaskRecord};

use crate::figures::{TaskRow, avoidable_time_of, call_name, command_charges};
use crate::{Options, ProjectNames, Search};

/// Which tasks to list, and in what order.
#[derive(Clone, Default)]
pub struct TaskQuery {
    /// The newest first, in place of those with the most active time.
    pub newest_first: bool,
    /// Only tasks with this finding.
    pub finding: Option<FindingCode>,
    /// Only tasks with a call whose label, tool or [command](TaskRecord::commands) holds this text.
    pub command: Option<String>,
    /// Only tasks whose prompts, branch and title hold these words.
    pub search: Option<Search>,
    /// Only tasks with more active time than this.
    pub longer_than: Option<Millis>,
    /// Only tasks with less.
    pub shorter_than: Option<Millis>,
    /// At most this many.
    pub limit: Option<usize>,
}

/// The answer to a [`TaskQuery`]. It shows no command. Serialise it for JSON.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TaskList {
    /// How many tasks were looked at.
    #[serde(skip)]
    pub searched_count: usize,
    /// Whether those were of more than one project.
    #[serde(skip)]
    pub has_several_projects: bool,
    /// How many of them a search could not look into, since their transcripts are gone.
    pub unsearched_count: usize,
    /// How many match, whatever the limit.
    pub task_count: usize,
    /// Those within the limit.
    pub tasks: Vec<ListedTask>,
}

/// A row of a [`TaskList`].
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedTask {
    /// Its figures.
    #[serde(flatten)]
    pub row: TaskRow,
    /// Its project's name, if that may be shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project_name: Option<String>,
    /// The start of its prompt, if that may be shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    /// The time of the matching commands, or else the avoidable time of the finding.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matched_ms: Option<Millis>,
}

impl TaskQuery {
    fn allows(&self, record: &TaskRecord) -> bool {
        let (trace, time) = (&record.trace, record.trace.active_time());
        self.longer_than.is_none_or(|limit| time > limit)
            && self.shorter_than.is_none_or(|limit| time < limit)
            && self
                .search
                .as_ref()
                .is_none_or(|it| it.is_met_by(&it.found_in(record)))
            && self
                .finding
                .is_none_or(|code| trace.findings.iter().any(|finding| finding.code == code))
            && self
                .command
                .as_ref()
                .is_none_or(|text| trace.calls.iter().any(|call| mentions(record, call, text)))
    }

    fn matched_time(&self, record: &TaskRecord) -> Option<Millis> {
        let trace = &record.trace;
        if let Some(text) = &self.command {
            let matching = command_charges(trace)
                .into_iter()
                .filter(|it| mentions(record, it.call, text));
            return Some(matching.map(|charged| charged.time).sum());
        }
        let code = self.finding?;
        Some(avoidable_time_of(
            trace,
            trace.findings.iter().filter(|finding| finding.code == code),
        ))
    }
}

fn mentions(record: &TaskRecord, call: &Call, text: &str) -> bool {
    call_name(call).contains(text)
        || call.tool_name.as_str() == text
        || record
            .commands
            .get(&call.sequence)
            .is_some_and(|command| command.contains(text))
}

impl TaskList {
    /// Picks and sorts the records.
    pub fn new(records: &[TaskRecord], query: &TaskQuery, options: &Options) -> Self {
        let mut chosen: Vec<&TaskRecord> = records
            .iter()
            .filter(|record| query.allows(record))
            .collect();
        if query.newest_first {
            chosen.sort_by_key(|record| (Reverse(record.trace.started_at), &record.trace.task_id));
        } else {
            chosen.sort_by_cached_key(|record| {
                (Reverse(record.trace.active_time()), &record.trace.task_id)
            });
        }
        let names = ProjectNames::of(records, options);
        let listed = chosen
            .iter()
            .take(query.limit.unwrap_or(usize::MAX))
            .map(|&record| ListedTask {
                row: TaskRow::of(record),
                project_name: record
                    .project
                    .as_ref()
                    .and_then(|key| names.name(key))
                    .map(String::from),
                prompt: options.prompt(record),
                matched_ms: query.matched_time(record),
            });
        Self {
            searched_count: records.len(),
            has_several_projects: records
                .iter()
                .any(|record| record.project != records[0].project),
            unsearched_count: query.search.as_ref().map_or(0, |_| {
                records.iter().filter(|it| it.about.is_none()).count()
            }),
            task_count: chosen.len(),
            tasks: listed.collect(),
        }
    }
}
