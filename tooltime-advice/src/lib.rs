//! Ranks and words the changes that would win a user's time back.
//!
//! [`advise`] is given tasks and the [`Facts`] of the user's settings, and replays each possible [`Change`]
//! on those tasks. It reads and writes nothing: an [`Action`] says what another crate should write.
//!
//! ```
//! use tooltime_advice::{Facts, Options, Task, advise};
//!
//! # let traces: Vec<tooltime_core::TaskTrace> = Vec::new();
//! let tasks: Vec<Task> = traces.iter().map(|trace| Task::new(trace).project(Some("key"))).collect();
//! let advice = advise(&tasks, |_project_key| Facts::default(), &Options::default());
//! for change in &advice.changes {
//!     assert!(!change.headline().is_empty());
//! }
//! ```

mod applied;
mod change;
mod facts;

mod kinds;
mod project;
mod replay;
mod spans;
mod task;

use std::cmp::Reverse;

use jiff::tz::TimeZone;
use serde::Serialize;
use tooltime_core::Millis;

pub use self::applied::{Aim, Applied};
pub use self::change::{Action, Behind, Change, Figures, Kind};
pub use self::facts::{Facts, HostFacts, InForce, Written};
use self::kinds::permission::LeftOut;
pub use self::kinds::permission::{Objection, is_inert};
use self::project::{MIN_TIME, Project};
pub use self::replay::{Replay, replay};
pub use self::task::Task;

/// Below this share of all the active time, a small project's change is only noise in the list.
const MIN_SHARE_OF_ALL: f64 = 0.001;
/// Approvals that have no change are explained from this share of the active time.
const NOTED_SHARE: f64 = 0.01;

/// Which tasks advice rests on.
#[derive(Clone, Debug)]
pub struct Options {
    /// How far back from each project's last task to look. `None` takes every task that is given.
    pub window: Option<Millis>,
    /// The zone in which dates are written.
    pub time_zone: TimeZone,
    /// The key of a project whose applied changes are looked at even if it has no task.
    pub also_project: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            window: Some(Millis::from_days(30)),
            time_zone: TimeZone::UTC,
            also_project: None,
        }
    }
}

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

/// Ranks the changes. `facts` is asked once for each project key.
pub fn advise(tasks: &[Task<'_>], facts: impl FnMut(&str) -> Facts, options: &Options) -> Advice {
    let projects = Project::group(tasks, facts, options);
    let active_ms: Millis = projects.iter().map(|project| project.active).sum();
    let share_of_all = |share: f64| Millis::round(active_ms.get() as f64 * share);

    let mut changes = Vec::new();
    let mut left_out = LeftOut::default();
    for project in &projects {
        changes.extend(kinds::permission::changes(project, &mut left_out));
        if !project.facts.holds_home {
            changes.extend(kinds::guidance::changes(project));
        }
        changes.extend(kinds::hook::changes(project));
        changes.extend(kinds::command::changes(project, &options.time_zone));
    }
    changes.extend(kinds::model::changes(&projects, active_ms));
    changes.extend(kinds::notify::changes(&projects));
    changes.retain(|change| change.figures.time_ms >= share_of_all(MIN_SHARE_OF_ALL));
    changes.sort_by_key(|change| Reverse((change.saves_ms, change.figures.time_ms)));
    changes.splice(..0, projects.iter().flat_map(kinds::undo::changes));

    Advice {
        active_ms,
        task_count: projects
            .iter()
            .map(|project| project.tasks.len() as u64)
            .sum(),
        changes,
        notes: left_out.notes(share_of_all(NOTED_SHARE).max(MIN_TIME)),
    }
}
