//! Setting one value in a file, whichever its syntax is.

use std::collections::BTreeMap;

use serde_json::Value;
use tooltime_agents::settings::Segment;

use crate::file::Problem;
use crate::settings::ledger::Was;

/// The text of a settings file. Each edit leaves every other byte as it is, and `delete` reverses `insert`.
pub(super) trait Values {
    fn text(&self) -> String;

    /// What the containers were before Tooltime put anything into them, by [`name`].
    fn scaffold(&self) -> &BTreeMap<String, Was>;

    fn value(&self) -> Result<Value, Problem>;

    /// The value at a path, as the file spells it. It is an error if the way there is not clear.
    fn literal(&self, path: &[Segment]) -> Result<Option<String>, Problem>;

    /// Puts this text in place of a value.
    fn replace(&mut self, path: &[Segment], literal: &str) -> Result<(), Problem>;

    /// Adds a key that is missing, and what is missing on the way to it.
    fn insert(&mut self, parent: &[Segment], key: &str, value: &Value) -> Result<(), Problem>;

    /// Takes a key out, together with any container that was made for it and is now empty.
    fn delete(&mut self, path: &[Segment]) -> Result<(), Problem>;
}

/// As in `permissions.allow`. The whole document has the empty name.
pub(super) fn name(path: &[Segment]) -> String {
    let steps = path.iter().map(|step| match step {
        Segment::Key(key) => key.to_string(),
        Segment::Index(index) => index.to_string(),
    });
    steps.collect::<Vec<_>>().join(".")
}

pub(super) fn wrong_type(path: &[Segment], expected: &'static str) -> Problem {
    let place = if path.is_empty() {
        "its content".into()
    } else {
        format!("\"{}\"", name(path))
    };
    Problem::WrongType { place, expected }
}
