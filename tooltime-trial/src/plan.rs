//! What a trial runs, and in what order.

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use tooltime_agents::Environment;
use tooltime_agents::headless::CommandLine;
use tooltime_analysis::advice::{Action, Change};
use tooltime_analysis::trial::{Expected, Variant};
use tooltime_core::{Id, Lever};

use crate::paths::Spellings;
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
                expected.extend(
                    line.effort()
                        .map(|word| Expected::Effort(word.parse().ok())),
                );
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

    pub(crate) fn spellings(&self, environment: &Environment) -> Spellings {
        let Checkout { root, project, .. } = &self.checkout;
        let checkouts = [root, project].into_iter().chain(&self.other_checkout);
        Spellings::of(checkouts.map(PathBuf::as_path), environment)
    }
}
