use tooltime_core::{Family, FindingCode, Intent};

use super::{Detector, Explanation, Hits};
use crate::runs::Runs;

pub(super) const DETECTOR: Detector = Detector {
    code: FindingCode::RouteDatabaseLocalSearch,
    explanation: Explanation {
        happened: "The prompt asked for a database, and the repository was searched first.",
        instead: "Query the database first when it is asked for.",
        refers_to: "With the Source Intent `database`, repository searches that end before the first \
            database call.",
        stays_silent: "When the prompt names no source or several, and when the source asked for is never used.",
        confidence: "high",
    },
    check,
};

fn check(runs: &Runs<'_>, hits: &mut Hits) {
    let before = super::before_source(runs, Intent::Database, Family::Database);
    hits.high(before.filter(|run| run.searches_repository()));
}
