//! The projects that a query asks for.

use rustc_hash::FxHashSet;
use tooltime_core::Id;

use super::{Location, Places, Projects, Query};
use crate::Environment;
use crate::project::ProjectMap;

pub(super) enum ProjectChoice<'a> {
    All,
    /// `name` may also be the start of a key whose directory is not known.
    Only {
        keys: FxHashSet<Id>,
        name: Option<&'a str>,
    },
}

impl<'a> ProjectChoice<'a> {
    pub(super) fn new(query: &'a Query, map: &mut ProjectMap, environment: &Environment) -> Self {
        match &query.projects {
            Projects::This if matches!(query.places, Places::Usual) => Self::Only {
                keys: FxHashSet::from_iter([map.here.key().clone()]),
                name: None,
            },
            Projects::This | Projects::All => Self::All,
            Projects::Named(name) => Self::Only {
                keys: map.keys_named(name, environment),
                name: Some(name),
            },
        }
    }

    pub(super) fn allows(&self, key: Option<&Id>) -> bool {
        let Self::Only { keys, name } = self else {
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
            let project = map.of_key(folder.key());
            self.allows(Some(project.map_or(folder.key(), |project| project.key())))
        });
        location.transcripts.retain(|transcript| {
            let directory = transcript.head.directory.as_deref();
            self.allows(directory.map(|directory| map.of_directory(directory).key()))
        });
        location.elsewhere = all - location.store.len() - location.transcripts.len();
    }
}
