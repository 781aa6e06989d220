//! Keeps the tasks that an applied change will be judged against, whatever filters chose it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use tooltime_analysis::BeforeAfter;
use tooltime_core::{Id, Mode, TaskRecord};
use tooltime_library::Environment;
use tooltime_library::collect::{Projects, Query, list};
use tooltime_library::settings::Settings;

use crate::collect::environment;
use crate::commands::Context;
use crate::hooks;

/// `roots` has the folders of the change's projects. A failure costs only a note, since the change is made.
pub(super) fn keep(
    id: &str,
    roots: &BTreeMap<Id, PathBuf>,
    settings: &Settings,
    context: &Context,
) {
    if let Err(error) = try_to_keep(id, roots, settings) {
        context.diagnostics.note(format_args!(
            "the tasks to compare it with were not kept: {error}"
        ));
    }
}

fn try_to_keep(id: &str, roots: &BTreeMap<Id, PathBuf>, settings: &Settings) -> anyhow::Result<()> {
    let mut changes = settings.applied()?;
    changes.retain(|change| change.id == id);
    let (environment, projects) = match (&changes[..], roots.values().next()) {
        ([_], Some(root)) if changes[0].project.is_some() => {
            (Environment::of_process(root), Projects::This)
        }
        _ => (environment()?, Projects::All),
    };
    let earlier = settings.baseline(id);
    let query = Query {
        projects,
        // The change may have been applied to other projects before, whose transcripts are gone by now.
        baselines: Vec::from_iter(earlier.exists().then_some(earlier)),
        thresholds: hooks::config(&environment).thresholds(),
        ..Query::default()
    };
    let (mut records, found) = list(&environment, &query, |_, _| {});

    // Off Mode stores no task. A project with no folder goes by the config of this one.
    let is_off_here = is_off(environment.directory());
    let checkouts = found.checkouts.values();
    let on: BTreeSet<&Id> = checkouts
        .filter(|it| !is_off(it.root()))
        .map(|it| it.checkout_key())
        .collect();
    records.retain(|record| match record.place_key() {
        Some(key) if found.checkouts.contains_key(key) => on.contains(key),
        _ => !is_off_here,
    });

    let tasks: Vec<TaskRecord> = changes
        .iter()
        .flat_map(|change| BeforeAfter::baseline(&records, change))
        .cloned()
        .collect();
    if !tasks.is_empty() {
        settings.keep_baseline(id, &tasks)?;
    }
    Ok(())
}

fn is_off(folder: &Path) -> bool {
    hooks::config(&Environment::of_process(folder))
        .mode(None)
        .mode
        == Mode::Off
}
