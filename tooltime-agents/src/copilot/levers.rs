//! What to change in Copilot CLI. Tooltime writes none of its settings.

use tooltime_core::Lever;

use crate::settings::ByHand;

pub(super) const BY_HAND: ByHand = ByHand(words);

fn words(lever: &Lever) -> Option<String> {
    Some(match lever {
        Lever::Effort { to, .. } => {
            format!("Start it with `--reasoning-effort {to}` for routine work.")
        }
        Lever::Model { to } => format!("Choose {to} with /model for routine work."),
        Lever::SubagentModel { to } => format!("Give the subagents {to} with /subagents."),
        Lever::Notify => "Set `notifications` to true in ~/.copilot/settings.json.".into(),
        _ => return None,
    })
}
