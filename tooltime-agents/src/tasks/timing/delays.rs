//! The delays that calls have in one session with nobody asked: a hook that leaves no record, and automatic review.
//!
//! Both show in the calls whose run time is known, and are then taken to lie in other calls like them too.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tooltime_core::{Call, Ending, Evidence, Millis, PermissionMode, TaskTrace};

use super::nature::{Nature, is_harmless, is_question};
use super::review::is_reviewed;
use super::usual::Latest;
use super::{Asking, CallFacts, Known, Review};
use crate::tasks::draft::{Mark, mark};

/// No model answers sooner. A shorter delay is the host starting a process.
pub(super) const QUICKEST_REVIEW: Millis = Millis::new(500);
/// A longer review was an outage, and says nothing of the next.
const LONGEST_USUAL_REVIEW: Millis = Millis::new(30_000);
/// A quicker hook cannot be told from the host's own work.
const QUICKEST_HOOK: Millis = Millis::new(500);
/// So many delays that differ by no more than the jitter are a hook's, if they are short enough for one.
const STEADY_DELAYS_NEEDED: usize = 5;
const HOOK_JITTER: Millis = Millis::new(150);
const LONGEST_STEADY_HOOK: Millis = Millis::new(10_000);
/// What is left to a call of which nearly all was its review.
const SHORTEST_RUN: Millis = Millis::new(200);
/// A command that only shows a file and takes longer was held up by something else.
const LONGEST_SHELL_START: Millis = Millis::new(2_000);
/// One delay may be chance.
const SAMPLES_NEEDED: usize = 2;
/// Where no call shows how long a review takes, it is taken to be as quick as those of real sessions ever are.
const LEAST_REAL_REVIEW: Millis = Millis::new(1_500);
/// That needs so many reviewed calls, to see that none of them was quicker.
const BOUNDS_NEEDED: usize = 5;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Delays {
    /// By tool, those of calls that needed nobody's word.
    unasked: FxHashMap<Mark, Latest>,
    /// By tool, those of calls for which the host does not say whether the user was asked.
    perhaps_asked: FxHashMap<Mark, Latest>,
    /// Those of reviewed calls.
    reviews: Latest,
    /// What is left of each reviewed call if it ran as briefly as it can: an upper bound of its review.
    bounds: Latest,
    /// The times of commands that only show a file. On Windows, starting the shell takes a second.
    shell_starts: Latest,
}

impl Delays {
    /// Looks at all of a task's calls before any is judged.
    pub(super) fn learn(&mut self, trace: &TaskTrace, evidence: &Evidence, facts: &[CallFacts]) {
        // Hosts that queue no calls state each run time, and need no estimate.
        let calls = || facts.iter().enumerate().filter(|(_, facts)| facts.queues);
        for (index, facts) in calls().filter(|(_, facts)| facts.review == Review::Possible) {
            let time = trace.calls[index].duration_ms;
            if evidence.calls[index].instant && time <= LONGEST_SHELL_START && facts.began.is_none()
            {
                self.shell_starts.push(time);
            }
        }
        for (index, facts) in calls() {
            let (call, seen) = (&trace.calls[index], &evidence.calls[index]);
            let never_ran = matches!(seen.ending, Ending::Refused | Ending::Cancelled);
            let tells_of_a_delay = is_reviewed(call, facts) || facts.asked != Asking::Yes;
            if tells_of_a_delay && !never_ran && !is_question(call) {
                self.note(call, &Known::of(trace, index, seen, facts));
            }
        }
    }

    fn note(&mut self, call: &Call, known: &Known<'_>) {
        let room = known.window.end - known.window.alone;
        let run = match known.nature {
            Nature::Instant { usual, .. } if call.label.is_none() => known.stated.or(Some(usual)),
            Nature::Instant { usual, .. } if call.mutates => {
                known.stated.or(Some(usual.max(self.shortest_run(call))))
            }
            _ => known.stated,
        };
        let delay = run.map(|run| room - run);
        if is_reviewed(call, known.facts) {
            let is_usual = |time: &Millis| (QUICKEST_REVIEW..=LONGEST_USUAL_REVIEW).contains(time);
            let bound = room - self.shortest_run(call);
            if let Some(review) = delay.filter(is_usual) {
                self.reviews.push(review);
            }
            if is_usual(&bound) {
                self.bounds.push(bound);
            }
        } else if let Some(delay) = delay.filter(|_| known.facts.not_before.is_none()) {
            let delays = match needs_no_word(call, known.facts) {
                true => &mut self.unasked,
                false => &mut self.perhaps_asked,
            };
            let tool = mark(call.tool_name.as_str());
            delays.entry(tool).or_default().push(delay);
        }
    }

