//! How transcripts are read.

use tooltime_core::Key;
use tooltime_detect::Thresholds;

use crate::Period;

/// How transcripts are read.
#[derive(Clone, Debug)]
pub struct ReadOptions {
    /// Makes the Local Fingerprints.
    pub key: Key,
    /// When the detectors take a call to be slow.
    pub thresholds: Thresholds,
    /// Whether to fill `TaskRecord::commands`. Each is cut to 2,000 bytes.
    pub keep_commands: bool,
    /// Whether to fill `TaskRecord::about`.
    pub keep_prompts: bool,
    /// Whether to fill `TaskRecord::asked`, and to find the names of scripts.
    pub is_for_advice: bool,
    /// A task that lies wholly outside this period is dropped as soon as it is read.
    pub period: Option<Period>,
    /// Whether the reading is one of a series, each of which goes on from the bookmark of the one before.
    pub(crate) is_incremental: bool,
}

impl ReadOptions {
    /// How many calls of a task are kept. Later ones count only in its totals.
    pub const MAX_CALLS: usize = 10_000;

    /// Reads every task with the default thresholds, and keeps no content.
    pub fn new(key: Key) -> Self {
        Self {
            key,
            thresholds: Thresholds::default(),
            keep_commands: false,
            keep_prompts: false,
            is_for_advice: false,
            period: None,
            is_incremental: false,
        }
    }
}
