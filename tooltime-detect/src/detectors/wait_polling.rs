use tooltime_core::FindingCode;

use super::{Detector, Explanation, Hits};
use crate::runs::Runs;

pub(super) const DETECTOR: Detector = Detector {
    code: FindingCode::WaitPolling,
    explanation: Explanation {
        happened: "The agent waited and looked three or more times in a row.",
        instead: "Wait in one call that returns when the work is done.",
        refers_to: "Three or more waits in a row on the same thing, whatever their delays: all but the \
            first.",
        stays_silent: "When any other call comes between, and for polls that the host requires to get a running \
            command's output.",
        confidence: "medium",
    },
    check,
};

fn check(runs: &Runs<'_>, hits: &mut Hits) {
    for agent in runs.by_agent() {
        let streaks =
            agent.chunk_by(|a, b| a.seen.wait.is_some() && a.seen.wait == b.seen.wait && runs.follows(a, b));
        hits.medium(
            streaks.filter(|streak| streak.len() >= 3).flat_map(|streak| streak[1..].iter().copied()),
        );
    }
}
