//! What an output says besides its figures.

use serde::Serialize;
use tooltime_analysis::Options;

/// What an output says besides its figures, and how much of those it shows.
#[derive(Clone, Debug, Default)]
pub struct View {
    /// Which tasks these are, such as "this project, last 7 days".
    pub scope: String,
    /// The explanation that is shown if there is no task.
    pub why_empty: String,
    /// Whether text has every table in full. Without it, a report is about a screen long.
    pub details: bool,
    /// The last line of the text, which says how to see more.
    pub hint: Option<String>,
    /// How the tasks were chosen, so that a page can give the command for a part of them.
    pub choice: Choice,
    /// Those that the figures were made with.
    pub options: Options,
}

/// The filters of a command line, but for the project.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Choice {
    /// Whether it gave paths to read. Those are not told.
    pub has_paths: bool,
    /// The value of `--host`.
    pub host: Option<String>,
    /// The value of `--model`.
    pub model: Option<String>,
    /// The value of `--session`.
    pub session: Option<String>,
    /// The value of `--since`, as a local date and time.
    pub since: Option<String>,
    /// The same for `--until`.
    pub until: Option<String>,
}

impl View {
    /// A short view, with times in UTC and projects by key.
    pub fn new(scope: impl Into<String>) -> Self {
        Self {
            scope: scope.into(),
            ..Self::default()
        }
    }
}
