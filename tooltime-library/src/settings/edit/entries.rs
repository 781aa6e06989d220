//! Adding a change's lines or rules to one file, and taking them out.

use serde_json::{Value, json};
use tooltime_agents::settings::Segment;
use tooltime_agents::settings::read::{items, split_mark};
use tooltime_core::Id;

use super::json::Document;
use super::values::Values;
use super::{Plan, block, diff};
use crate::file::{At, Error, File, Problem};
use crate::settings::block::Markers;

/// The keys that lead to a list of rules, which is the only thing in its file that is ever touched.
type ListKeys = [&'static str; 2];

impl Plan {
    /// Returns the digests of those that were not there yet.
    pub(super) fn add_lines(
        &mut self,
        file: File,
        markers: Markers,
        lines: &[String],
    ) -> Result<Vec<Id>, Error> {
        let before = file.text().unwrap_or_default();
        let mut text = before.to_owned();
        let mut added = Vec::new();
        for line in lines {
            let entry = markers.entry(line);
            if !markers
                .entries(split_mark(&text).1)
                .at(file.path())?
                .contains(&entry)
            {
                text = block::add(&text, markers, line).at(file.path())?;
                added.push(Id::hash(entry));
            }
        }
        let hunks = diff::of_lines(before, &text);
        self.push(file, text, hunks)?;
        Ok(added)
    }

    /// Returns how many were not found.
    pub(super) fn remove_lines(
        &mut self,
        file: File,
        markers: Markers,
        digests: &[Id],
    ) -> Result<usize, Error> {
        let before = file.text().unwrap_or_default();
        let mut text = before.to_owned();
        let mut missing = 0;
        for digest in digests {
            match block::remove(&text, markers, |entry| Id::hash(entry) == *digest)
                .at(file.path())?
            {
                Some(shorter) => text = shorter,
                None => missing += 1,
            }
        }
        let hunks = diff::of_lines(before, &text);
        self.push(file, text, hunks)?;
        Ok(missing)
    }

    /// Returns the digests of those that were not there yet.
    pub(super) fn add_rules(
        &mut self,
        file: File,
        keys: ListKeys,
        rules: &[String],
    ) -> Result<Vec<Id>, Error> {
        let mut document = self.document(&file)?;
        let mut added = Vec::new();
        for rule in rules {
            if !allowed(&document, keys)
                .at(file.path())?
                .iter()
                .any(|other| other == rule)
            {
                document.push(&keys, rule).at(file.path())?;
                added.push(Id::hash(rule));
            }
        }
        self.push_json(
            file,
            document,
            &keys.join("."),
            &[json!(keys), json!(rules)],
        )?;
        Ok(added)
    }

    /// Returns how many were not found.
    pub(super) fn remove_rules(
        &mut self,
        file: File,
        keys: ListKeys,
        digests: &[Id],
    ) -> Result<usize, Error> {
        let mut document = self.document(&file)?;
        let mut removed = Vec::new();
        for digest in digests {
            let mut rules = allowed(&document, keys).at(file.path())?;
            let is_wanted =
                |rule: &Value| rule.as_str().is_some_and(|rule| Id::hash(rule) == *digest);
            if let Some(index) = rules.iter().rposition(is_wanted) {
                document
                    .remove(&keys.map(Segment::Key), index)
                    .at(file.path())?;
                removed.push(rules.swap_remove(index));
            }
        }
        self.push_json(
            file,
            document,
            &keys.join("."),
            &[json!(keys), json!(removed)],
        )?;
        Ok(digests.len() - removed.len())
    }
}

fn allowed(document: &Document, keys: ListKeys) -> Result<Vec<Value>, Problem> {
    document.check_list(&keys)?;
    Ok(items(&document.value()?[keys[0]][keys[1]]).to_vec())
}
