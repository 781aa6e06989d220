//! What a trial runs, and in what order.

use std::cmp::Reverse;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tooltime_agents::headless::CommandLine;
use tooltime_analysis::advice::{Action, Change};
use tooltime_analysis::trial::{Expected, Variant};
use tooltime_core::{Id, Lever};

use crate::{Checkout, Commit};

/// All that the user has asked for.
pub struct Plan {
    /// What is cloned.
    pub checkout: Checkout,
    /// The task. It is content.
    pub prompt: String,
    /// A checkout that the prompt may name besides, as that of a past task.
    pub other_checkout: Option<PathBuf>,
    /// The variants. The first is the baseline.
    pub set_ups: Vec<SetUp>,
    /// Whether each clone has its commit's own settings and instructions, and not today's.
    pub keeps_committed_settings: bool,
    /// A command that runs in each clone before the agent.
    pub prepare: Option<String>,
    /// A command that runs after it, and exits with 0 if the job is done.
    pub check: Option<String>,
    /// How long the agent may take, and then the check.
    pub timeout: Duration,
    /// Chooses the order of the runs.
    pub seed: u32,
}

/// One variant.
#[derive(Clone)]
pub struct SetUp {
    /// What the user knows it by.
    pub name: String,
    /// What starts its agent.
    pub line: CommandLine,
    /// What its clones hold.
    pub commit: Commit,
    /// The change that is made for its runs.
    pub change: Option<Change>,
    /// The Guidance Rules that its agent is given, as Coach Mode would.
    pub rules: Option<String>,
}

impl SetUp {
    pub(crate) fn lever(&self) -> Option<&Lever> {
        match self.change.as_ref()?.action.as_ref()? {
            Action::Set { lever, .. } => Some(lever),
            Action::Allow { .. } | Action::Guide { .. } => None,
        }
    }
}

impl Plan {
    /// The variants, with no run yet.
    pub fn variants(&self) -> Vec<Variant> {
        let baseline = &self.set_ups[0].line;
        let variant = |set_up: &SetUp| {
            let line = &set_up.line;
            let mut expected = Vec::from_iter(set_up.lever().cloned().map(Expected::Lever));
            if expected.is_empty() {
                expected.extend(line.effort().map(Expected::Effort));
            }
            let names_other_model = line.model().is_some() && line.model() != baseline.model();
            if names_other_model && baseline.model().is_some() && line.agent() == baseline.agent() {
                expected.push(Expected::OtherModel);
            }
            Variant {
                name: set_up.name.clone(),
                expected,
                runs: Vec::new(),
            }
        };
        self.set_ups.iter().map(variant).collect()
    }

    /// The variants' indexes for these rounds. Each round has each once, so a drift in the provider's speed hits all.
    pub fn order(&self, rounds: Range<u32>) -> Vec<usize> {
        let shuffled = |round| {
            let mut indexes = Vec::from_iter(0..self.set_ups.len());
            indexes.sort_by_cached_key(|index| Id::hash(&format!("{} {round} {index}", self.seed)));
            indexes
        };
        rounds.flat_map(shuffled).collect()
    }

    /// Whether the prompt holds the path of the user's checkout.
    pub fn names_checkout(&self) -> bool {
        self.prompt_for(Path::new("")) != self.prompt
    }

    /// The prompt with the clone's path for the checkout's, which would send the agent to the user's own files.
    pub(crate) fn prompt_for(&self, clone: &Path) -> String {
        let Checkout { root, project, .. } = &self.checkout;
        let checkouts = [root, project].into_iter().chain(&self.other_checkout);
        let mut paths: Vec<&str> = checkouts.filter_map(|path| path.to_str()).collect();
        // A worktree may lie inside its main checkout.
        paths.sort_by_key(|path| Reverse(path.len()));
        with_paths_replaced(&self.prompt, &paths, &clone.to_string_lossy())
    }
}

/// Replaces whole paths only, so that `/src/shop` leaves `/src/shop-2` and `/usr/src/shop` alone.
fn with_paths_replaced(text: &str, paths: &[&str], new: &str) -> String {
    let is_of_name = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
    let (mut replaced, mut rest) = (String::new(), text);
    while let Some(letter) = rest.chars().next() {
        let mut after_path = paths.iter().filter_map(|path| rest.strip_prefix(path));
        let after_whole =
            after_path.find(|after| !after.trim_start_matches('.').starts_with(is_of_name));
        match after_whole.filter(|_| !replaced.ends_with(is_of_name)) {
            Some(after) => {
                replaced += new;
                rest = after;
            }
            None => {
                replaced.push(letter);
                rest = &rest[letter.len_utf8()..];
            }
        }
    }
    replaced
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_whole_path_of_a_checkout_is_replaced() {
        let text = "Fix /src/shop/a.rs in /src/shop. Not /src/shop-2, /src/shop.old or /usr/src/shop. Été /src/shop/wt/b";
        assert_eq!(
            super::with_paths_replaced(text, &["/src/shop/wt", "/src/shop"], "/c"),
            "Fix /c/a.rs in /c. Not /src/shop-2, /src/shop.old or /usr/src/shop. Été /c/b"
        );
    }
}
