//! The report as one page.
//!
//! It carries each task's [book](tooltime_analysis::book), and the tables and sentences that the terminal reads from
//! the book of all. Its script adds up the books of the chosen tasks, and reads the same from that. The rows of a
//! waterfall are those of the terminal's timeline.

mod catalogue;
mod changes;
mod html;
mod layout;
mod ledgers;
mod projects;
mod tasks;
#[cfg(feature = "typescript")]
mod types;
mod waterfalls;

use std::collections::BTreeMap;

use serde::Serialize;
use tooltime_analysis::figures::Caveat;
use tooltime_analysis::{Comparison, Report};
use tooltime_core::format::{Notation, Scale, printable};
use tooltime_core::{Agent, TaskRecord};

use self::changes::{ComparisonWords, PartsInChanges, Ranking};
use self::html::Document;
use self::layout::Layout;
use self::ledgers::{Ledgers, PageRow};
use self::tasks::Tasks;
#[cfg(feature = "typescript")]
pub use self::types::script_types;
use self::waterfalls::{WaterfallWords, Waterfalls};
use crate::format::SHORT_ID_LENGTH;
use crate::{Choice, Screen, View, report_text};

const TEXT_WIDTH: usize = 100;

/// What the script reads first. The ledgers, the waterfalls and the contexts are in blocks of their own.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Data {
    scope: String,
    choice: Choice,
    why_empty: String,
    time_zone: String,
    hides_project_names: bool,
    host_names: BTreeMap<String, &'static str>,
    scales: BTreeMap<Notation, &'static Scale>,
    short_id_length: usize,
    layout: Layout,
    rows: Vec<PageRow>,
    #[serde(flatten)]
    tasks: Tasks,
    waterfalls: WaterfallWords,
    // These are no sums, so they hold only for all the tasks.
    ranking: Option<Ranking>,
    trend: Option<String>,
    comparison: Option<ComparisonWords>,
    /// What the reading lost or left out.
    gaps: Vec<String>,
}

/// One page that loads nothing, and leads from any figure to its tasks and their waterfalls.
///
/// `records` are the report's tasks, in order of start. It shows the comparison if both sides have tasks.
pub fn report_page(
    report: &Report,
    records: &[TaskRecord],
    comparison: &Comparison,
    view: &View,
) -> String {
    let options = &view.options;
    let mut document = Document::default();
    let changes = PartsInChanges::of(report);
    let ledgers = Ledgers::of(report, records, &changes, options);
    ledgers.write(&mut document);
    let project_names = projects::names(records, options);
    let hosts = options.agents.0.iter().map(|it| (it.agent, it.name));
    let hosts = hosts.chain([(Agent::OTHER, "Another agent")]);
    let gaps = report.caveats.iter().filter(|it| it.doubt().is_none());

    let data = Data {
        scope: printable(&view.scope),
        choice: view.choice.clone(),
        why_empty: view.why_empty.clone(),
        time_zone: options.time_zone.iana_name().unwrap_or("local time").into(),
        hides_project_names: !options.project_names,
        host_names: hosts.map(|(host, name)| (host.to_string(), name)).collect(),
        scales: Notation::ALL.map(|it| (it, it.scale())).into(),
        short_id_length: SHORT_ID_LENGTH,
        layout: Layout::new(),
        rows: ledgers.rows(),
        tasks: Tasks::write(records, &project_names, options, &mut document),
        waterfalls: Waterfalls::new(&ledgers, &changes, options).write(records, &mut document),
        ranking: Ranking::of(report, &project_names),
        trend: report.weeks.as_ref().map(|weeks| weeks.sentence()),
        comparison: ComparisonWords::of(comparison),
        gaps: gaps.map(Caveat::to_string).collect(),
    };
    document.add("main", &data);
    document.finish(&report_text(report, view, Screen::plain(TEXT_WIDTH)))
}

/// Most of what a row can have is empty, and is left out to keep the page small.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
