//! A project's findings, added up in advance, so that a hook can choose rules without reading any history.
//!
//! The summary is a few totals. It is made from the evidence, which has each task's share of them, so that a task
//! that is stored again counts once.

use std::io;

use serde::{Deserialize, Serialize};
use tooltime_core::{Millis, Mode, TaskTrace, Timestamp};
use tooltime_detect::FindingTotal;
use tooltime_guidance::Policy;
use tooltime_library::collect::list;
use tooltime_library::policy::{TaskFindings, Window};
use tooltime_library::{Environment, notes};

use crate::hooks::context::{HookContext, now};

/// How often Coach Mode reads the project's whole history, to take in what the hooks did not see.
const REFRESH_INTERVAL: Millis = Millis::from_days(1);

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct EvidenceFile {
    refreshed_at: Option<Timestamp>,
    #[serde(flatten)]
    evidence: TaskFindings,
}

/// The rules that the project's findings choose. With no summary yet, that is Baseline Guidance.
pub(crate) fn policy(context: &HookContext) -> Option<Policy> {
    let summary = context
        .notes
        .of_project(context.project().checkout_key(), "summary");
    let mut totals: Vec<FindingTotal> = notes::read(&summary).unwrap_or_default();
    // Nothing has refreshed the summary of a project that lay idle.
    totals.retain(|total| total.last_seen_at >= window(context).since);
    Policy::select(&totals, &context.config.limits())
}

/// Counts tasks that have just been stored.
pub(crate) fn add(context: &HookContext, tasks: &[&TaskTrace]) -> io::Result<()> {
    if tasks.is_empty() {
        return Ok(());
    }
    update(context, |file| {
        tasks.iter().for_each(|task| file.evidence.add(task));
        true
    })
}

/// Makes the summary anew from the project's transcripts and stores, if that is due.
pub(crate) fn refresh(context: &HookContext) -> io::Result<()> {
    update(context, |file| {
        if file
            .refreshed_at
            .is_some_and(|then| then <= now() && now().since(then) < REFRESH_INTERVAL)
        {
            return false;
        }
        let window = window(context);
        let (records, _) = list(
            &context.environment,
            &window.query(&context.config),
            |_, _| {},
        );
        *file = EvidenceFile {
            refreshed_at: Some(now()),
            evidence: TaskFindings::of(window.of(&records)),
        };
        true
    })
}

/// The same for the project of this directory, so that its first session in Coach Mode has its own rules.
pub(crate) fn refresh_here(environment: &Environment) {
    let context = HookContext::new(environment.clone(), &[]);
    if context.mode() == Mode::Coach {
        let _ = refresh(&context);
    }
}

/// `change` returns whether it changed anything.
fn update(context: &HookContext, change: impl FnOnce(&mut EvidenceFile) -> bool) -> io::Result<()> {
    let project = context.project();
    let file = |extension| context.notes.of_project(project.checkout_key(), extension);
    let _lock = notes::lock(&file("lock"))?;
    let mut noted: EvidenceFile = notes::read(&file("evidence")).unwrap_or_default();
    if !change(&mut noted) {
        return Ok(());
    }
    let window = window(context);
    noted.evidence.keep(window);
    notes::replace(&file("summary"), &noted.evidence.totals(window))?;
    notes::replace(&file("evidence"), &noted)
}

fn window(context: &HookContext) -> Window {
    Window::new(&context.config, now())
}
