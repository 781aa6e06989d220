use tooltime_core::{Family, FindingCode, Intent, Operation};

use super::{Detector, Explanation, Hits};
use crate::runs::Runs;

pub(super) const DETECTOR: Detector = Detector {
    code: FindingCode::RouteRepositoryDatabaseQuery,
    explanation: Explanation {
        happened: "The prompt asked about the repository, and a database was queried first.",
        instead: "Look in the repository first when it is asked about.",
        refers_to: "With the Source Intent `repository`, database queries that end before the first \
            repository call.",
        stays_silent: "When the prompt names no source or several, and when the source asked for is never used.",
        confidence: "high",
    },
    check,
};

fn check(runs: &Runs<'_>, hits: &mut Hits) {
    let before = super::before_source(runs, Intent::Repository, Family::Repository);
    hits.high(
        before.filter(|run| run.call.family == Family::Database && run.call.operation == Operation::Query),
    );
}
