//! Tells work that no reader understood from the bookkeeping records that hosts add all the time.

use crate::lines::json::Json;

/// Words that a record's kind has if it is part of a call or a response.
const SIGNS_OF_WORK: &[&str] = &[
    "call",
    "tool_use",
    "tool_result",
    "exec",
    "response",
    "assistant",
];
/// A file with this many unknown stamped records, and no task, is no mere header.
const MORE_THAN_A_HEADER: u64 = 3;

#[derive(Default)]
pub(super) struct Unread {
    is_certain: bool,
    /// Unknown stamped records since the last task ended.
    recent: u64,
}

impl Unread {
    pub(super) fn note(&mut self, kind: &str, record: Json<'_>) {
        if record.get("timestamp").exists() {
            let kind = kind.to_ascii_lowercase();
            self.recent += 1;
            self.is_certain |= SIGNS_OF_WORK.iter().any(|word| kind.contains(word));
        }
    }

    /// A prompt that was followed only by unknown records had an answer that was not read.
    pub(super) fn end_task(&mut self, has_response: bool) {
        self.is_certain |= !has_response && self.recent > 0;
        self.recent = 0;
    }

    pub(super) fn has_work(&self, has_tasks: bool) -> bool {
        self.is_certain || !has_tasks && self.recent >= MORE_THAN_A_HEADER
    }
}
