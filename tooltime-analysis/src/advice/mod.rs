//! Ranks and words the changes that would win a user's time back.
//!
//! An [`Adviser`] is given tasks and then the [`Facts`] of the user's settings, and replays each possible [`Change`]
//! on those tasks. An [`Action`] says what another crate should write.

mod applied;
mod change;
mod facts;
mod kinds;
mod log;
mod project;
mod replay;
mod spans;
mod waits;
mod work;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use tooltime_core::{Id, Millis, TaskRecord};

pub use self::applied::{Aim, Applied};
pub use self::change::{Action, Behind, Change, Grounds, Kind};
pub use self::facts::{Facts, InForce, Written};
use self::kinds::permission::LeftOut;
pub use self::log::TaskRef;
use self::project::{MIN_TIME, ProjectCase, give_names};
pub use self::replay::{Replay, replay};
use self::work::Work;
use crate::accumulate::merge_fields;
use crate::{Accumulator, Options};

/// How far back from each project's last task advice looks, unless the user has chosen a period.
pub const WINDOW: Millis = Millis::from_days(30);
/// Below this share of all the active time, a small project's change is only noise in the list.
const MIN_SHARE_OF_ALL: f64 = 0.001;
/// Approvals that have no change are explained from this share of the active time.
const NOTED_SHARE: f64 = 0.01;

/// The changes worth making. Serialise it for JSON.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Advice {
    /// The active time of the tasks that it rests on. Shares are of this.
    pub active_ms: Millis,
    /// How many tasks those are.
    pub task_count: u64,
    /// What to undo, then the largest saving first, and then those with no figure, by the time that they concern.
    pub changes: Vec<Change>,
    /// What was left out, and why, in sentences.
    pub notes: Vec<String>,
}

/// [`Advice`] in the making.
pub struct Adviser {
    options: Options,
    window: Option<Millis>,
    projects: BTreeMap<Option<Id>, Work>,
}

merge_fields!(Adviser { projects } ignoring { options, window });

impl Accumulator for Adviser {
    fn add(&mut self, record: &TaskRecord) {
        let work = self.projects.entry(record.project.clone()).or_default();
        work.add(record);
        if self.window.is_some() && work.is_due_to_forget() {
            work.forget_beyond(self.window);
        }
    }
}

impl Adviser {
    /// It looks back by `window` from each project's last task, or else at every task that it is given.
    pub fn new(options: &Options, window: Option<Millis>) -> Self {
        Self {
            options: options.clone(),
            window,
            projects: BTreeMap::new(),
        }
    }

    /// Has the applied changes of this project looked at, even if it has no task.
    pub fn include(&mut self, project: Id) {
        self.projects.entry(Some(project)).or_default();
    }

    /// Ranks the changes. `facts` is asked once for each project, and is told where its sessions began.
    pub fn finish(self, mut facts: impl FnMut(&Id, &BTreeSet<String>) -> Facts) -> Advice {
        let mut projects = Vec::new();
        for (key, mut work) in self.projects {
            work.forget_beyond(self.window);
            let facts = key.as_ref().map(|key| facts(key, &work.directories));
            projects.push(ProjectCase::new(key, work, facts.unwrap_or_default()));
        }
        if self.options.project_names {
            give_names(&mut projects);
        }
        rank(&projects, &self.options)
    }
}

fn rank(projects: &[ProjectCase], options: &Options) -> Advice {
    let active_ms: Millis = projects.iter().map(|project| project.active).sum();
    let share_of_all = |share: f64| Millis::round(active_ms.get() as f64 * share);
    let agents = options.agents;

    let mut changes = Vec::new();
    let mut left_out = LeftOut::default();
    for project in projects {
        changes.extend(kinds::permission::changes(project, agents, &mut left_out));
        if !project.facts.holds_home {
            changes.extend(kinds::guidance::changes(project, agents));
        }
        changes.extend(kinds::hook::changes(project, agents));
        changes.extend(kinds::command::changes(project, &options.time_zone));
    }
    changes.extend(kinds::model::changes(projects, active_ms, agents));
    changes.extend(kinds::notify::changes(projects, agents));
    changes.retain(|change| change.figures.time_ms >= share_of_all(MIN_SHARE_OF_ALL));
    changes.sort_by_key(|change| Reverse((change.saves_ms, change.figures.time_ms)));
    let undos = projects
        .iter()
        .flat_map(|project| kinds::undo::changes(project, agents));
    changes.splice(..0, undos);

    Advice {
        active_ms,
        task_count: projects
            .iter()
            .map(|project| project.work.task_count())
            .sum(),
        changes,
        notes: left_out.notes(share_of_all(NOTED_SHARE).max(MIN_TIME)),
    }
}
