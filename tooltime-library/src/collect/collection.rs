//! What a reading gives.

use std::collections::BTreeMap;
use std::fmt;

use tooltime_core::{Id, Timestamp};

use tooltime_agents::{Drift, Period};
use tooltime_analysis::figures::{Gaps, UntestedHost};

use crate::Project;
use crate::collect::{Location, Problem};

/// How the search for some tasks went.
#[derive(Default)]
pub struct Collection {
    /// How many tasks it gave.
    pub task_count: u64,
    /// The tasks that are left out because they were done in Off Mode.
    pub off: Vec<OffTask>,
    /// By each project's key, the clone whose settings advice reads and `apply` edits. A store or an export gives none.
    pub projects: BTreeMap<Id, Project>,
    /// All clones, by their own keys.
    pub checkouts: BTreeMap<Id, Project>,
    /// The names of all the projects that have transcripts, asked for or not.
    pub known_names: Vec<String>,
    /// Where it looked.
    pub locations: Vec<Location>,
    /// Lines that were torn, too long or not understood.
    pub skipped_lines: u64,
    /// Tasks that began earlier were not asked for.
    pub since: Option<Timestamp>,
    /// What was found, and is not what the query asks for.
    pub left_out: LeftOut,
    /// Signs that a host writes more than this release can read.
    pub drift: Vec<Drift>,
    /// What could not be read.
    pub problems: Vec<Problem>,
}

impl Collection {
    /// What a report must say of the reading.
    pub fn gaps(&self) -> Gaps {
        let mut gaps = Gaps {
            skipped_lines: self.skipped_lines,
            since: self.since,
            off_tasks: self.off.len() as u64,
            ..Gaps::default()
        };
        for drift in &self.drift {
            match *drift {
                Drift::NewerHost { host, seen, tested } => gaps.untested_hosts.push(UntestedHost {
                    host,
                    version: seen.to_string(),
                    tested_version: tested.to_string(),
                }),
                Drift::UnreadWork { files, .. } => gaps.unread_files += files,
            }
        }
        gaps
    }
}

/// All that is kept of a task that was done in Off Mode.
#[derive(Clone, Debug)]
pub struct OffTask {
    /// Its session.
    pub session_id: Id,
    /// When it began.
    pub started_at: Timestamp,
}

/// What a query left out of the projects that it asks for.
#[derive(Clone, Copy, Debug, Default)]
pub struct LeftOut {
    /// Tasks that were read.
    pub tasks: usize,
    /// Transcripts that were not, or whose tasks were dropped uncounted.
    pub transcripts: usize,
    /// Transcripts that only [`Query::newest_bytes`](crate::collect::Query::newest_bytes) kept from being read.
    pub older_transcripts: usize,
    /// When they took place, as far as is known.
    pub period: Option<Period>,
}

impl LeftOut {
    pub(crate) fn add_task(&mut self, started_at: Timestamp) {
        self.tasks += 1;
        self.period = Period::join(self.period, Some(Period::at(started_at)));
    }

    pub(crate) fn add_transcript(&mut self, period: Option<Period>) {
        self.transcripts += 1;
        self.period = Period::join(self.period, period);
    }
}

// Paths and commands are content, so they stay out of logs and panic messages.
impl fmt::Debug for Collection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Collection")
            .field("tasks", &self.task_count)
            .finish_non_exhaustive()
    }
}
