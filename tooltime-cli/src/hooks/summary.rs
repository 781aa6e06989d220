//! A project's findings, added up in advance, so that a hook can choose rules without reading any history.
//!
//! The summary is a few totals. It is made from the evidence, which has each task's share of them, so that a task
//! that is stored again counts once.

use std::collections::BTreeMap;
use std::io;

use serde::{Deserialize, Serialize};
use tooltime_core::{Id, Millis, Mode, TaskTrace, Timestamp};
use tooltime_detect::FindingTotal;
use tooltime_guidance::Policy;
use tooltime_library::collect::Query;
use tooltime_library::{Environment, notes};

use crate::hooks::context::{Context, now};

/// How often Coach Mode reads the project's whole history, to take in what the hooks did not see.
const REFRESH_INTERVAL: Millis = Millis::from_days(1);

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Evidence {
    refreshed_at: Option<Timestamp>,
    /// Only tasks that have findings.
    tasks: BTreeMap<Id, Vec<FindingTotal>>,
}

/// The rules that the project's findings choose. With no summary yet, that is Baseline Guidance.
pub(crate) fn policy(context: &Context) -> Option<Policy> {
    let summary = context.notes.of_project(context.project().key(), "summary");
    let mut totals: Vec<FindingTotal> = notes::read(&summary).unwrap_or_default();
    // Nothing has refreshed the summary of a project that lay idle.
    totals.retain(|total| total.last_seen_at >= cutoff(context));
    Policy::select(&totals, &context.config.limits())
}

/// Counts tasks that have just been stored.
pub(crate) fn add(context: &Context, tasks: &[&TaskTrace]) -> io::Result<()> {
    if tasks.iter().all(|task| task.findings.is_empty()) {
        return Ok(());
    }
    update(context, |evidence| {
        tasks.iter().for_each(|task| evidence.add(task));
        true
    })
}

/// Makes the summary anew from the project's transcripts and stores, if that is due.
pub(crate) fn refresh(context: &Context) -> io::Result<()> {
    update(context, |evidence| {
        if evidence
            .refreshed_at
            .is_some_and(|then| then <= now() && now().since(then) < REFRESH_INTERVAL)
        {
            return false;
        }
        let mut query = Query::new(tooltime_host::process_key());
        query.since = Some(cutoff(context));
        query.thresholds = context.config.thresholds();
        // The other cores are the agent's.
        query.threads = 1;
        let mut entries =
            tooltime_library::collect::collect(&context.environment, &query, |_, _| {}).entries;
        entries.sort_by_key(|entry| entry.trace.completed_at);

        *evidence = Evidence {
            refreshed_at: Some(now()),
            tasks: BTreeMap::new(),
        };
        for entry in entries.iter().rev().take(context.config.max_tasks()) {
            evidence.add(&entry.trace);
        }
        true
    })
}

/// The same for the project of this directory, so that its first session in Coach Mode has its own rules.
pub(crate) fn refresh_here(environment: &Environment) {
    let context = Context::new(environment.clone(), &[]);
    if context.mode() == Mode::Coach {
        let _ = refresh(&context);
    }
}

/// `change` returns whether it changed anything.
fn update(context: &Context, change: impl FnOnce(&mut Evidence) -> bool) -> io::Result<()> {
    let project = context.project();
    let file = |extension| context.notes.of_project(project.key(), extension);
    let _lock = notes::lock(&file("lock"))?;
    let mut evidence: Evidence = notes::read(&file("evidence")).unwrap_or_default();
    if !change(&mut evidence) {
        return Ok(());
    }
    let cutoff = cutoff(context);
    evidence
        .tasks
        .retain(|_, totals| totals.iter().any(|total| total.last_seen_at >= cutoff));
    notes::replace(&file("summary"), &evidence.totals())?;
    notes::replace(&file("evidence"), &evidence)
}

fn cutoff(context: &Context) -> Timestamp {
    now() - Millis::from_days(context.config.window_days())
}

impl Evidence {
    fn add(&mut self, task: &TaskTrace) {
        self.tasks
            .insert(task.task_id.clone(), tooltime_detect::totals([task]));
    }

    fn totals(&self) -> Vec<FindingTotal> {
        let mut sums: Vec<FindingTotal> = Vec::new();
        for share in self.tasks.values().flatten() {
            let is_alike = |sum: &&mut FindingTotal| {
                (sum.code, sum.confidence) == (share.code, share.confidence)
            };
            let Some(sum) = sums.iter_mut().find(is_alike) else {
                sums.push(share.clone());
                continue;
            };
            sum.task_count += share.task_count;
            sum.occurrence_count += share.occurrence_count;
            sum.call_count += share.call_count;
            sum.total_waste_ms += share.total_waste_ms;
            sum.round_trip_ms += share.round_trip_ms;
            sum.avoidable_ms += share.avoidable_ms;
            sum.last_seen_at = sum.last_seen_at.max(share.last_seen_at);
        }
        sums
    }
}
