//! Whose each task and session is. Their figures are in the ledgers.

use std::collections::BTreeMap;

use jiff::civil::DateTime;
use serde::Serialize;
use tooltime_analysis::figures::TaskRow;
use tooltime_analysis::{Accumulator, Options, SessionOrder, Sessions};
use tooltime_core::format::{local, printable};
use tooltime_core::{Agent, Id, Origin, TaskRecord, UNKNOWN};

use super::catalogue::Catalogue;
use super::html::Document;
use crate::resume::resume_command;
use crate::timeline::{context_sizes, growth};

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Tasks {
    tasks: Vec<PageTask>,
    task_kinds: Vec<TaskKind>,
    sessions: Vec<PageSession>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
struct PageTask {
    id: String,
    /// Places in `taskKinds` and `sessions`.
    kind: usize,
    session: usize,
    /// Its start, in minutes since 1970 by the report's clock, so that the page reads the same in every time zone.
    minute: i64,
    /// Its largest context, in tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt: Option<String>,
}

/// What many tasks have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct TaskKind {
    project_key: String,
    project: String,
    host: String,
    model: String,
    tag: Option<String>,
    /// How it began or ended, where that is unusual.
    oddities: Vec<&'static str>,
    findings: Vec<&'static str>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
struct PageSession {
    id: String,
    /// As much of its id as `tooltime sessions` shows.
    short_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    resume: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    branch: Option<String>,
}

/// The context over one session.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(super) struct Context {
    /// Its size at each of the agent's own turns, in thousands of tokens.
    sizes: Vec<u32>,
    /// How it grew, in a sentence.
    growth: Option<String>,
}

impl Tasks {
    /// It also adds the block `contexts`, which has one for each session.
    pub(super) fn write(
        records: &[TaskRecord],
        project_names: &BTreeMap<&str, String>,
        options: &Options,
        document: &mut Document,
    ) -> Self {
        let mut sessions = Sessions::new(options, None);
        records.iter().for_each(|record| sessions.add(record));
        let sessions = sessions.finish(SessionOrder::Newest, None).sessions;
        let keys = sessions.iter().map(|row| (&row.session_id, row.host));
        let places: BTreeMap<(&Id, Agent), usize> = keys.zip(0..).collect();

        let mut members = vec![Vec::new(); sessions.len()];
        let (mut tasks, mut kinds) = (Vec::new(), Catalogue::default());
        for record in records {
            let trace = &record.trace;
            let session = places[&(&trace.session_id, trace.host)];
            members[session].push(record);
            let contexts = context_sizes([record].into_iter(), trace.started_at);
            tasks.push(PageTask {
                id: trace.task_id.to_string(),
                kind: kinds.index(TaskKind::of(record, project_names)),
                session,
                minute: minutes_since_1970(local(trace.started_at, &options.time_zone)),
                context: contexts.into_iter().map(|(_, size)| size).max(),
                prompt: options.prompt(record),
            });
        }
        document.add(
            "contexts",
            &Vec::from_iter(members.iter().map(|it| Context::of(it))),
        );

        let sessions = sessions.into_iter().zip(&members);
        let sessions = sessions.map(|(row, members)| PageSession {
            id: row.session_id.to_string(),
            short_id: row.short_id,
            resume: resume_command(members[0], options.agents),
            title: row.title.or(row.first_prompt),
            branch: row.branch,
        });
        Self {
            tasks,
            task_kinds: kinds.into_list(),
            sessions: sessions.collect(),
        }
    }
}

impl TaskKind {
    fn of(record: &TaskRecord, project_names: &BTreeMap<&str, String>) -> Self {
        let row = TaskRow::of(record);
        let project_key = record.project.as_ref().map_or(UNKNOWN, Id::as_str);
        let project = project_names.get(project_key).cloned();
        let origin = (row.origin != Origin::Prompt).then(|| row.origin.as_str());
        let outcome = Some(row.outcome).filter(|&outcome| outcome != "completed");
        Self {
            project_key: project_key.into(),
            project: project.unwrap_or_else(|| "an unknown project".into()),
            host: row.host.to_string(),
            model: row.model.map_or(UNKNOWN.into(), |model| model.to_string()),
            tag: record.tag.as_deref().map(printable),
            oddities: origin.into_iter().chain(outcome).collect(),
            findings: row.finding_codes.iter().map(|it| it.as_str()).collect(),
        }
    }
}

impl Context {
    /// A session has at least one task.
    fn of(session: &[&TaskRecord]) -> Self {
        let sizes = context_sizes(session.iter().copied(), session[0].trace.started_at);
        Self {
            growth: growth(&sizes, session.iter().copied()),
            sizes: sizes
                .iter()
                .map(|&(_, size)| size.saturating_add(500) / 1_000)
                .collect(),
        }
    }
}

fn minutes_since_1970(local: DateTime) -> i64 {
    local
        .duration_since(jiff::civil::date(1970, 1, 1).at(0, 0, 0, 0))
        .as_mins()
}
