//! The projects that a query asks for.

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use tooltime_core::{Id, TaskRecord};

use super::input::{Content, Input, RecordFile};
use super::records::Records;
use super::{Location, Places, Projects, Query};
use crate::project::ProjectMap;
use crate::{Environment, Project};

pub(super) enum ProjectChoice<'a> {
    All,
    /// `name` may also be the start of a key whose directory is not known.
    Only {
        keys: FxHashSet<Id>,
        name: Option<&'a str>,
        /// The clone that the query gives the path of.
        clone: Option<Project>,
    },
}

impl<'a> ProjectChoice<'a> {
    pub(super) fn new(query: &'a Query, map: &mut ProjectMap, environment: &Environment) -> Self {
        match &query.projects {
            Projects::This if matches!(query.places, Places::Usual) => Self::Only {
                keys: FxHashSet::from_iter([map.here.key().clone()]),
                name: None,
                clone: None,
            },
            Projects::This | Projects::All => Self::All,
            Projects::Named(name) => {
                let clone = map.at_path(name, environment);
                let keys = match &clone {
                    Some(project) => FxHashSet::from_iter([project.key().clone()]),
                    None => map.keys_named(name),
                };
                Self::Only {
                    keys,
                    name: Some(name),
                    clone,
                }
            }
        }
    }

    pub(super) fn given_clone(&self) -> Option<&Project> {
        match self {
            Self::All => None,
            Self::Only { clone, .. } => clone.as_ref(),
        }
    }

    /// Exports may give the name to projects that this machine has never seen, and only some of them need say it.
    pub(super) fn add_named_in(&mut self, inputs: &[Input<'_>]) {
        let Self::Only {
            keys,
            name: Some(word),
            clone,
        } = self
        else {
            return;
        };
        if clone.as_ref().is_some_and(|it| it.root().is_dir()) {
            return;
        }
        let is_named = |record: &&TaskRecord| {
            record
                .project_name
                .as_ref()
                .is_some_and(|it| it.answers_to(word))
        };
        let named_in = |records: &Records| {
            let named = records.records.iter().filter(is_named);
            FxHashSet::from_iter(named.filter_map(|record| record.project.clone()))
        };
        let of_input = |input: &Input<'_>| match &input.content {
            // The reading proper tells of a failure.
            Content::Stretch(file @ RecordFile::Given(_), bytes) => {
                named_in(&file.read(bytes).unwrap_or_default())
            }
            Content::Loaded(records) => named_in(records),
            _ => FxHashSet::default(),
        };
        keys.extend(
            inputs
                .par_iter()
                .flat_map_iter(of_input)
                .collect::<Vec<_>>(),
        );
    }

    pub(super) fn allows(&self, key: Option<&Id>) -> bool {
        let Self::Only { keys, name, .. } = self else {
            return true;
        };
        key.is_some_and(|key| {
            keys.contains(key) || name.is_some_and(|name| ProjectMap::starts_key(name, key))
        })
    }

    /// Takes the transcripts and store folders of other projects out, and counts them.
    pub(super) fn narrow(&self, location: &mut Location, map: &mut ProjectMap) {
        let all = location.store.len() + location.transcripts.len();
        location.store.retain(|folder| {
            map.add_store_folder(folder.key());
            self.allows(Some(map.project_key(folder.key())))
        });
        location.transcripts.retain(|transcript| {
            let directory = transcript.head.directory.as_deref();
            self.allows(directory.map(|directory| map.of_directory(directory).key()))
        });
        location.elsewhere = all - location.store.len() - location.transcripts.len();
    }
}
