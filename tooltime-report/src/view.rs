//! What an output says besides its figures.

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
    /// Those that the figures were made with.
    pub options: Options,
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
