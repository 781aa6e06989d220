//! Finds tasks and sessions by what was asked.

use std::collections::BTreeSet;

use tooltime_core::TaskRecord;

/// Words that must all occur, in any order and letter case. It has no `Debug`, since they are content.
#[derive(Clone, Default)]
pub struct Search(Vec<String>);

impl Search {
    /// The text is split at white space.
    pub fn new(text: &str) -> Self {
        Self(text.split_whitespace().map(str::to_lowercase).collect())
    }

    /// The places of the words that a task's prompts, branch or title hold.
    pub(crate) fn found_in(&self, record: &TaskRecord) -> BTreeSet<usize> {
        self.found_among(record.about.iter().flat_map(|about| about.texts()))
    }

    /// The same without the prompts.
    pub(crate) fn found_in_names(&self, record: &TaskRecord) -> BTreeSet<usize> {
        self.found_among(record.about.iter().flat_map(|about| about.names()))
    }

    fn found_among<'a>(&self, texts: impl Iterator<Item = &'a String>) -> BTreeSet<usize> {
        let mut found = BTreeSet::new();
        for text in texts {
            if found.len() == self.0.len() {
                break;
            }
            let text = text.to_lowercase();
            found.extend((0..self.0.len()).filter(|&word| text.contains(&self.0[word])));
        }
        found
    }

    pub(crate) fn is_met_by(&self, found: &BTreeSet<usize>) -> bool {
        found.len() == self.0.len()
    }
}
