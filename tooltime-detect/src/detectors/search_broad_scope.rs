use tooltime_core::{Family, FindingCode, Operation, Scope};

use super::{Detector, Explanation, Hits};
use crate::runs::Runs;

pub(super) const DETECTOR: Detector = Detector {
    code: FindingCode::SearchBroadScope,
    explanation: Explanation {
        happened: "An expensive search went through the disk, the home directory or a place outside the \
            project.",
        instead: "Start in the most likely directory, and widen only if that fails.",
        refers_to: "An expensive search or analysis whose scope is `root` or `outside`.",
        stays_silent: "For a quick look outside the project, and for a linter or type checker that runs in \
            another checkout.",
        confidence: "high at `root`, medium `outside`",
    },
    check,
};

fn check(runs: &Runs<'_>, hits: &mut Hits) {
    let scans = |scope| {
        let scanning =
            runs.iter().filter(|run| matches!(run.call.operation, Operation::Search | Operation::Analyze));
        scanning.filter(move |run| run.is_expensive && run.call.scope == Some(scope))
    };
    hits.high(scans(Scope::Root));
    hits.medium(scans(Scope::Outside).filter(|run| run.call.family != Family::Test));
}
