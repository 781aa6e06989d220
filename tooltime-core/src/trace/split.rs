//! The four parts of Task Wall Time.

use serde::{Deserialize, Serialize};

use crate::Millis;

/// Task Wall Time, with each millisecond given to the first of these that applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Split {
    /// A dialog, an approval or a question was open.
    pub user_wait_ms: Millis,
    /// A tool was running.
    pub tool_ms: Millis,
    /// The model was answering.
    pub model_ms: Millis,
    /// Anything else: retries, compaction, the host.
    pub other_ms: Millis,
}

impl Split {
    /// The sum of the four parts.
    pub fn total(&self) -> Millis {
        self.user_wait_ms + self.tool_ms + self.model_ms + self.other_ms
    }
}
