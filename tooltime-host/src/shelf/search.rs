//! Asks the library for a session's project's tasks.

use tooltime_analysis::{Accumulator, Merge};
use tooltime_core::{Millis, TaskRecord, Timestamp};
use tooltime_library::collect::{Collection, Depth, LiveSession, Places, Query, collect};
use tooltime_library::policy::{TaskFindings, Window};
use tooltime_library::{Environment, Project};

use super::{Need, Reach, unsaved};
use crate::state::Shared;

pub(super) struct Search {
    environment: Environment,
    query: Query,
    /// The project that it is for, if it looks beyond the session's folder in the store.
    pub project: Option<Project>,
}

impl Search {
    /// For what the program would read, or only the session's folder if the host has not said where transcripts are.
    pub(super) fn new(shared: &Shared, began: Timestamp, need: Need) -> Self {
        let unsaved = unsaved(shared);
        let config = shared.state().config.clone();
        let now = shared.setup.clock.wall();
        let mut query = Query {
            since: Some(now - Millis::from_days(need.days)),
            depth: if need.reach == Reach::Everything {
                Depth::Traces
            } else {
                Depth::StoredOnly
            },
            live: Some(LiveSession {
                id: shared.setup.session_id.clone(),
                began,
                unsaved,
            }),
            ..Window::new(&config, now).query(&config)
        };
        let (environment, project) = match &shared.setup.transcripts {
            Some(environment) if need.reach != Reach::OwnFolder => {
                (environment.clone(), Some(Project::here(environment)))
            }
            _ => {
                query.places = Places::StoreFolder(shared.project.clone());
                (Environment::new(&shared.setup.project, |_| None), None)
            }
        };
        Self {
            environment,
            query,
            project,
        }
    }

    pub(super) fn run<A: Accumulator + Send>(&self, new: impl Fn() -> A + Sync) -> (A, Collection) {
        collect(&self.environment, &self.query, new, |_, _| {})
    }
}

pub(super) fn first_problem(found: &Collection) -> Option<String> {
    let problem = found.problems.iter().find(|problem| problem.is_error());
    problem.map(ToString::to_string)
}

/// What guidance needs of the tasks. It holds none of them, since the host would not get that memory back.
pub(crate) fn read_findings(
    shared: &Shared,
    began: Timestamp,
    need: Need,
    window: Window,
) -> TaskFindings {
    let new = || InWindow {
        findings: TaskFindings::default(),
        window,
    };
    let (read, found) = Search::new(shared, began, need).run(new);
    if let Some(problem) = first_problem(&found) {
        shared.state().note_error(problem);
    }
    read.findings
}

struct InWindow {
    findings: TaskFindings,
    window: Window,
}

impl Accumulator for InWindow {
    fn add(&mut self, record: &TaskRecord) {
        self.findings.add(&record.trace);
        self.findings.keep_if_crowded(self.window);
    }
}

impl Merge for InWindow {
    fn merge(&mut self, other: Self) {
        self.findings.join(&other.findings);
    }
}
