use tooltime_core::Confidence;

use super::{Explanation, Hits};
use crate::runs::Task;

pub(super) const EXPLANATION: Explanation = Explanation {
    happened: "The same call failed three or more times, with no change seen in between.",
    instead: "Read the error and change something before trying again.",
    refers_to: "The third and later failures of one call, with nothing changed between them.",
    stays_silent: "For a single retry, for waits, for calls that were refused or cancelled, and after a \
        success or a change.",
    confidence: "high",
    bad: &[
        "make migrate (fails)",
        "make migrate (fails)",
        "make migrate (fails)",
    ],
    good: &[
        "make migrate (fails)",
        "docker compose up -d db",
        "make migrate",
    ],
};

/// A first retry is a fair test for a passing fault.
const FAIR_TRIES: usize = 2;

pub(super) fn check(task: &Task<'_>, hits: &mut Hits) {
    for alike in task.runs.alike(|seen| {
        seen.identity
            .filter(|_| seen.wait.is_none() && !seen.sleeps)
    }) {
        for streak in alike.chunk_by(|a, b| a.failed() && b.failed() && task.runs.unchanged(a, b)) {
            hits.runs(Confidence::High, streak.iter().copied().skip(FAIR_TRIES));
        }
    }
}
