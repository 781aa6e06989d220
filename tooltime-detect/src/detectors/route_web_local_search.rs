use tooltime_core::{Confidence, Family, Intent};

use super::{Explanation, Hits, before_source};
use crate::runs::Task;

pub(super) const EXPLANATION: Explanation = Explanation {
    happened: "The prompt asked for the web, and the repository was searched first.",
    instead: "Go to the web first when it is asked for.",
    refers_to: "With the Source Intent `web`, repository searches that end before the first web call.",
    stays_silent: "When the prompt names no source or several, and when the source asked for is never used.",
    confidence: "high",
    bad: &[
        "\"Search the web for the rate limit\"",
        "rg limit",
        "web_search",
    ],
    good: &["\"Search the web for the rate limit\"", "web_search"],
};

pub(super) fn check(task: &Task<'_>, hits: &mut Hits) {
    let before = before_source(task.runs, Intent::Web, Family::Web);
    hits.runs(
        Confidence::High,
        before.into_iter().filter(|run| run.searches_repository()),
    );
}
