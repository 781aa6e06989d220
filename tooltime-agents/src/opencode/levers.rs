//! What to change in OpenCode. Tooltime writes none of its settings.

use tooltime_core::Lever;

use crate::settings::ByHand;

pub(super) const BY_HAND: ByHand = ByHand(words);

fn words(lever: &Lever) -> Option<String> {
    Some(match lever {
        Lever::Effort { to, .. } => {
            format!("Choose the model's variant `{to}` for routine work.")
        }
        Lever::Model { to } => format!("Choose {to} with /models for routine work."),
        Lever::SubagentModel { to } => {
            format!("Give the subagent {to} as its `model` in opencode.json.")
        }
        _ => return None,
    })
}
