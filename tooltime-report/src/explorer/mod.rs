//! The page's data: every task, with what each call and turn adds to each table.
//!
//! The rules are those of `tooltime-analysis`, applied here to one task at a time, so that the page's script has
//! only to filter and add. `templates/script/types.d.ts` has the same types, as the script sees them.

mod calls;
mod catalogue;
mod projects;
mod stretches;
mod task;
mod turns;
mod words;

use std::collections::BTreeMap;

use serde::Serialize;
use tooltime_analysis::figures::Fit;
use tooltime_analysis::{Comparison, Report};
use tooltime_core::format::printable;
use tooltime_core::{Agent, TaskRecord};

use self::task::{Catalogues, TaskFacts, Tasks};
use self::words::{CauseWords, ChangeWords, ComparisonWords, TimeWords};
use crate::View;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Explorer<'a> {
    scope: String,
    why_empty: &'a str,
    time_zone: &'a str,
    hides_project_names: bool,
    host_names: BTreeMap<Agent, &'static str>,
    causes: Vec<CauseWords>,
    times: Vec<TimeWords>,
    /// What the ranking of changes rests on, if there is a ranking.
    advice_notes: Option<Vec<String>>,
    changes: Vec<ChangeWords<'a>>,
    /// The latest week against the one before, of all tasks.
    trend: Option<String>,
    /// A fit is no sum, so it cannot follow the filters.
    estimates: Vec<ModelEstimate>,
    comparison: Option<ComparisonWords>,
    caveats: Vec<String>,
    #[serde(flatten)]
    catalogues: Catalogues<'a>,
    tasks: Vec<TaskFacts<'a>>,
}

#[derive(Serialize)]
struct ModelEstimate {
    name: String,
    #[serde(flatten)]
    estimate: Fit,
}

impl<'a> Explorer<'a> {
    pub(crate) fn new(
        report: &'a Report,
        records: &'a [TaskRecord],
        comparison: &Comparison,
        view: &'a View,
    ) -> Self {
        let options = &view.options;
        let changes = report
            .advice
            .as_ref()
            .map_or(&[][..], |advice| &advice.changes);
        let mut describer = Tasks::new(records, options, changes);
        let tasks = records
            .iter()
            .map(|record| describer.facts(record))
            .collect();
        let estimates = report.models.iter().filter_map(|row| {
            Some(ModelEstimate {
                name: turns::name(row.model.as_ref(), row.effort),
                estimate: row.estimate?,
            })
        });
        Self {
            scope: printable(&view.scope),
            why_empty: &view.why_empty,
            time_zone: options.time_zone.iana_name().unwrap_or("local time"),
            hides_project_names: !options.project_names,
            host_names: words::host_names(options.agents),
            causes: words::causes()
                .map(|cause| CauseWords::of(cause, report))
                .collect(),
            times: TimeWords::all(&report.totals),
            advice_notes: report
                .advice
                .as_ref()
                .map(|advice| words::advice_notes(advice, &report.totals)),
            trend: report.weeks.as_ref().map(|weeks| weeks.sentence()),
            changes: changes
                .iter()
                .map(|change| ChangeWords::of(change, &describer.project_names))
                .collect(),
            estimates: estimates.collect(),
            comparison: ComparisonWords::of(comparison),
            caveats: report.caveats.iter().map(ToString::to_string).collect(),
            catalogues: describer.catalogues,
            tasks,
        }
    }
}

/// Most flags are off, and are left out to keep the page small.
fn is_off(flag: &bool) -> bool {
    !flag
}
