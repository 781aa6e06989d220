//! One task, as the page carries it.

use std::collections::BTreeMap;

use jiff::civil::DateTime;
use serde::Serialize;
use tooltime_analysis::Options;
use tooltime_analysis::advice::{Behind, Change, TaskRef};
use tooltime_analysis::figures::{Totals, main_model};
use tooltime_core::format::{local, printable};
use tooltime_core::{
    Agent, Confidence, Finding, FindingCode, Id, Millis, ModelName, Origin, TaskRecord, TaskTrace,
    UNKNOWN,
};
use tooltime_detect::{avoidable_round_trips, avoidable_time, explain};

use super::calls::{self, CallFacts, CallKind, Command};
use super::catalogue::Catalogue;
use super::stretches::{self, StretchFacts, StretchKind};
use super::turns::{self, TurnFacts, TurnKind};
use super::{projects, words};
use crate::resume::resume_command;

/// There are many tasks, so each is a list: its id, kind, session and start, its totals and causes, its parts,
/// and its prompt if that was asked for.
#[derive(Serialize)]
pub(super) struct TaskFacts<'a>(
    &'a Id,
    usize,
    usize,
    i64,
    [u64; 7],
    Vec<Millis>,
    Vec<CallFacts>,
    Vec<TurnFacts>,
    Vec<StretchFacts>,
    Vec<FindingFacts>,
    Vec<ChangeFacts>,
    #[serde(skip_serializing_if = "Option::is_none")] Option<String>,
);

/// Its kind, avoidable time, calls, suspected time and round trips.
#[derive(Serialize)]
struct FindingFacts(usize, Millis, Vec<usize>, Millis, Millis);

/// The change's rank, and this task's time and calls in it.
#[derive(Serialize)]
struct ChangeFacts(usize, Millis, Vec<usize>);

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
struct TaskKind<'a> {
    project_key: &'a str,
    project: String,
    host: Agent,
    model: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    tag: Option<String>,
    outcome: &'static str,
    origin: Origin,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Session<'a> {
    id: &'a Id,
    #[serde(skip_serializing_if = "Option::is_none")]
    resume: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    branch: Option<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct FindingKind {
    code: FindingCode,
    confidence: Confidence,
    happened: &'static str,
    instead: &'static str,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Catalogues<'a> {
    sessions: Catalogue<Session<'a>>,
    task_kinds: Catalogue<TaskKind<'a>>,
    call_kinds: Catalogue<CallKind<'a>>,
    turn_kinds: Catalogue<TurnKind>,
    stretch_kinds: Catalogue<StretchKind>,
    finding_kinds: Catalogue<FindingKind>,
    commands: Catalogue<Command<'a>>,
}

/// Describes tasks, and gathers what they have in common.
pub(super) struct Tasks<'a> {
    options: &'a Options,
    pub project_names: BTreeMap<&'a str, String>,
    /// By task: the rank of each change that the task is behind, and its part in it.
    behind: BTreeMap<TaskRef, Vec<(usize, &'a Behind)>>,
    pub catalogues: Catalogues<'a>,
}

impl<'a> Tasks<'a> {
    pub(super) fn new(
        records: &'a [TaskRecord],
        options: &'a Options,
        changes: &'a [Change],
    ) -> Self {
        let mut behind = BTreeMap::<_, Vec<_>>::new();
        for (rank, change) in changes.iter().enumerate() {
            for part in &change.behind {
                behind.entry(part.task).or_default().push((rank, part));
            }
        }
        let project_names = projects::names(records, options);
        Self {
            options,
            project_names,
            behind,
            catalogues: Catalogues::default(),
        }
    }

    pub(super) fn facts(&mut self, record: &'a TaskRecord) -> TaskFacts<'a> {
        let trace = &record.trace;
        let totals = Totals::of(trace);
        let (kind, changes) = (self.kind(record), self.changes(trace));
        let about = record.about.as_deref();
        let session = Session {
            id: &trace.session_id,
            resume: resume_command(record, self.options.agents),
            title: self.options.shown(about.and_then(|it| it.title.as_ref())),
            branch: self.options.shown(about.and_then(|it| it.branch.as_ref())),
        };
        let Catalogues {
            sessions,
            task_kinds,
            call_kinds,
            turn_kinds,
            stretch_kinds,
            finding_kinds,
            commands,
        } = &mut self.catalogues;
        TaskFacts(
            &trace.task_id,
            task_kinds.index(kind),
            sessions.index(session),
            minutes_since_1970(local(trace.started_at, &self.options.time_zone)),
            [
                totals.task_wall_ms.get(),
                totals.tool_wall_ms.get(),
                totals.tool_call_ms.get(),
                totals.suspected_waste_ms.get(),
                totals.active_ms.get(),
                totals.call_count,
                totals.failure_count,
            ],
            words::causes()
                .map(|cause| cause.of(&totals.causes))
                .collect(),
            calls::facts(record, call_kinds, commands),
            turns::facts(trace, turn_kinds),
            stretches::facts(trace, stretch_kinds),
            trace
                .findings
                .iter()
                .map(|finding| finding_facts(trace, finding, finding_kinds))
                .collect(),
            changes,
            self.options.prompt(record),
        )
    }

    fn kind(&self, record: &'a TaskRecord) -> TaskKind<'a> {
        let project_key = record.project.as_ref().map_or(UNKNOWN, Id::as_str);
        TaskKind {
            project_key,
            project: self
                .project_names
                .get(project_key)
                .cloned()
                .unwrap_or_else(|| "an unknown project".into()),
            host: record.trace.host,
            model: main_model(&record.trace).map_or(UNKNOWN, ModelName::as_str),
            tag: record.tag.as_deref().map(printable),
            outcome: record.trace.outcome_word(),
            origin: record.trace.origin,
        }
    }

    fn changes(&self, trace: &'a TaskTrace) -> Vec<ChangeFacts> {
        let parts = self.behind.get(&TaskRef::of(trace)).into_iter().flatten();
        parts
            .map(|&(rank, part)| ChangeFacts(rank, part.time_ms, places(trace, &part.calls)))
            .collect()
    }
}

fn finding_facts(
    trace: &TaskTrace,
    finding: &Finding,
    kinds: &mut Catalogue<FindingKind>,
) -> FindingFacts {
    let words = explain(finding.code);
    let kind = kinds.index(FindingKind {
        code: finding.code,
        confidence: finding.confidence,
        happened: words.happened,
        instead: words.instead,
    });
    let calls = places(trace, &finding.call_sequences);
    let round_trips = avoidable_round_trips(trace, finding);
    FindingFacts(
        kind,
        avoidable_time(trace, finding),
        calls,
        finding.suspected_waste_ms,
        round_trips,
    )
}

fn places(trace: &TaskTrace, sequences: &[u32]) -> Vec<usize> {
    sequences
        .iter()
        .filter_map(|&sequence| calls::place(trace, sequence))
        .collect()
}

/// By the report's clock, so that the page reads the same in every time zone.
fn minutes_since_1970(local: DateTime) -> i64 {
    local
        .duration_since(jiff::civil::date(1970, 1, 1).at(0, 0, 0, 0))
        .as_mins()
}
