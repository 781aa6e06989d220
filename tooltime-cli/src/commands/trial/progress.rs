//! How far a trial has come, on standard error.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tooltime_analysis::trial::{Ending, Run};
use tooltime_core::format::{duration, printable};
use tooltime_trial::Step;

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

    pub(super) fn show(&self, step: Step) {
        let doing = match step {
            Step::Preparing => "preparing the clone",
            Step::Working => "the agent is working",
            Step::Checking => "checking",
        };
        self.spinner.reset_elapsed();
        self.spinner
            .set_message(printable(&format!("{}: {doing}", self.title)));
    }

    /// Leaves a line with the run's result.
    pub(super) fn finish(self, run: &Run) {
        self.spinner.finish_and_clear();
        let result = match (run.ending, run.passed) {
            (Ending::TimedOut, _) => ", ended at the time limit",
            (_, Some(true)) => ", passed",
            (Ending::Failed, _) => ", ended with an error",
            (Ending::Finished, Some(false)) => ", failed the check",
            (Ending::Finished, None) => "",
        };
        tell(&format!("{}: {}{result}", self.title, duration(run.time())));
    }
}
