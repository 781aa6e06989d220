//! How far a trial has come, on standard error.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tooltime_analysis::trial::{Exit, Run};
use tooltime_core::format::{duration, printable};
use tooltime_trial::Phase;

use super::consent::tell;

/// One run's line. It moves only on a terminal.
pub(super) struct Progress {
    title: String,
    spinner: ProgressBar,
}

impl Progress {
    pub(super) fn start(title: String) -> Self {
        let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}");
        let spinner = ProgressBar::new_spinner()
            .with_style(style.expect("a valid template"))
            .with_finish(ProgressFinish::AndClear);
        spinner.enable_steady_tick(Duration::from_millis(200));
        Self { title, spinner }
    }

    pub(super) fn show(&self, phase: Phase) {
        let doing = match phase {
            Phase::Preparing => "preparing the clone",
            Phase::Working => "the agent is working",
            Phase::Checking => "checking",
        };
        self.spinner.reset_elapsed();
        self.spinner
            .set_message(printable(&format!("{}: {doing}", self.title)));
    }

    /// Leaves a line with the run's result.
    pub(super) fn finish(self, run: &Run) {
        self.spinner.finish_and_clear();
        let result = match (run.exit, run.passed) {
            (Exit::TimedOut, _) => ", ended at the time limit",
            (_, Some(true)) => ", passed",
            (Exit::Failed, _) => ", ended with an error",
            (Exit::Finished, Some(false)) => ", failed the check",
            (Exit::Finished, None) => "",
        };
        tell(&format!("{}: {}{result}", self.title, duration(run.time())));
    }
}
