use tooltime_core::{Ending, FindingCode};

use super::{Detector, Explanation, Hits};
use crate::runs::Runs;

pub(super) const DETECTOR: Detector = Detector {
    code: FindingCode::TestFullSuiteLoop,
    explanation: Explanation {
        happened: "A whole test suite ran in the middle of the work, or again with no change seen.",
        instead: "Run the affected tests while working, and the whole suite at the end.",
        refers_to: "An expensive run of a full suite that is neither its first nor its last in the task, or \
            that follows a passing run with nothing changed. A suite is a runner in a directory. A run \
            that fails at once counts as neither first nor last.",
        stays_silent: "For fail, fix and confirm, for quick suites, and for runs that differ in a variable or a \
            flag, unless that only changes how the suite prints, caches or stops.",
        confidence: "high",
    },
    check,
};

fn check(runs: &Runs<'_>, hits: &mut Hits) {
    for suite in runs.alike(|seen| seen.suite) {
        // A run that fails at once, as on a syntax error, never got to the tests.
        let real = || suite.iter().filter(|run| run.is_expensive || !run.failed());
        let (Some(first), Some(last)) = (real().next(), real().next_back()) else { continue };
        let avoidable = suite.windows(2).filter(|pair| {
            let (previous, run) = (pair[0], pair[1]);
            let in_the_middle = first.end <= run.start()
                && run.end <= last.start()
                && ![first, last].iter().any(|end| std::ptr::eq(run, **end));
            let needless =
                previous.ending == Ending::Succeeded && !run.call.mutates && runs.unchanged(previous, run);
            run.is_expensive && (in_the_middle || needless)
        });
        hits.high(avoidable.map(|pair| pair[1]));
    }
}
