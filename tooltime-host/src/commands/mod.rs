//! What each command answers.

mod completion;
mod parse;
mod report;
mod selection;
mod status;

use std::io::{self, Write};
use std::path::PathBuf;

use tooltime_analysis::{Coaching, TaskChoice};
use tooltime_core::format::printable;
use tooltime_core::{Arm, Mode};
use tooltime_library::config::Chosen;
use tooltime_report::{
    Screen, Timeline, coaching_text, comparison_text, model_safe_text, report_page, report_text,
};

pub use self::completion::{Completion, completions};
use self::parse::MAX_DAYS;
pub use self::parse::waits_for_idle;
pub(crate) use self::parse::{Command, Query, Range};
pub(crate) use self::report::LastReport;
use self::report::ReportRequest;
use self::selection::Selection;
use crate::shelf::{Reach, Shelf};
use crate::state::Shared;
use crate::worker::Worker;
use crate::{Reply, saving};

/// Opens the prompt of an analysis. A run is known by it, so one that never starts leaves nothing to reset.
const ANALYSIS_OPENING: &str =
    "Tooltime analysis: below are timing figures for earlier tasks in this project.";
const ANALYSIS_REQUEST: &str = "Say briefly where the time went, and name up to three changes that would save the \
    most without weakening verification. Findings are evidence, not proof. Answer from the figures; use no tools.";
const HOLDOUT: &str = "This session is in the holdout, so Coach Mode adds nothing to it.";

pub(crate) fn is_analysis(prompt: &str) -> bool {
    // Another extension may have put its own text first.
    prompt
        .split_once(ANALYSIS_OPENING)
        .is_some_and(|(_, rest)| rest.trim_start().starts_with(ANALYSIS_REQUEST))
}

pub(crate) fn mode_was_set(mode: Mode, shared: &Shared) -> Reply {
    let Chosen {
        mode: actual,
        source,
        ..
    } = shared.state().chosen_mode();
    let reply = if actual == mode {
        Reply::text(format!(
            "Tooltime mode: {mode}, from the next task on, in this session only.\n{}",
            how_to_keep(mode, shared)
        ))
    } else {
        let source = printable(&source);
        Reply::warning(format!(
            "Saved mode {mode} for this session, but {source} keeps Tooltime in mode {actual}."
        ))
    };
    Reply {
        save_mode: Some(mode),
        ..reply
    }
}

fn how_to_keep(mode: Mode, shared: &Shared) -> String {
    let file = shared.setup.agent_dir.join("tooltime.json");
    format!(
        "To make it last, put \"mode\": \"{mode}\" in {}, or run `tooltime mode {mode}` for every host.",
        printable(&file.to_string_lossy())
    )
}

impl Query {
    pub(crate) fn answer(self, worker: &mut Worker, width: usize) -> Reply {
        let (shared, screen) = (&worker.shared.clone(), Screen::plain(width));
        let mut reply = match self {
            Self::Report(range, layout) => {
                let mut last = worker.last_report.take();
                let shelf = worker.read_tasks(range, Reach::Everything);
                let text = report::text(
                    shelf,
                    shared,
                    &mut last,
                    ReportRequest {
                        range,
                        layout,
                        width,
                    },
                );
                worker.last_report = last;
                Reply::text(text)
            }
            Self::Html(range) => html(&Selection::new(
                worker.read_tasks(range, Reach::Everything),
                shared,
                range,
            )),
            Self::Analyze(range) => analysis(
                &Selection::new(worker.read_tasks(range, Reach::Everything), shared, range),
                screen,
            ),
            Self::Compare(range) => {
                // A holdout takes months to tell anything.
                let range = if range == Range::Project {
                    Range::Days(MAX_DAYS)
                } else {
                    range
                };
                let selection =
                    Selection::new(worker.read_tasks(range, Reach::Stores), shared, range);
                Reply::text(comparison_text(
                    &selection.comparison(),
                    &selection.view,
                    screen,
                ))
            }
            Self::Timeline(choice) => timeline(
                worker.read_tasks(Range::Project, Reach::Everything),
                shared,
                &choice,
                screen,
            ),
            // The rules that are shown must be those that the next task gets.
            Self::Findings => findings(worker.load_history(), shared, screen),
            Self::Prompt => {
                worker.load_history();
                prompt(shared)
            }
            Self::Reload => reload(worker),
            // It lists the errors itself.
            Self::Status => return Reply::text(status::text(shared)),
        };
        let unread = worker.shelf.as_ref().and_then(Shelf::problem);
        reply
            .warnings
            .extend(unread.map(|cause| format!("Tooltime left traces out: {cause}")));
        reply
    }
}

