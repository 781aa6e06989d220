//! Which tables and sentences the page has, and where.

use std::collections::BTreeMap;

use serde::Serialize;
use tooltime_analysis::book::{Figure, Ledger, Phrase, TableSpec, joined, label, sum};
use tooltime_analysis::figures::{Doubt, FRAME_TIME, FRAMES, tables};

use super::changes::{CHANGE_TASKS, CHANGE_TIME, CHANGES};

/// How the script reads each part of the page from the chosen tasks.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Layout {
    headline: Phrase,
    counts: Phrase,
    why: Phrase,
    typical_task: Phrase,
    active_time: Figure,
    /// What the shares of causes are shares of.
    explained_time: Figure,
    cause_meaning: Phrase,
    /// The notes that change how the first screen must be read, and the others.
    first_notes: Vec<Phrase>,
    later_notes: Vec<Phrase>,
    four_times: Vec<NamedTime>,
    sections: Vec<Section>,
    /// A line for each task, and for each group of tasks.
    task_table: TableSpec,
    group_table: TableSpec,
    /// For each ledger whose rows lead to a list of tasks.
    measures: BTreeMap<Ledger, Measure>,
    /// The ledgers that the script draws in a way of their own.
    causes: Ledger,
    inactive_causes: Ledger,
    frames: Ledger,
    changes: Ledger,
    findings: Ledger,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct NamedTime {
    name: &'static str,
    time: Phrase,
    meaning: &'static str,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Section {
    id: &'static str,
    title: &'static str,
    /// The reason for its time, in a sentence.
    lead: Phrase,
    tables: Vec<PageTable>,
    if_empty: &'static str,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct PageTable {
    /// Its name in the address.
    id: &'static str,
    spec: TableSpec,
}

/// How a row leads to its tasks.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Measure {
    title: Phrase,
    /// What `time` is called.
    name: &'static str,
    time: Figure,
    is_present: Figure,
    /// What the row means.
    detail: Phrase,
    /// What stands before its time.
    mark: Phrase,
    /// Why its time can be more than active time, if it can.
    about: &'static str,
}

impl Layout {
    pub(super) fn new() -> Self {
        let (first_notes, later_notes): (Vec<_>, Vec<_>) = Doubt::ALL
            .into_iter()
            .partition(|doubt| doubt.bears_on_first_screen());
        let sentences = |doubts: Vec<Doubt>| doubts.into_iter().map(Doubt::sentence).collect();
        let named_time = |(name, time, meaning)| NamedTime {
            name,
            time,
            meaning,
        };
        let sections = sections();
        Self {
            headline: tables::headline(),
            counts: tables::counts(),
            why: tables::why(),
            typical_task: tables::typical_task(),
            active_time: tables::active_time(),
            explained_time: tables::explained_time(),
            cause_meaning: tables::meaning_of_cause(),
            first_notes: sentences(first_notes),
            later_notes: sentences(later_notes),
            four_times: tables::four_times().map(named_time).into(),
            measures: measures(&sections),
            sections,
            task_table: tables::task_table(),
            group_table: tables::group_table(),
            causes: tables::CAUSES,
            inactive_causes: tables::INACTIVE_CAUSES,
            frames: FRAMES,
            changes: CHANGES,
            findings: tables::finding_table().ledger,
        }
    }
}

fn sections() -> Vec<Section> {
    let table = |id, spec| PageTable { id, spec };
    vec![
        Section {
            id: "models",
            title: "The model's time",
            lead: tables::why_the_model(),
            tables: vec![
                table("models", tables::model_table()),
                table("estimates", tables::estimate_table()),
                table("contexts", tables::context_table()),
                table("purposes", tables::purpose_table()),
            ],
            if_empty: "These tasks have no record of their turns.",
        },
        Section {
            id: "tools",
            title: "The tools' time",
            lead: tables::why_tools(),
            tables: vec![
                table("subagents", tables::subagent_table()),
                table("calls", tables::call_table()),
                table("commands", tables::command_table()),
                table("written", tables::written_command_table()),
                table("tools", tables::tool_table()),
                table("mcp", tables::mcp_tool_table()),
            ],
            if_empty: "These tasks made no call.",
        },
        Section {
            id: "waits",
            title: "Approvals and hooks",
            lead: joined(" ", [tables::why_approvals(), tables::why_hooks()]),
            tables: vec![
                table("approvals", tables::approval_table()),
                table("hooks", tables::hook_table()),
            ],
            if_empty: "No approval or hook is on record for these tasks.",
        },
        Section {
            id: "findings",
            title: "Efficiency Findings",
            lead: "".into(),
            tables: vec![table("findings", tables::finding_table())],
            if_empty: "No detector saw avoidable work.",
        },
        Section {
            id: "activities",
            title: "Activities",
            lead: "".into(),
            tables: vec![table("activities", tables::activity_table())],
            if_empty: "These tasks took no time.",
        },
    ]
}

fn measures(sections: &[Section]) -> BTreeMap<Ledger, Measure> {
    let mut measures = BTreeMap::new();
    for PageTable { spec, .. } in sections.iter().flat_map(|section| &section.tables) {
        measures.entry(spec.ledger).or_insert_with(|| Measure {
            title: spec.tasks_title.clone(),
            name: spec.measure,
            time: spec.time.clone(),
            is_present: spec.is_present.clone(),
            detail: spec.detail.clone(),
            mark: spec.time_mark.clone(),
            about: match spec.is_added_up {
                true => "This time is added up, so what ran side by side or in the background counts too.",
                false => "",
            },
        });
    }
    let of_cause = |about| Measure {
        detail: tables::meaning_of_cause(),
        about,
        ..Measure::of("Tasks by cause: ", "Time", tables::cause_time())
    };
    let change = Measure {
        is_present: sum(CHANGE_TASKS),
        about: "This is the time that the change is about, added up over the recent work that it rests on. It is no saving.",
        ..Measure::of("", "Time concerned", sum(CHANGE_TIME))
    };
    measures.extend([
        (tables::CAUSES, of_cause("")),
        (
            tables::INACTIVE_CAUSES,
            of_cause("This time is not in active time."),
        ),
        (FRAMES, Measure::of("Tasks with ", "Time", sum(FRAME_TIME))),
        (CHANGES, change),
    ]);
    measures
}

impl Measure {
    fn of(before_label: &'static str, name: &'static str, time: Figure) -> Self {
        Self {
            title: joined("", [before_label.into(), label(0)]),
            name,
            is_present: time.clone(),
            time,
            detail: "".into(),
            mark: "".into(),
            about: "",
        }
    }
}
