//! Calls each project by as much of its name as tells it from the others.

use std::collections::{BTreeMap, BTreeSet};

use tooltime_core::{Id, ProjectName, TaskRecord};

use crate::Options;
use crate::accumulate::merge_fields;

/// As much of a project's key as tells it from any other.
const KEY_SHOWN: usize = 6;

/// The names that tasks have given their projects. A stored trace may give none, and another task of its project one.
#[derive(Default)]
pub(crate) struct NamesSeen {
    by_key: BTreeMap<Id, Seen>,
}

#[derive(Default)]
struct Seen {
    names: BTreeSet<ProjectName>,
    tags: BTreeSet<String>,
}

merge_fields!(NamesSeen { by_key });
merge_fields!(Seen { names, tags });

impl NamesSeen {
    pub(crate) fn add(&mut self, record: &TaskRecord, options: &Options) {
        let Some(key) = record.project.as_ref().filter(|_| options.project_names) else {
            return;
        };
        let seen = self.by_key.entry(key.clone()).or_default();
        if let Some(name) = record
            .project_name
            .as_ref()
            .filter(|it| !seen.names.contains(it))
        {
            seen.names.insert(name.clone());
        }
        seen.tags.extend(record.tag.clone());
    }

    /// `cli` if only one project is called so, and else `acme/cli`, `work/cli (ada)` or `work/cli 3f9a2c`.
    pub(crate) fn finish(self) -> ProjectNames {
        let mut candidates = BTreeMap::new();
        let mut counts = BTreeMap::<String, usize>::new();
        for (key, seen) in self.by_key {
            let Some(name) = seen.names.first() else {
                continue;
            };
            let mut shortest_first = vec![name.name.clone(), name.in_full()];
            let tag = seen.tags.first();
            shortest_first.extend(tag.map(|tag| format!("{} ({tag})", name.in_full())));
            shortest_first.dedup();
            for candidate in &shortest_first {
                *counts.entry(candidate.to_lowercase()).or_default() += 1;
            }
            candidates.insert(key, (shortest_first, name.in_full()));
        }
        let named = candidates
            .into_iter()
            .map(|(key, (shortest_first, in_full))| {
                let unique = shortest_first
                    .into_iter()
                    .find(|it| counts[&it.to_lowercase()] == 1);
                let name = unique.unwrap_or_else(|| name_and_key(&in_full, &key));
                (key, name)
            });
        ProjectNames(named.collect())
    }
}

/// A name of its own for each project that has one and may show it.
#[derive(Default)]
pub struct ProjectNames(BTreeMap<Id, String>);

impl ProjectNames {
    /// Those of these tasks' projects.
    pub fn of(records: &[TaskRecord], options: &Options) -> Self {
        let mut seen = NamesSeen::default();
        records.iter().for_each(|record| seen.add(record, options));
        seen.finish()
    }

    /// That of one project.
    pub fn name(&self, key: &Id) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    /// The name with the start of the key, which `--project` takes, or else the whole key.
    pub fn label(&self, key: &Id) -> String {
        match self.name(key) {
            Some(name) if name.ends_with(short_key(key)) => name.into(),
            Some(name) => name_and_key(name, key),
            None => key.to_string(),
        }
    }
}

fn short_key(key: &Id) -> &str {
    key.as_str().get(..KEY_SHOWN).unwrap_or(key.as_str())
}

fn name_and_key(name: &str, key: &Id) -> String {
    format!("{name} {}", short_key(key))
}