    /// Takes the usual delays off the start of a call's window. Gives the instant at which its hooks were done.
    pub(super) fn leave_out(&self, call: &Call, known: &mut Known<'_>) -> Millis {
        let (facts, window) = (known.facts, &mut known.window);
        if !facts.queues {
            return window.ready;
        }
        // A hook that left a record is outside the window already.
        let hook = self.hook(call).filter(|_| facts.not_before.is_none());
        let hooks_end = (window.ready + hook.unwrap_or_default()).min(window.end);
        window.alone = window.alone.max(hooks_end);

        if known.stated.is_none() && is_reviewed(call, facts) {
            let bound = window.end - window.ready - self.shortest_run(call);
            window.ready += self.review_within(bound).unwrap_or_default();
            window.alone = window.alone.max(window.ready);
        }
        hooks_end
    }

    /// A hook that holds up even the reading of files is taken to run for every tool.
    fn hook(&self, call: &Call) -> Option<Millis> {
        let of = |tool: &str| self.unasked.get(&mark(tool))?.usual(SAMPLES_NEEDED);
        let tool = call.tool_name.as_str();
        let delay = of(tool).or_else(|| of("read"));
        let delay = delay.max(self.perhaps_asked.get(&mark(tool)).and_then(steady_delay));
        delay.filter(|&delay| delay >= QUICKEST_HOOK)
    }

    /// How much of a call's time was its review, given the most that can have been.
    ///
    /// Say that reviews usually take 8 s. A call with room for 3 s was let through by a rule, and gets none. One
    /// with room for 6 s gets that, and shows that no other call's review need have been longer.
    fn review_within(&self, bound: Millis) -> Option<Millis> {
        let assumed = || self.bounds.usual(BOUNDS_NEEDED).map(|_| LEAST_REAL_REVIEW);
        let usual = self.reviews.usual(SAMPLES_NEEDED).or_else(assumed)?;
        let can_hold_review = |&bound: &Millis| bound + bound >= usual;
        // The delay of one kind of call can also hold a hook of its own, so the quickest call of any kind bounds it.
        let review = self
            .bounds
            .times()
            .filter(can_hold_review)
            .fold(usual.min(bound), Millis::min);
        Some(review).filter(|&review| can_hold_review(&bound) && review >= QUICKEST_REVIEW)
    }

    fn shortest_run(&self, call: &Call) -> Millis {
        let of_shell = call
            .label
            .and_then(|_| self.shell_starts.usual(SAMPLES_NEEDED));
        of_shell.unwrap_or_default().max(SHORTEST_RUN)
    }
}

/// The delay that most of some calls have, to within a hair. No person answers so evenly.
fn steady_delay(delays: &Latest) -> Option<Millis> {
    let usual = delays.usual(STEADY_DELAYS_NEEDED)?;
    let is_alike = |&delay: &Millis| delay.max(usual) - delay.min(usual) <= HOOK_JITTER;
    let alike = || delays.times().filter(is_alike);
    let count = alike().count();
    let is_steady = count >= STEADY_DELAYS_NEEDED && 2 * count > delays.times().count();
    alike()
        .min()
        .filter(|&delay| is_steady && delay <= LONGEST_STEADY_HOOK)
}

fn needs_no_word(call: &Call, facts: &CallFacts) -> bool {
    let accepts_edits = matches!(
        facts.mode,
        Some(PermissionMode::AcceptEdits | PermissionMode::Auto)
    );
    let is_free = is_harmless(call) || call.is_edit() && accepts_edits;
    match facts.asked {
        Asking::Yes => false,
        _ => !facts.can_have_asked() || is_free && call.stays_in_project(),
    }
}