fn html(selection: &Selection<'_>) -> Reply {
    let report = selection.report_with_changes(&selection.facts());
    let page = report_page(
        &report,
        &selection.records,
        &selection.comparison(),
        &selection.view,
    );
    match write_private(&page) {
        Ok(path) => Reply::text(format!("Tooltime wrote the report to {}", path.display())),
        Err(error) => Reply::warning(format!("Tooltime cannot write the report: {error}")),
    }
}

fn write_private(page: &str) -> io::Result<PathBuf> {
    let mut file = tempfile::Builder::new()
        .prefix("tooltime-")
        .suffix(".html")
        .tempfile()?;
    file.write_all(page.as_bytes())?;
    Ok(file.keep()?.1)
}

fn analysis(selection: &Selection<'_>, screen: Screen) -> Reply {
    let report = selection.report();
    if selection.records.is_empty() {
        return Reply::text(report_text(&report, &selection.view, screen));
    }
    let prompt = format!(
        "{ANALYSIS_OPENING} {ANALYSIS_REQUEST}\n\n```text\n{}\n```",
        model_safe_text(&report)
    );
    Reply {
        model_prompt: Some(prompt),
        ..Reply::default()
    }
}

fn timeline(shelf: &Shelf, shared: &Shared, choice: &TaskChoice, screen: Screen) -> Reply {
    // Another session in the same project may have ended a task later.
    let mut selection = Selection::new(shelf, shared, Range::Session);
    if *choice != TaskChoice::Last || selection.records.is_empty() {
        selection = Selection::new(shelf, shared, Range::Project);
    }
    match choice.find(&selection.records) {
        Ok(record) => Reply::text(Timeline::new(record, &selection.view).text(screen)),
        Err(_) if selection.records.is_empty() => {
            Reply::text(report_text(&selection.report(), &selection.view, screen))
        }
        Err(error) => Reply::warning(format!("Tooltime: {error}")),
    }
}

fn prompt(shared: &Shared) -> Reply {
    let (state, setup) = (shared.state(), &shared.setup);
    Reply::text(match state.policy(setup.clock.wall()) {
        _ if state.arm(setup) == Some(Arm::Holdout) => HOLDOUT.into(),
        Some(policy) => policy.text,
        None => "Coach Mode would add nothing: no promoted or baseline rule applies.".into(),
    })
}

fn findings(shelf: &Shelf, shared: &Shared, screen: Screen) -> Reply {
    let selection = Selection::new(shelf, shared, Range::Project);
    let (state, setup) = (shared.state(), &shared.setup);
    let (limits, mode, arm) = (state.config.limits(), state.mode(), state.arm(setup));
    drop(state);
    let text = coaching_text(
        &Coaching::new(&selection.report(), &limits),
        &selection.view,
        screen,
    );
    Reply::text(match mode {
        Mode::Coach if arm == Some(Arm::Holdout) => format!("{text}\n\n{HOLDOUT}"),
        Mode::Coach => text,
        _ => format!("{text}\n\nNo rule is active until you type /tooltime mode coach."),
    })
}

fn reload(worker: &mut Worker) -> Reply {
    saving::flush(&worker.shared);
    let warnings = worker.load_config();
    worker.apply_retention();
    worker.load_history_if_needed();
    let mode = worker.shared.state().mode();
    Reply {
        warnings,
        ..Reply::text(format!(
            "Tooltime reloaded its config and traces. Mode: {mode}."
        ))
    }
}
