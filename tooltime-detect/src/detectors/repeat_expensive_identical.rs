use tooltime_core::FindingCode;

use super::{Detector, Explanation, Hits};
use crate::runs::Runs;

pub(super) const DETECTOR: Detector = Detector {
    code: FindingCode::RepeatExpensiveIdentical,
    explanation: Explanation {
        happened: "An expensive call ran again, with no change seen since it last succeeded.",
        instead: "Reuse the earlier result until something changes.",
        refers_to: "An expensive call that only reads, or a known build, when the same call last succeeded \
            and nothing changed since.",
        stays_silent: "For cheap calls, calls made side by side, a retry after a failure, waits and full \
            suites. Between two looks at a server, database or tracker, a wait or a test run counts as a \
            change. Between two looks at a process, any call does.",
        confidence: "high",
    },
    check,
};

fn check(runs: &Runs<'_>, hits: &mut Hits) {
    for alike in runs.alike(|seen| seen.identity) {
        hits.high(alike.windows(2).filter(|pair| runs.repeats(pair[0], pair[1])).map(|pair| pair[1]));
    }
}
