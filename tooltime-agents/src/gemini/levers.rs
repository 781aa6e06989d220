//! What to change in Gemini CLI. Tooltime writes none of its settings.

use tooltime_core::Lever;

use crate::settings::ByHand;

pub(super) const BY_HAND: ByHand = ByHand(words);

fn words(lever: &Lever) -> Option<String> {
    Some(match lever {
        Lever::Effort { .. } => {
            "Lower the model's `thinkingConfig`, under `modelConfigs` in ~/.gemini/settings.json."
                .into()
        }
        Lever::Model { to } => format!("Start it with `--model {to}` for routine work."),
        Lever::CompactAt { tokens } => format!(
            "Set `model.compressionThreshold` in ~/.gemini/settings.json to the share of the context window that is {}k tokens.",
            tokens / 1_000
        ),
        Lever::Notify => {
            "Set `general.enableNotifications` to true in ~/.gemini/settings.json.".into()
        }
        _ => return None,
    })
}
