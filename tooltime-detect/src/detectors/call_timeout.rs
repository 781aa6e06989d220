use tooltime_core::{Ending, FindingCode};

use super::{Detector, Explanation, Hits};
use crate::runs::Runs;

pub(super) const DETECTOR: Detector = Detector {
    code: FindingCode::CallTimeout,
    explanation: Explanation {
        happened: "A call ran until its time limit or the user stopped it.",
        instead: "Start servers and watchers in the background, and give long commands a fitting limit.",
        refers_to: "A call ended by its time limit, or a slow call that the user aborted.",
        stays_silent: "For a call aborted before it became slow, and for a command that bounds itself with \
            `timeout`.",
        confidence: "high for a time limit, medium for an abort",
    },
    check,
};

fn check(runs: &Runs<'_>, hits: &mut Hits) {
    hits.high(runs.iter().filter(|run| run.ending == Ending::TimedOut));
    hits.medium(runs.iter().filter(|run| run.ending == Ending::Aborted && run.is_slow));
}
