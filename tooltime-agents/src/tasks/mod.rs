//! Makes tasks of what a source tells its sink.
//!
//! Each transcript is read by itself. Those that share records, as a fork does with its original and a subagent with
//! its parent, are then [settled](settle) together, so that every call counts once.

pub(crate) mod adopt;
mod beside;
pub(crate) mod bookmark;
pub(crate) mod dedupe;
pub(crate) mod draft;
pub(crate) mod drift;
pub(crate) mod error;
mod history;
mod options;
pub(crate) mod sink;
pub(crate) mod subagent;
pub(crate) mod timing;

use tooltime_core::{Id, TaskRecord};

pub use self::bookmark::{Bookmark, read_from};
use self::dedupe::Overlaps;
pub use self::draft::{ReadTask, Tie};
pub use self::drift::{Drift, Version};
pub use self::error::ReadError;
pub use self::history::{History, read_files};
pub use self::options::ReadOptions;
use self::sink::{Harvest, Sink};
use crate::{Period, Transcript};

/// The tasks of one transcript, before they are [settled](settle).
pub struct Reading<'a> {
    transcript: &'a Transcript,
    from: Bookmark,
    tasks: Vec<ReadTask>,
}

/// What reading lost, doubts or left out.
#[derive(Debug, Default)]
pub struct Losses {
    /// Lines that were lost in whole or in part: torn, too long, or without a timestamp.
    pub skipped_lines: u64,
    /// Files that could not be read, or not all of them.
    pub problems: Vec<ReadError>,
    /// Signs that an agent writes more than this release can read.
    pub drift: Vec<Drift>,
    /// When the tasks began that lay outside [`ReadOptions::period`].
    pub dropped: Option<Period>,
}

/// Some transcripts' tasks, with each call once.
pub struct Settled {
    /// In order of start. A task has the same id on every reading.
    pub tasks: Vec<TaskRecord>,
    /// The ids of the tasks that have become part of another, as a subagent's does.
    pub adopted: Vec<Id>,
}

impl Transcript {
    /// Reads all of it, with the files that it brings in.
    pub fn read(&self, options: &ReadOptions) -> (Reading<'_>, Losses) {
        let from = Bookmark::default();
        let Harvest { tasks, losses, .. } = self.read_without(&Overlaps::default(), &from, options);
        (
            Reading {
                transcript: self,
                from,
                tasks,
            },
            losses,
        )
    }

    fn read_without(&self, overlaps: &Overlaps, from: &Bookmark, options: &ReadOptions) -> Harvest {
        let mut sink = Sink::new(self, options, overlaps);
        if let Err(cause) = self.source.read(self, from, &mut sink) {
            sink.report(&self.path, cause);
        }
        sink.finish()
    }
}

impl Reading<'_> {
    /// The tasks so far. Copies and subagents are still among them.
    pub fn tasks(&self) -> &[ReadTask] {
        &self.tasks
    }
}

impl Losses {
    /// Adds those of another transcript.
    pub fn add(&mut self, mut other: Self) {
        self.skipped_lines += other.skipped_lines;
        self.problems.append(&mut other.problems);
        self.dropped = Period::join(self.dropped, other.dropped);
        for new in other.drift {
            drift::add(&mut self.drift, new);
        }
    }
}

/// Drops the copies among these tasks, and counts each subagent inside the task that waited for it.
///
/// The readings must hold all that share a [`Tie`]. Of equal copies, that of the earlier reading stays.
pub fn settle(mut readings: Vec<Reading<'_>>, options: &ReadOptions) -> Settled {
    let mut tasks = Vec::with_capacity(readings.iter().map(|it| it.tasks.len()).sum());
    for (file, reading) in readings.iter_mut().enumerate() {
        tasks.extend(
            std::mem::take(&mut reading.tasks)
                .into_iter()
                .map(|task| (file, task)),
        );
    }
    let read_again = |file: usize, overlaps: &Overlaps| {
        let Reading {
            transcript, from, ..
        } = &readings[file];
        transcript.read_without(overlaps, from, options).tasks
    };
    let mut tasks = dedupe::distinct(tasks, read_again);
    tasks.sort_unstable_by(|(a, _), (b, _)| {
        (a.trace.started_at, &a.trace.task_id).cmp(&(b.trace.started_at, &b.trace.task_id))
    });
    adopt::nest(tasks)
}
