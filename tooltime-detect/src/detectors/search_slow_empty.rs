use tooltime_core::{FindingCode, Operation};

use super::{Detector, Explanation, Hits};
use crate::runs::Runs;

pub(super) const DETECTOR: Detector = Detector {
    code: FindingCode::SearchSlowEmpty,
    explanation: Explanation {
        happened: "A slow search found nothing.",
        instead: "Check the name and the place before searching again.",
        refers_to: "A slow search that ends empty or in an error.",
        stays_silent: "For a quick search, and for one that was stopped with its task.",
        confidence: "medium",
    },
    check,
};

fn check(runs: &Runs<'_>, hits: &mut Hits) {
    let slow_searches = runs.iter().filter(|run| run.is_slow && run.call.operation == Operation::Search);
    hits.medium(slow_searches.filter(|run| run.failed() || run.is_empty));
}
