//! What to change in Copilot CLI. Tooltime writes none of its settings.

use tooltime_core::{AgentSettings, Lever, Levers, Offer};

pub(super) struct ByHand;

impl Levers for ByHand {
    fn are_all_by_hand(&self) -> bool {
        true
    }

    fn offer(&self, lever: &Lever, _: &AgentSettings) -> Option<Offer> {
        Some(Offer::ByHand(match lever {
            Lever::Effort { to, .. } => {
                format!("Start it with `--reasoning-effort {to}` for routine work.")
            }
            Lever::Model { to } => format!("Choose {to} with /model for routine work."),
            Lever::SubagentModel { to } => format!("Give the subagents {to} with /subagents."),
            Lever::Notify => "Set `notifications` to true in ~/.copilot/settings.json.".into(),
            _ => return None,
        }))
    }
}
