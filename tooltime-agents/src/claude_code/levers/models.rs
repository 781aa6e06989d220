//! What Claude Code lets each model do. A model that is not listed here is taken for one of the newest.

use serde_json::Value;
use tooltime_core::Effort::{self, ExtraHigh, High, Low, Medium};
use tooltime_core::ModelName;

/// `claude-opus-4-5` for `us.anthropic.claude-opus-4-5-20251101-v1:0[1m]`. Settings for a model go by this name.
pub(super) fn canonical(name: &str) -> &str {
    let Some(start) = name.find("claude-") else {
        return name.trim_end_matches("[1m]");
    };
    let mut name = name[start..].split(['[', '@', ':']).next().unwrap_or(name);
    while let Some((stem, ending)) = name.rsplit_once('-')
        && is_date_or_revision(ending)
    {
        name = stem;
    }
    name
}

fn is_date_or_revision(word: &str) -> bool {
    let is_number = |text: &str| text.parse::<u32>().is_ok();
    (word.len() == 8 && is_number(word)) || word.strip_prefix('v').is_some_and(is_number)
}

/// Whether a setting names this model, in full or by an alias such as `sonnet`.
pub(super) fn names(value: &Value, model: &ModelName) -> bool {
    let model = canonical(model.as_str());
    // An alias stands for a current model, and never for an old one of its family.
    let alias = model
        .split('-')
        .nth(1)
        .filter(|_| !is_older_than(model, (5, 0)) || model.contains("haiku"));
    let is_it = |name: &str| name == model || alias == Some(name);
    value.as_str().map(canonical).is_some_and(is_it)
}

/// Such as `(4, 6)`. `None` for an alias, and for another maker's model.
fn version(name: &str) -> Option<(u32, u32)> {
    let words = canonical(name).strip_prefix("claude-")?.split('-');
    let mut numbers = words.filter_map(|word| word.parse().ok());
    Some((numbers.next()?, numbers.next().unwrap_or(0)))
}

fn is_older_than(name: &str, first_new: (u32, u32)) -> bool {
    version(name).is_some_and(|version| version < first_new)
}

/// The efforts that a setting can give it. `max` lasts only for a session.
pub(super) fn efforts(name: &str) -> &'static [Effort] {
    if is_older_than(name, (4, 6)) && canonical(name) != "claude-opus-4-5" {
        &[]
    } else if is_older_than(name, (4, 7)) {
        &[Low, Medium, High]
    } else {
        &[Low, Medium, High, ExtraHigh]
    }
}

/// Whether an `effortLevel` at the top of the user's file reaches it.
pub(super) fn takes_general_effort(name: &str) -> bool {
    is_older_than(name, (5, 1))
}

/// Whether its context holds 200,000 tokens, and not a million.
pub(super) fn has_small_window(name: &str) -> bool {
    is_older_than(name, (4, 7)) && !name.ends_with("[1m]")
}

/// The most tokens that Claude Code will ask of it for one response.
pub(super) fn most_output(name: &str) -> u64 {
    if is_older_than(name, (4, 6)) {
        64_000
    } else {
        128_000
    }
}
