//! The words that the page shares with the other outputs.

use std::collections::BTreeMap;

use serde::Serialize;
use tooltime_analysis::Comparison;
use tooltime_analysis::Report;
use tooltime_analysis::advice::{Advice, Change, Estimate, Kind};
use tooltime_core::format::{count, number};
use tooltime_core::{Agent, Millis, Profiles};

use tooltime_analysis::figures::{Cause, Totals};

/// In the order in which a task lists their times.
pub(super) fn causes() -> impl Iterator<Item = Cause> {
    Cause::ACTIVE.into_iter().chain(Cause::INACTIVE)
}

#[derive(Serialize)]
pub(super) struct CauseWords {
    key: &'static str,
    name: &'static str,
    meaning: String,
    /// How a headline names it.
    subject: &'static str,
    active: bool,
}

impl CauseWords {
    pub(super) fn of(cause: Cause, report: &Report) -> Self {
        let active = Cause::ACTIVE.contains(&cause);
        Self {
            key: cause.key(),
            name: cause.name(),
            meaning: report.meaning_of(cause),
            subject: cause.subject(),
            active,
        }
    }
}

/// One of the specification's four times.
#[derive(Serialize)]
pub(super) struct TimeWords {
    key: &'static str,
    name: &'static str,
    meaning: &'static str,
}

impl TimeWords {
    pub(super) fn all(totals: &Totals) -> Vec<Self> {
        let keys = ["taskWallMs", "toolWallMs", "toolCallMs", "suspectedWasteMs"];
        let times = keys.into_iter().zip(totals.times());
        times
            .map(|(key, (name, _, meaning))| Self { key, name, meaning })
            .collect()
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ChangeWords<'a> {
    id: &'a str,
    kind: Kind,
    title: String,
    /// What the page calls its project, if it is for one.
    project: Option<String>,
    /// With the basis of its estimate.
    evidence: String,
    gives_up: &'a str,
    trial: Option<String>,
    how: Option<&'a str>,
    /// The command that carries it out.
    apply: Option<String>,
    saves_ms: Option<Millis>,
    /// The range, in words.
    estimate: Option<String>,
    time_ms: Millis,
    task_count: usize,
}

impl<'a> ChangeWords<'a> {
    pub(super) fn of(change: &'a Change, project_names: &BTreeMap<&str, String>) -> Self {
        Self {
            id: &change.id,
            kind: change.kind,
            title: change.with_project_count(&change.title),
            project: change
                .project
                .as_ref()
                .and_then(|key| project_names.get(key.as_str()))
                .cloned(),
            evidence: match &change.estimate {
                Some(estimate) => format!("{} The estimate: {}", change.evidence, estimate.basis),
                None => change.evidence.clone(),
            },
            gives_up: &change.gives_up,
            trial: change.trial_in_words().map(|words| words.replace('`', "")),
            how: change.how.as_deref(),
            apply: change.command(),
            saves_ms: change.saves_ms,
            estimate: change.estimate.as_ref().map(Estimate::range),
            time_ms: change.figures.time_ms,
            task_count: change.behind.len(),
        }
    }
}

/// Says so where the changes rest on fewer tasks than the figures above them.
pub(super) fn advice_notes(advice: &Advice, totals: &Totals) -> Vec<String> {
    // The page finds a change through its tasks, and an undo has none.
    let undos = advice
        .changes
        .iter()
        .filter(|change| change.kind == Kind::Undo);
    let mut notes: Vec<String> = undos
        .map(|undo| {
            format!(
                "{} with `tooltime undo {}`. {}",
                undo.title, undo.id, undo.evidence
            )
        })
        .collect();
    if advice.task_count < totals.task_count {
        let (recent, all) = (number(advice.task_count), count(totals.task_count, "task"));
        notes.push(format!(
            "Changes rest on each project's recent work: {recent} of {all}."
        ));
    }
    notes.extend(advice.notes.iter().cloned());
    notes
}

#[derive(Serialize)]
pub(super) struct ComparisonWords {
    headline: String,
    warnings: Vec<String>,
    columns: [&'static str; 5],
    rows: Vec<[String; 5]>,
    note: String,
}

impl ComparisonWords {
    pub(super) fn of(comparison: &Comparison) -> Option<Self> {
        comparison.has_both_sides().then(|| Self {
            headline: comparison.headline(),
            warnings: comparison.warnings(),
            columns: comparison.columns(),
            rows: comparison.rows(),
            note: format!("{}. {}", comparison.sizes(), Comparison::METHOD),
        })
    }
}

/// How a sentence names each host.
pub(super) fn host_names(agents: Profiles) -> BTreeMap<Agent, &'static str> {
    let known = agents.0.iter().map(|profile| (profile.agent, profile.name));
    known.chain([(Agent::OTHER, "Another agent")]).collect()
}
