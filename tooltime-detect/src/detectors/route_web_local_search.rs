use tooltime_core::{Family, FindingCode, Intent};

use super::{Detector, Explanation, Hits};
use crate::runs::Runs;

pub(super) const DETECTOR: Detector = Detector {
    code: FindingCode::RouteWebLocalSearch,
    explanation: Explanation {
        happened: "The prompt asked for the web, and the repository was searched first.",
        instead: "Go to the web first when it is asked for.",
        refers_to: "With the Source Intent `web`, repository searches that end before the first web call.",
        stays_silent: "When the prompt names no source or several, and when the source asked for is never used.",
        confidence: "high",
    },
    check,
};

fn check(runs: &Runs<'_>, hits: &mut Hits) {
    let before = super::before_source(runs, Intent::Web, Family::Web);
    hits.high(before.filter(|run| run.searches_repository()));
}
