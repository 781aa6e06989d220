//! Tells work that no reader understood from the bookkeeping records that hosts add all the time.

use compact_str::CompactString;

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
/// Limits on what is shown of unknown kinds, since a damaged file can have anything in their place.
const LONGEST_NAME: usize = 48;
const MOST_NAMES: usize = 5;

#[derive(Default)]
pub(super) struct Unread {
    is_certain: bool,
    /// Unknown stamped records since the last task ended.
    recent: u64,
    names: Vec<CompactString>,
}

impl Unread {
    pub(super) fn note(&mut self, kind: &str, record: Json<'_>) {
        if record.get("timestamp").exists() {
            let kind = kind.to_ascii_lowercase();
            self.recent += 1;
            self.is_certain |= SIGNS_OF_WORK.iter().any(|word| kind.contains(word));
        }
    }

    /// What a kind can be called in a message, unless it has been named already.
    pub(super) fn new_name(&mut self, kind: &str) -> Option<CompactString> {
        let is_of_a_name = |letter: char| letter.is_ascii_alphabetic() || "._-$".contains(letter);
        let is_name = (1..=LONGEST_NAME).contains(&kind.len()) && kind.chars().all(is_of_a_name);
        let name = CompactString::from(if is_name { kind } else { "?" });
        let is_new = self.names.len() < MOST_NAMES && !self.names.contains(&name);
        self.names.extend(is_new.then(|| name.clone()));
        is_new.then_some(name)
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
