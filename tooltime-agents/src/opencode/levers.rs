//! What to change in OpenCode. Tooltime writes none of its settings.

use tooltime_core::{AgentSettings, Lever, Levers, Offer};

pub(super) struct ByHand;

impl Levers for ByHand {
    fn are_all_by_hand(&self) -> bool {
        true
    }

    fn offer(&self, lever: &Lever, _: &AgentSettings) -> Option<Offer> {
        Some(Offer::ByHand(match lever {
            Lever::Effort { to, .. } => {
                format!("Choose the model's variant `{to}` for routine work.")
            }
            Lever::Model { to } => format!("Choose {to} with /models for routine work."),
            Lever::SubagentModel { to } => {
                format!("Give the subagent {to} as its `model` in opencode.json.")
            }
            _ => return None,
        }))
    }
}
