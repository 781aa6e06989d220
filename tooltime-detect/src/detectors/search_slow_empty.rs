use tooltime_core::{Confidence, Ending, Reach};

use super::{Explanation, Hits};
use crate::runs::Task;

pub(super) const EXPLANATION: Explanation = Explanation {
    happened: "A slow search found nothing.",
    instead: "Check the name and the place before searching again.",
    refers_to: "A slow search of a folder that ends empty or in an error.",
    stays_silent: "For a quick search, one that was stopped or timed out, and one after a change, which may \
        be a check that nothing is left.",
    confidence: "medium",
    bad: &["grep -r calculateVat ."],
    good: &["grep -ri vat src/billing"],
};

pub(super) fn check(task: &Task<'_>, hits: &mut Hits) {
    for run in task
        .runs
        .iter()
        .filter(|run| run.is_slow && run.searches_repository())
    {
        let found_nothing = run.ending == Ending::Failed || run.is_empty();
        let may_hope_for_nothing = run.before.changes > 0;
        if found_nothing && !may_hope_for_nothing && run.seen.reach != Reach::Files {
            hits.runs(Confidence::Medium, [run]);
        }
    }
}
