//! One project's recent tasks, and its settings.

use std::collections::BTreeMap;

use tooltime_core::{Agent, Id, Millis, TaskTrace};

use crate::{Behind, Change, Facts, Kind, Options, Task};

/// A saving below this is lost in the time that it takes to read about it.
pub(crate) const MIN_TIME: Millis = Millis::new(10_000);
/// Nor is a smaller share of the project's active time worth a change.
const MIN_SHARE: f64 = 0.005;
/// So many sessions show the user's set-up of today.
const LATEST_SESSIONS: usize = 3;
const KEY_SHOWN: usize = 6;

pub(crate) struct Project<'a> {
    pub key: Option<&'a str>,
    name: Option<String>,
    /// Those inside the window, in order of start.
    pub tasks: Vec<Task<'a>>,
    pub active: Millis,
    pub facts: Facts,
}

impl<'a> Project<'a> {
    pub(crate) fn group(
        tasks: &[Task<'a>],
        mut facts: impl FnMut(&str) -> Facts,
        options: &'a Options,
    ) -> Vec<Self> {
        let mut by_key: BTreeMap<Option<&str>, Vec<Task>> = BTreeMap::new();
        by_key.extend(
            options
                .also_project
                .as_deref()
                .map(|key| (Some(key), Vec::new())),
        );
        for task in tasks {
            by_key.entry(task.project).or_default().push(*task);
        }
        let mut projects = Vec::new();
        for (key, mut tasks) in by_key {
            tasks.sort_by_key(|task| (task.trace.started_at, &task.trace.task_id));
            if let (Some(window), Some(last)) = (options.window, tasks.last()) {
                let since = last.trace.started_at - window;
                tasks.retain(|task| task.trace.started_at >= since);
            }
            projects.push(Self {
                key,
                name: tasks.iter().find_map(|task| task.name).map(String::from),
                active: tasks.iter().map(|task| task.trace.active_time()).sum(),
                facts: key.map(&mut facts).unwrap_or_default(),
                tasks,
            });
        }
        tell_apart(&mut projects);
        projects
    }

    pub(crate) fn traces(&self) -> impl DoubleEndedIterator<Item = &'a TaskTrace> {
        self.tasks.iter().map(|task| task.trace)
    }

    /// The tasks of the host's latest sessions here.
    pub(crate) fn latest(&self, host: Agent) -> Vec<&'a TaskTrace> {
        latest(self.traces(), host)
    }

    /// Whether this much time is worth a change here.
    pub(crate) fn matters(&self, time: Millis) -> bool {
        time >= MIN_TIME && tooltime_core::format::fraction(time, self.active) >= MIN_SHARE
    }

    /// A change for this project, with no words yet.
    pub(crate) fn change(&self, kind: Kind, subject: &str, behind: Vec<Behind>) -> Change {
        let mut change = Change::new(kind, self.key, subject, behind);
        change.project_name = self.name.clone();
        change
    }
}

/// Two checkouts often have one name. Each then gets the start of its key, as in reports.
fn tell_apart(projects: &mut [Project<'_>]) {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for name in projects.iter().filter_map(|project| project.name.clone()) {
        *counts.entry(name).or_default() += 1;
    }
    for project in projects {
        if let (Some(name), Some(key)) = (&mut project.name, project.key)
            && counts[name.as_str()] > 1
        {
            *name = format!("{name} {}", key.get(..KEY_SHOWN).unwrap_or(key));
        }
    }
}

/// The tasks of the host's latest sessions, out of tasks in order of start.
pub(crate) fn latest<'a>(
    traces: impl DoubleEndedIterator<Item = &'a TaskTrace>,
    host: Agent,
) -> Vec<&'a TaskTrace> {
    let mut sessions: Vec<&Id> = Vec::new();
    let mut tasks = Vec::new();
    for trace in traces.rev().filter(|trace| trace.host == host) {
        if !sessions.contains(&&trace.session_id) {
            if sessions.len() == LATEST_SESSIONS {
                break;
            }
            sessions.push(&trace.session_id);
        }
        tasks.push(trace);
    }
    tasks
}
