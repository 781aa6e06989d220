//! The words for a switch. Whoever tries to turn something off succeeds, however they spell it.

use serde_json::Value;
use tooltime_core::Mode;

const WORDS_FOR_NO: &[&str] = &["false", "off", "no", "0", "none", "disable", "disabled"];
#[rustfmt::skip]
const NAMES_OF_THE_WHOLE: &[&str] = &[
    "active", "analytics", "collect", "enable", "enabled", "metrics", "mod", "on", "profiling", "record",
    "recording", "telemetry", "tooltime", "tracing", "track", "tracking",
];

pub(super) fn says_no(word: &str) -> bool {
    WORDS_FOR_NO
        .iter()
        .any(|no| no.eq_ignore_ascii_case(word.trim()))
}

/// Whether an unknown key looks like a try at turning Tooltime off, as `"mod": "off"` and `"disabled": true` do.
pub(super) fn may_mean_off(name: &str, value: &Value) -> bool {
    match value {
        Value::String(word) => says_no(word),
        Value::Bool(true) => says_no(name),
        Value::Bool(false) => NAMES_OF_THE_WHOLE
            .iter()
            .any(|whole| whole.eq_ignore_ascii_case(name)),
        Value::Object(fields) => fields.iter().any(|(name, value)| may_mean_off(name, value)),
        _ => false,
    }
}

/// The mode that the word names. Any other word may have been meant to turn Tooltime off, so it does.
pub(super) fn mode(word: &str) -> Result<Mode, &'static str> {
    word.trim()
        .to_ascii_lowercase()
        .parse()
        .map_err(|_| "must be off, analytics or coach")
}
