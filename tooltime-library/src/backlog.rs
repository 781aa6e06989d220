//! Storing the tasks that only transcripts have, since a host may delete those.

use tooltime_core::{Agent, Id, TaskTrace};
use tooltime_store::StoreError;

use crate::collect::{Problem, Projects, Query, list};
use crate::config::Config;
use crate::{Environment, Home, process_key};

/// One host's tasks that are in no store, in all projects. They get no mode, and Remote Export never sends them.
pub struct Backlog {
    /// Each with its project's key, in order of project, session and start.
    tasks: Vec<(Id, TaskTrace)>,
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
            tasks.extend(record.project.map(|project| (project, record.trace)));
        }
        tasks.sort_by(|(a, of_a), (b, of_b)| (a, &of_a.session_id).cmp(&(b, &of_b.session_id)));
        Self {
            tasks,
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
            let mut writer = self.home.store().project(of_project[0].0.clone()).writer();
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
