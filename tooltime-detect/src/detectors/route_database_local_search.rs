use tooltime_core::{Confidence, Family, Intent};

use super::{Explanation, Hits, before_source};
use crate::runs::Task;

pub(super) const EXPLANATION: Explanation = Explanation {
    happened: "The prompt asked for a database, and the repository was searched first.",
    instead: "Query the database first when it is asked for.",
    refers_to: "With the Source Intent `database`, repository searches that end before the first database \
        call.",
    stays_silent: "When the prompt names no source or several, and when the source asked for is never used.",
    confidence: "high",
    bad: &[
        "\"Query the database for late orders\"",
        "rg orders",
        "psql -c …",
    ],
    good: &["\"Query the database for late orders\"", "psql -c …"],
};

pub(super) fn check(task: &Task<'_>, hits: &mut Hits) {
    let before = before_source(task.runs, Intent::Database, Family::Database);
    hits.runs(
        Confidence::High,
        before.into_iter().filter(|run| run.searches_repository()),
    );
}
