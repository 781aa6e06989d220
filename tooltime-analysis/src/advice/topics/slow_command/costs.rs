//! What a command costs, and the note that tells the agent.

use tooltime_core::format::rough;
use tooltime_core::{Millis, Operation};

use super::SLOW;
use super::runs::{HOOKED, Run, Script};
use crate::distribution::median;

/// A median of fewer runs is not worth writing down.
const MIN_RUNS: usize = 3;
/// One way to run a command is much slower than another from this ratio.
const MUCH_SLOWER: f64 = 2.0;

/// The median times of one script's runs that passed.
pub(super) struct Costs {
    pub any: Option<Millis>,
    pub whole_suite: Option<Millis>,
    /// Only where they are much quicker than the whole suite.
    pub chosen_tests: Option<Millis>,
    /// After an edit and with none, where the first is much slower. Compiling is then most of it.
    pub compiling: Option<(Millis, Millis)>,
}

impl Costs {
    pub(super) fn of<'a>(runs: impl Iterator<Item = &'a Run> + Clone) -> Self {
        let usual = |is_wanted: &dyn Fn(&Run) -> bool| {
            let passed = runs.clone().filter(|run| !run.has_failed && is_wanted(run));
            let times: Vec<Millis> = passed.map(|run| run.time).collect();
            (times.len() >= MIN_RUNS).then(|| median(times))
        };
        let is_much_slower =
            |slow: Millis, quick: Millis| slow >= SLOW && slow >= quick.times(MUCH_SLOWER);
        let whole_suite = usual(&|run| run.operation == Operation::TestFull);
        let chosen_tests = usual(&|run| run.operation == Operation::TestTargeted);
        // A whole suite mostly follows an edit, and would pass for compiling.
        let is_like =
            |run: &Run| chosen_tests.is_none() || run.operation == Operation::TestTargeted;
        let after_edit = usual(&|run| is_like(run) && run.follows_edit == Some(true));
        let unchanged = usual(&|run| is_like(run) && run.follows_edit == Some(false));
        Self {
            any: usual(&|_| true),
            whole_suite,
            chosen_tests: chosen_tests
                .filter(|&it| whole_suite.is_some_and(|all| is_much_slower(all, it))),
            compiling: after_edit
                .zip(unchanged)
                .filter(|&(slow, quick)| is_much_slower(slow, quick)),
        }
    }

    /// A line for the file of instructions. Its words are fixed, so a script that only its name tells gets none.
    pub(super) fn note(&self, script: &Script) -> Option<String> {
        if script.is_shared || HOOKED.contains(&script.label) {
            return None;
        }
        let start = note_start(script);
        if let Some((all, chosen)) = self.whole_suite.zip(self.chosen_tests) {
            return Some(format!(
                "{start} {} here for the whole suite, and {} for chosen tests. Run chosen tests while you work, and \
                 the whole suite once before you finish.",
                rough(all),
                rough(chosen),
            ));
        }
        if let Some((after_edit, unchanged)) = self.compiling {
            return Some(format!(
                "{start} {} here after an edit, and {} without. Run it once after a set of edits, not after each.",
                rough(after_edit),
                rough(unchanged),
            ));
        }
        let time = rough(self.any.filter(|&time| time >= SLOW)?);
        Some(format!(
            "{start} {time} here. Run it once after a set of edits, not after each."
        ))
    }
}

/// How every note on a script begins, whatever its figures.
pub(super) fn note_start(script: &Script) -> String {
    format!("`{}` takes about", script.label)
}
