use tooltime_core::{Confidence, Family, Intent, Operation};

use super::{Explanation, Hits, before_source};
use crate::runs::Task;

pub(super) const EXPLANATION: Explanation = Explanation {
    happened: "The prompt asked about the repository, and a database was queried first.",
    instead: "Look in the repository first when it is asked about.",
    refers_to: "With the Source Intent `repository`, database queries that end before the first repository \
        call.",
    stays_silent: "When the prompt names no source or several, and when the source asked for is never used.",
    confidence: "high",
    bad: &[
        "\"Where in the codebase is tax added?\"",
        "psql -c …",
        "rg tax",
    ],
    good: &["\"Where in the codebase is tax added?\"", "rg tax"],
};

pub(super) fn check(task: &Task<'_>, hits: &mut Hits) {
    let before = before_source(task.runs, Intent::Repository, Family::Repository);
    hits.runs(
        Confidence::High,
        before.into_iter().filter(|run| {
            run.call.family == Family::Database && run.call.operation == Operation::Query
        }),
    );
}
