//! Storing the tasks that only transcripts have, since a host may delete those.

use std::collections::BTreeMap;

use tooltime_core::{Agent, Id, TaskTrace};
use tooltime_store::StoreError;

use crate::collect::{Problem, Projects, Query, list};
use crate::config::Config;
use crate::notes::Notes;
use crate::{Environment, Home, Project, process_key};

/// One host's tasks that are in no store, in all projects. They get no mode, and Remote Export never sends them.
pub struct Backlog {
    /// Each with its checkout's key, in order of checkout, session and start.
    tasks: Vec<(Id, TaskTrace)>,
    /// The checkouts that have any task.
    checkouts: BTreeMap<Id, Project>,
    /// What could not be read.
    pub problems: Vec<Problem>,
    home: Home,
}

impl Backlog {
    /// It has none that was done in Off Mode, and none of a project that is off now.
    pub fn find(host: Agent, environment: &Environment, config: &Config) -> Self {
        let query = Query {
            projects: Projects::All,
            hosts: vec![host],
            thresholds: config.thresholds(),
            key: process_key(),
            ..Query::default()
        };
        let (records, found) = list(environment, &query, |_, _| {});

        let mut tasks = Vec::new();
        for mut record in records.into_iter().filter(|record| !record.is_stored()) {
            record.trace.keep_first_calls(config.max_calls_per_task());
            tasks.extend(record.checkout_key.map(|key| (key, record.trace)));
        }
        tasks.sort_by(|(a, of_a), (b, of_b)| (a, &of_a.session_id).cmp(&(b, &of_b.session_id)));
        Self {
            tasks,
            checkouts: found.checkouts,
            problems: found.problems,
            home: Home::find(environment),
        }
    }

    /// How many tasks it has.
    pub fn task_count(&self) -> usize {
        self.tasks.len()
    }

    /// Adds them to Tooltime's own store.
    pub fn store(&self) -> Result<(), StoreError> {
        for of_project in self.tasks.chunk_by(|(a, _), (b, _)| a == b) {
            let key = &of_project[0].0;
            if let Some(project) = self.checkouts.get(key) {
                // The tasks are worth more than the note.
                let _ = Notes::new(&self.home).set_project_of(key, project.key());
            }
            let mut writer = self.home.store().project(key.clone()).writer();
            let lines: Vec<_> = of_project
                .iter()
                .map(|(_, trace)| writer.write(trace))
                .collect::<Result<_, _>>()?;
            for of_file in lines.chunk_by(|a, b| a.shares_file_with(b)) {
                of_file[0].sync()?;
            }
        }
        Ok(())
    }
}
