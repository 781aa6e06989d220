//! The levers of an agent whose settings Tooltime neither reads nor writes.

use tooltime_core::{AgentSettings, Lever, Levers, Offer};

/// Holds what to tell the user for each lever that the agent has.
pub(crate) struct ByHand(pub fn(&Lever) -> Option<String>);

impl Levers for ByHand {
    fn offer(&self, lever: &Lever, _: &AgentSettings) -> Option<Offer> {
        (self.0)(lever).map(Offer::ByHand)
    }

    fn are_all_by_hand(&self) -> bool {
        true
    }
}
