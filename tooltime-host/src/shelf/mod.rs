//! The project's newest tasks, as the library gave them, kept from one command to the next.

mod newest;
mod search;

use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};
use tooltime_core::{Provenance, TaskRecord, TaskTrace, Timestamp};
use tooltime_library::Project;
use tooltime_library::collect::{Collection, merge};
use tooltime_store::FileStamp;
use uuid::Uuid;

pub(crate) use self::newest::{Known, Newest};
pub(crate) use self::search::read_findings;
use self::search::{Search, first_problem};
use crate::state::Shared;

/// This host's new tasks come through its store, so a new reading adds only what other hosts have done since.
const KEEPS_FOR: Duration = Duration::from_secs(300);

/// Which tasks a command needs.
#[derive(Clone, Copy)]
pub(crate) struct Need {
    pub days: u32,
    pub reach: Reach,
}

/// Where to look for them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    /// The session's folder in the store, which is quick.
    OwnFolder,
    Stores,
    /// The stores and the transcripts.
    Everything,
}

pub(crate) struct Shelf {
    pub tasks: Newest,
    /// How the search for them went.
    pub found: Collection,
    /// The project that they are of, if they are more than the session's folder in the store.
    pub project: Option<Project>,
    /// It changes whenever the tasks do.
    pub revision: Uuid,
    need: Need,
    read_at: Duration,
    /// The files in the session's folder of the store, as they were before they were read.
    files: FxHashSet<FileStamp>,
    /// Whether all of those could be read. A transcript that cannot is no reason to read everything again.
    has_all_own_files: bool,
}

impl Shelf {
    pub(crate) fn read(shared: &Shared, began: Timestamp, need: Need) -> Self {
        let search = Search::new(shared, began, need);
        let (files, unlisted) = shared.project.files();
        let max_tasks = shared.state().config.max_tasks();
        let new = || Newest::new(max_tasks, &shared.setup.session_id);
        let (mut tasks, mut found) = search.run(new);
        tasks.trim();
        found.locations = Vec::new();
        let all_open = || {
            files
                .iter()
                .all(|file| shared.project.open_file(file).is_ok())
        };
        let has_all_own_files = unlisted.is_empty() && (found.problems.is_empty() || all_open());
        Self {
            tasks,
            found,
            project: search.project,
            revision: Uuid::new_v4(),
            need,
            has_all_own_files,
            read_at: shared.setup.clock.steady(),
            files: files.into_iter().collect(),
        }
    }

    /// Takes in what the session's folder has gained. Returns false if all must be read again instead.
    pub(crate) fn catch_up(&mut self, shared: &Shared, need: Need) -> bool {
        let is_fresh = shared.setup.clock.steady() < self.read_at + KEEPS_FOR;
        let is_enough = need.days <= self.need.days && need.reach == self.need.reach;
        // Taken first, so that a trace that is written meanwhile is in one place or the other.
        let mut gained = unsaved(shared);
        let (files, problems) = shared.project.files();
        let by_name: FxHashMap<&str, &FileStamp> =
            files.iter().map(|file| (&*file.name, file)).collect();
        let has_only_grown = |read: &FileStamp| {
            by_name
                .get(&*read.name)
                .is_some_and(|&now| now == read || now.len > read.len)
        };
        let was_whole = problems.is_empty() && self.has_all_own_files;
        if !(is_fresh && is_enough && was_whole && self.files.iter().all(has_only_grown)) {
            return false;
        }

        let changed: Vec<FileStamp> = files
            .iter()
            .filter(|file| !self.files.contains(file))
            .cloned()
            .collect();
        let scan = shared
            .project
            .read_files(&changed, |trace| gained.push(record_of(trace, shared)));
        if scan.skipped_lines > 0 || !scan.problems.is_empty() {
            return false;
        }
        self.files = files.into_iter().collect();
        if !gained.is_empty() {
            self.add(gained);
        }
        true
    }

    /// The first thing that could not be read.
    pub(crate) fn problem(&self) -> Option<String> {
        first_problem(&self.found)
    }

    fn add(&mut self, mut gained: Vec<TaskRecord>) {
        if let Some(project) = &self.project {
            gained.iter_mut().for_each(|record| project.claim(record));
        }
        // Of equal versions the first counts, and the latest was written last.
        gained.reverse();
        gained.append(&mut self.tasks.records);
        self.tasks.records = merge(gained);
        self.tasks.trim();
        self.revision = Uuid::new_v4();
    }
}

/// The session's tasks that wait to be written.
fn unsaved(shared: &Shared) -> Vec<TaskRecord> {
    let waiting = shared.state().outbox.waiting.clone();
    let of_project = waiting
        .iter()
        .filter(|unsaved| unsaved.project.key() == shared.project.key());
    of_project
        .map(|unsaved| record_of(TaskTrace::clone(&unsaved.trace), shared))
        .collect()
}

fn record_of(trace: TaskTrace, shared: &Shared) -> TaskRecord {
    TaskRecord {
        project: Some(shared.project.key().clone()),
        ..TaskRecord::new(trace, Provenance::Live)
    }
}
