//! What each command answers.

mod parse;
mod selection;
mod status;

use std::io::{self, Write};
use std::path::PathBuf;

use tooltime_core::{Arm, Mode};
use tooltime_report::{Coaching, Screen, TaskChoice, Timeline};

use self::parse::Range;
pub(crate) use self::parse::{Command, Query};
pub use self::parse::{completions, waits_for_idle};
use self::selection::Selection;
use crate::Reply;
use crate::state::Shared;
use crate::worker::Worker;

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
    let state = shared.state();
    let reply = match state.mode(&shared.setup) {
        (actual, source) if actual != mode => Reply::warning(format!(
            "Saved mode {mode} for this session, but {source} keeps Tooltime in mode {actual}."
        )),
        _ => Reply::text(format!("Tooltime mode: {mode}, from the next task on.")),
    };
    Reply { save_mode: Some(mode), ..reply }
}

impl Query {
    pub(crate) fn answer(self, worker: &mut Worker, width: usize) -> Reply {
        let screen = Screen::plain(width);
        worker.unread = None;
        let mut reply = match self {
            Self::Status => return Reply::text(status::text(worker)),
            Self::Report(range) => Reply::text(Selection::load(worker, range).report().text(screen)),
            Self::Html(range) => html(&Selection::load(worker, range)),
            Self::Analyze(range) => analysis(&Selection::load(worker, range), screen),
            Self::Compare(range) => {
                let selection = Selection::load(worker, range);
                Reply::text(selection.comparison().text(&selection.options, screen))
            }
            Self::Timeline(choice) => timeline(worker, &choice, screen),
            Self::Findings => findings(worker, screen),
            Self::Prompt => prompt(worker),
            Self::Reload => reload(worker),
        };
        reply.warnings.extend(worker.unread.take().map(|cause| format!("Tooltime left traces out: {cause}")));
        reply
    }
}

fn html(selection: &Selection) -> Reply {
    match write_private(&selection.report().html(&selection.comparison())) {
        Ok(path) => Reply::text(format!("Tooltime wrote the report to {}", path.display())),
        Err(error) => Reply::warning(format!("Tooltime cannot write the report: {error}")),
    }
}

fn write_private(page: &str) -> io::Result<PathBuf> {
    let mut file = tempfile::Builder::new().prefix("tooltime-").suffix(".html").tempfile()?;
    file.write_all(page.as_bytes())?;
    Ok(file.keep()?.1)
}

fn analysis(selection: &Selection, screen: Screen) -> Reply {
    let report = selection.report();
    if selection.entries.is_empty() {
        return Reply::text(report.text(screen));
    }
    let prompt =
        format!("{ANALYSIS_OPENING} {ANALYSIS_REQUEST}\n\n```text\n{}\n```", report.model_safe_text());
    Reply { model_prompt: Some(prompt), ..Reply::default() }
}

fn timeline(worker: &mut Worker, choice: &str, screen: Screen) -> Reply {
    let mut selection = Selection::load(worker, Range::Project);
    let session = &worker.shared.setup.session_id;
    // Another session in the same project may have ended a task later.
    if choice == "last" && selection.entries.iter().any(|entry| entry.trace.session_id == *session) {
        selection.entries.retain(|entry| entry.trace.session_id == *session);
    }
    match TaskChoice(choice).find(&selection.entries) {
        Ok(entry) => Reply::text(Timeline::new(entry, &selection.options).text(screen)),
        Err(_) if selection.entries.is_empty() => Reply::text(selection.report().text(screen)),
        Err(error) => Reply::warning(format!("Tooltime: {error}")),
    }
}

fn prompt(worker: &mut Worker) -> Reply {
    worker.load_history();
    let (state, setup) = (worker.shared.state(), &worker.shared.setup);
    Reply::text(match state.policy(setup.clock.wall()) {
        _ if state.arm(setup) == Some(Arm::Holdout) => HOLDOUT.into(),
        Some(policy) => policy.text,
        None => "Coach Mode would add nothing: no promoted or baseline rule applies.".into(),
    })
}

fn findings(worker: &mut Worker, screen: Screen) -> Reply {
    let selection = Selection::load(worker, Range::Project);
    // The rules that are shown must be those that the next task gets.
    worker.load_history();
    let (state, setup) = (worker.shared.state(), &worker.shared.setup);
    let (limits, mode, arm) = (state.config.limits(), state.mode(setup).0, state.arm(setup));
    drop(state);
    let text = Coaching::new(&selection.report(), &limits).text(screen);
    Reply::text(match mode {
        Mode::Coach if arm == Some(Arm::Holdout) => format!("{text}\n\n{HOLDOUT}"),
        Mode::Coach => text,
        _ => format!("{text}\n\nNo rule is active until you type /tooltime mode coach."),
    })
}

fn reload(worker: &mut Worker) -> Reply {
    worker.save();
    let warnings = worker.load_config();
    worker.load_history_if_needed();
    worker.apply_retention();
    let mode = worker.shared.state().mode(&worker.shared.setup).0;
    Reply { warnings, ..Reply::text(format!("Tooltime reloaded its config and traces. Mode: {mode}.")) }
}
