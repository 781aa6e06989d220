//! Says why approvals that a report shows have no change.

use std::collections::BTreeMap;

use tooltime_core::format::duration;
use tooltime_core::{Millis, Objection};

/// Approval time that is no saving, by reason.
#[derive(Default)]
pub(crate) struct LeftOut(BTreeMap<NoRule, Millis>);

/// In the order in which they are told. `agent` is an agent's name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NoRule {
    Objected {
        objection: Objection,
        agent: &'static str,
    },
    OutsideTable,
    InLeftMode,
    InHome,
    AlreadyAllowed,
    WithoutCommand,
    NoneIsSafe {
        agent: &'static str,
        why: &'static str,
    },
}

impl LeftOut {
    pub(super) fn add(&mut self, reason: NoRule, time: Millis) {
        *self.0.entry(reason).or_default() += time;
    }

    /// It passes over amounts below `least`.
    pub(crate) fn notes(&self, least: Millis) -> Vec<String> {
        let large = self.0.iter().filter(|&(_, &time)| time >= least);
        large
            .map(|(reason, &time)| format!("{} of approvals {}.", duration(time), reason.words()))
            .collect()
    }
}

impl NoRule {
    fn words(self) -> String {
        match self {
            Self::Objected { objection, agent } => format!("get no rule: it {}", objection.reason(agent)),
            Self::OutsideTable => "were for calls that no safe rule covers, such as scripts, commits and reads outside the project".into(),
            Self::InLeftMode => "came from a permission mode that you have since left".into(),
            Self::InHome => "were in your home directory or above it, where a rule would reach every project".into(),
            Self::AlreadyAllowed => "were for calls that need none today".into(),
            Self::WithoutCommand => "are known only from stored traces, which keep no command to match".into(),
            Self::NoneIsSafe { agent, why } => format!("were in {agent}, where {why}"),
        }
    }
}
