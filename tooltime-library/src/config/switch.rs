//! The words for a switch. Whoever tries to turn something off succeeds, however they spell it.

use tooltime_core::Mode;

const WORDS_FOR_NO: &[&str] = &["false", "off", "no", "0", "none", "disable", "disabled"];

pub(super) fn says_no(word: &str) -> bool {
    WORDS_FOR_NO.iter().any(|no| no.eq_ignore_ascii_case(word.trim()))
}

/// The mode that the word names. Any other word may have been meant to turn Tooltime off, so it does.
pub(super) fn mode(word: &str) -> Result<Mode, &'static str> {
    word.trim().to_ascii_lowercase().parse().map_err(|_| "must be off, analytics or coach")
}
