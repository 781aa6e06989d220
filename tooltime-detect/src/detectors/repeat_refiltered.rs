use tooltime_core::FindingCode;

use super::{Detector, Explanation, Hits};
use crate::runs::Runs;

pub(super) const DETECTOR: Detector = Detector {
    code: FindingCode::RepeatRefiltered,
    explanation: Explanation {
        happened: "An expensive command ran again, apparently only to filter its output another way.",
        instead: "Save the output to a temporary file once, and search that.",
        refers_to: "A command that would be an identical repeat, but for the filters after its pipe, such as \
            `| tail` and `| grep`.",
        stays_silent: "Wherever `repeat.expensive-identical` does.",
        confidence: "high",
    },
    check,
};

fn check(runs: &Runs<'_>, hits: &mut Hits) {
    for alike in runs.alike(|seen| seen.unfiltered) {
        let refiltered = alike.windows(2).filter(|pair| pair[0].seen.identity != pair[1].seen.identity);
        hits.high(refiltered.filter(|pair| runs.repeats(pair[0], pair[1])).map(|pair| pair[1]));
    }
}
