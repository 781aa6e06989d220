//! What the lines of exports say of projects. What one line says holds for the others, so it is gathered first.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use tooltime_core::{Id, ProjectName};

use super::input::{Content, Input, RecordFile};
use super::records::Records;

#[derive(Default)]
pub(super) struct Labels {
    /// Each with its project's key.
    pub names: BTreeSet<(Id, ProjectName)>,
    /// By a checkout's key. Two people may keep different repositories at one path.
    projects: BTreeMap<Id, BTreeSet<Id>>,
}

impl Labels {
    pub(super) fn in_inputs(inputs: &[Input<'_>]) -> Self {
        let add = |labels: Self, input: &Input<'_>| match &input.content {
            // The reading proper tells of a failure.
            Content::Stretch(file @ RecordFile::Given(_), bytes) => {
                labels.with(&file.read(bytes).unwrap_or_default())
            }
            Content::Loaded(records) => labels.with(records),
            _ => labels,
        };
        inputs
            .par_iter()
            .fold(Self::default, add)
            .reduce(Self::default, Self::joined)
    }

    /// Each checkout that is of one project only, with that project.
    pub(super) fn links(&self) -> impl Iterator<Item = (Id, Id)> {
        let clear = self
            .projects
            .iter()
            .filter(|(_, projects)| projects.len() == 1);
        clear.filter_map(|(checkout, projects)| Some((checkout.clone(), projects.first()?.clone())))
    }

    fn with(mut self, records: &Records) -> Self {
        for record in &records.records {
            let Some(project) = &record.project else {
                continue;
            };
            self.names.extend(
                record
                    .project_name
                    .clone()
                    .map(|name| (project.clone(), name)),
            );
            if let Some(checkout) = record.checkout_key.clone() {
                self.projects
                    .entry(checkout)
                    .or_default()
                    .insert(project.clone());
            }
        }
        self
    }

    fn joined(mut self, other: Self) -> Self {
        self.names.extend(other.names);
        for (checkout, projects) in other.projects {
            self.projects.entry(checkout).or_default().extend(projects);
        }
        self
    }
}
