//! What a reading gives.

use std::collections::BTreeMap;
use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use tooltime_core::{Id, TaskTrace};
use tooltime_history::{Drift, Period};
use tooltime_report::{Entry, Options};

use crate::Project;
use crate::collect::{Location, Problem};

/// The tasks that a query chose, and how the search for them went.
#[derive(Default)]
pub struct Collection {
    /// Each task once, in order of start. `project` holds the key of its project, and its name and directory
    /// are there too where they are known.
    pub entries: Vec<Entry>,
    /// The tasks that are left out because they were done in Off Mode.
    pub off: Vec<Entry>,
    /// The projects whose directories are known, by key. A store or an export gives only a key.
    pub projects: BTreeMap<String, Project>,
    /// The names of all the projects that have transcripts, asked for or not.
    pub known_names: Vec<String>,
    /// Where it looked.
    pub locations: Vec<Location>,
    /// Lines that were torn, too long or not understood.
    pub skipped_lines: u64,
    /// What was found, and is not what the query asks for.
    pub left_out: LeftOut,
    /// Signs that a host writes more than this release can read.
    pub drift: Vec<Drift>,
    /// What could not be read.
    pub problems: Vec<Problem>,
    /// The commands that the user was asked to approve.
    pub asked: AskedCommands,
    pub(crate) stored: FxHashSet<Id>,
}

impl Collection {
    /// Gives a report's options what the reading lost or doubts.
    pub fn caveats(&self, options: Options) -> Options {
        let mut options = options
            .skipped_lines(self.skipped_lines)
            .off_tasks(self.off.len() as u64);
        let mut unread_files = 0;
        for drift in &self.drift {
            match drift {
                Drift::NewerHost {
                    host, seen, tested, ..
                } => {
                    options = options.untested_host(*host, &seen.to_string(), &tested.to_string());
                }
                Drift::UnreadWork { files, .. } => unread_files += files,
            }
        }
        options.unread_files(unread_files)
    }

    /// The traces that come from a store or an export. Only these say whether their task was guided.
    pub fn stored(&self) -> impl Iterator<Item = &TaskTrace> + Clone {
        self.entries
            .iter()
            .map(|entry| &entry.trace)
            .filter(|trace| self.is_stored(trace))
    }

    /// Whether the task will still be known once its transcript is gone.
    pub fn is_stored(&self, trace: &TaskTrace) -> bool {
        self.stored.contains(&trace.task_id)
    }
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
    pub(crate) fn add_task(&mut self, trace: &TaskTrace) {
        self.tasks += 1;
        self.period = Period::join(self.period, Some(Period::at(trace.started_at)));
    }

    pub(crate) fn add_transcript(&mut self, period: Option<Period>) {
        self.transcripts += 1;
        self.period = Period::join(self.period, period);
    }
}

/// For each call that needed an approval, its command or the path that it edits. Advice makes permission rules of them.
///
/// They stay apart from [`Entry::commands`], which every output shows.
#[derive(Default)]
pub struct AskedCommands(FxHashMap<Id, BTreeMap<u32, String>>);

impl AskedCommands {
    /// Those of one task, by call sequence. Each is cut to 2,000 bytes.
    pub fn of(&self, trace: &TaskTrace) -> Option<&BTreeMap<u32, String>> {
        self.0.get(&trace.task_id)
    }

    pub(crate) fn add(&mut self, trace: &TaskTrace, asked: BTreeMap<u32, String>) {
        if !asked.is_empty() {
            self.0.insert(trace.task_id.clone(), asked);
        }
    }
}

// Paths and commands are content, so they stay out of logs and panic messages.
impl fmt::Debug for Collection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Collection")
            .field("tasks", &self.entries.len())
            .finish_non_exhaustive()
    }
}
