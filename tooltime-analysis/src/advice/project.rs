//! One project's recent work, and its settings.

use std::collections::BTreeMap;

use tooltime_core::format::fraction;
use tooltime_core::{Agent, Id, Millis};

use super::log::{SessionRef, TaskRef};
use super::work::{Basics, Work};
use super::{Behind, Change, Facts, Kind};
use crate::options::name_and_key;

/// A saving below this is lost in the time that it takes to read about it.
pub(crate) const MIN_TIME: Millis = Millis::new(10_000);
/// Nor is a smaller share of the project's active time worth a change.
const MIN_SHARE: f64 = 0.005;
/// So many sessions show the user's set-up of today.
const LATEST_SESSIONS: usize = 3;

pub(crate) struct ProjectCase {
    pub key: Option<Id>,
    /// What to call it, if its name may be shown.
    pub name: Option<String>,
    /// The tasks inside the window, in order of start.
    pub work: Work,
    pub active: Millis,
    pub facts: Facts,
}

impl ProjectCase {
    pub(crate) fn new(key: Option<Id>, work: Work, facts: Facts) -> Self {
        Self {
            key,
            name: None,
            active: work.tasks.all().map(|(_, task)| task.active).sum(),
            work,
            facts,
        }
    }

    /// The tasks of the host's latest sessions here.
    pub(crate) fn latest(&self, host: Agent) -> &[(TaskRef, Basics)] {
        let tasks = self.work.tasks.of(&host);
        &tasks[tasks.len() - latest_count(tasks.iter().map(|&(task, _)| task))..]
    }

    /// Whether this much time is worth a change here.
    pub(crate) fn matters(&self, time: Millis) -> bool {
        time >= MIN_TIME && fraction(time, self.active) >= MIN_SHARE
    }

    /// A change for this project, with no words yet.
    pub(crate) fn change(&self, kind: Kind, subject: &str, behind: Vec<Behind>) -> Change {
        let mut change = Change::new(kind, self.key.clone(), subject, behind);
        change.project_name.clone_from(&self.name);
        change
    }
}

/// Two checkouts often have one name. Each then gets the start of its key, as in reports.
pub(crate) fn give_names(projects: &mut [ProjectCase]) {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for name in projects
        .iter()
        .filter_map(|project| project.work.names.first())
    {
        *counts.entry(name.clone()).or_default() += 1;
    }
    for project in projects {
        project.name = project.work.names.first().map(|name| match &project.key {
            Some(key) if counts[name] > 1 => name_and_key(name, key),
            _ => name.clone(),
        });
    }
}

/// How many of the last of these tasks are those of the latest sessions. They are in order of start.
pub(crate) fn latest_count(tasks: impl DoubleEndedIterator<Item = TaskRef>) -> usize {
    let mut sessions: Vec<SessionRef> = Vec::new();
    let mut count = 0;
    for task in tasks.rev() {
        if !sessions.contains(&task.session) {
            if sessions.len() == LATEST_SESSIONS {
                break;
            }
            sessions.push(task.session);
        }
        count += 1;
    }
    count
}
