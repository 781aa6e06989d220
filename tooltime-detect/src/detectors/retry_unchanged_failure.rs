use tooltime_core::FindingCode;

use super::{Detector, Explanation, Hits};
use crate::runs::Runs;

pub(super) const DETECTOR: Detector = Detector {
    code: FindingCode::RetryUnchangedFailure,
    explanation: Explanation {
        happened: "The same call failed three or more times, with no change seen in between.",
        instead: "Read the error and change something before trying again.",
        refers_to: "The third and later failures of one call, with nothing changed between them.",
        stays_silent: "For a single retry, for waits, and after a success or a change.",
        confidence: "high",
    },
    check,
};

fn check(runs: &Runs<'_>, hits: &mut Hits) {
    for alike in runs.alike(|seen| seen.identity.filter(|_| seen.wait.is_none())) {
        for streak in alike.chunk_by(|a, b| a.failed() && b.failed() && runs.unchanged(a, b)) {
            hits.high(streak.iter().copied().skip(2));
        }
    }
}
