//! Reads the transcripts that Pi, Claude Code and Codex already keep, and makes Task Traces of them.
//!
//! Transcripts pass through the same recorder and detectors as live events. Files are recognised by
//! content and streamed in parallel. A call counts when it has a result, and counts once, however many
//! files hold it. A damaged line or file costs nothing but itself. The crate writes and prints nothing.
//!
//! ```
//! use tooltime_core::{Key, Millis};
//! use tooltime_history::{Options, read};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("session.jsonl");
//! std::fs::write(&path, r#"
//! {"type":"session","id":"s1","timestamp":"2026-03-02T09:00:00Z","cwd":"/home/dev/shop"}
//! {"type":"message","timestamp":"2026-03-02T09:00:01Z","message":{"role":"user","content":"Test it"}}
//! {"type":"message","timestamp":"2026-03-02T09:00:03Z","message":{"role":"assistant","content":[{"type":"toolCall","id":"a","name":"bash","arguments":{"command":"cargo test"}}]}}
//! {"type":"message","timestamp":"2026-03-02T09:00:09Z","message":{"role":"toolResult","toolCallId":"a","content":"ok"}}
//! "#)?;
//!
//! let history = read(&[path], &Options::new(Key::new([7; 32])).keep_commands(), || {});
//!
//! let task = &history.tasks[0];
//! assert_eq!(task.trace.tool_wall_ms, Millis::new(6_000));
//! assert_eq!(task.commands[&1], "cargo test");
//! # Ok::<(), std::io::Error>(())
//! ```

mod adopt;
mod bookmark;
mod dedupe;
mod discover;
mod draft;
mod drift;
mod error;
mod gather;
mod hosts;
mod json;
mod records;
mod session;
mod timing;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use tooltime_core::{Key, TaskTrace};
use tooltime_detect::Thresholds;

pub use self::bookmark::{Bookmark, read_from};
pub use self::discover::*;
use self::draft::Finished;
pub use self::drift::{Drift, Version};
pub use self::error::ReadError;
use self::gather::Gathered;
use self::session::Transcript;

/// How transcripts are read.
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    key: Key,
    keep_commands: bool,
    keep_asked: bool,
    max_calls: usize,
    /// Whether a transcript brings in those that its subagents wrote as sessions of their own.
    follows_children: bool,
    thresholds: Thresholds,
    /// Tasks that lie wholly outside it are dropped.
    period: Option<Period>,
}

impl Options {
    /// How many calls of a task are kept, unless [`Options::max_calls`] sets another number.
    pub const MAX_CALLS: usize = 10_000;

    /// Reads with the default thresholds, keeps no command, and makes Local Fingerprints with this key.
    pub fn new(key: Key) -> Self {
        Self {
            key,
            keep_commands: false,
            keep_asked: false,
            max_calls: Self::MAX_CALLS,
            follows_children: false,
            thresholds: Thresholds::default(),
            period: None,
        }
    }

    /// Fills [`HistoryTask::commands`].
    pub fn keep_commands(self) -> Self {
        Self {
            keep_commands: true,
            ..self
        }
    }

    /// Fills [`HistoryTask::asked`].
    pub fn keep_asked(self) -> Self {
        Self {
            keep_asked: true,
            ..self
        }
    }

    /// Sets how many calls of a task are kept. Later ones count only in the totals.
    pub fn max_calls(self, max_calls: usize) -> Self {
        Self { max_calls, ..self }
    }

    /// Drops each task that lies wholly outside this period as soon as it is read.
    pub fn only_within(self, period: Period) -> Self {
        Self {
            period: Some(period),
            ..self
        }
    }

    /// Sets when the detectors take a call to be slow.
    pub fn thresholds(self, thresholds: Thresholds) -> Self {
        Self { thresholds, ..self }
    }
}

/// What a set of transcripts holds.
#[derive(Debug, Default)]
pub struct History {
    /// The tasks, in order of start.
    pub tasks: Vec<HistoryTask>,
    /// Lines that were lost in whole or in part: torn, too long, or without a timestamp.
    pub skipped_lines: u64,
    /// Files that could not be read, or not all of them.
    pub problems: Vec<ReadError>,
    /// Signs that a host writes more than this release can read.
    pub drift: Vec<Drift>,
    /// When the tasks began that [`Options::only_within`] dropped.
    pub dropped: Option<Period>,
}

/// A Task Trace, and beside it the content that a trace has no room for.
#[derive(Clone, PartialEq)]
pub struct HistoryTask {
    /// The trace, with its findings. Its task id is the same on every reading.
    pub trace: TaskTrace,
    /// The directory in which the session began, if the transcript says.
    pub project: Option<String>,
    /// The checkout that this directory is a worktree of, if the transcript says.
    pub repository: Option<String>,
    /// Each shell call's command by sequence number, cut to 2,000 bytes. Needs [`Options::keep_commands`].
    pub commands: BTreeMap<u32, String>,
    /// For each call with an approval, its command or the path that it edits. Needs [`Options::keep_asked`].
    pub asked: BTreeMap<u32, String>,
    /// Whether the transcript shows its end.
    pub is_over: bool,
}

// Paths and commands are content, so they stay out of logs and panic messages.
impl fmt::Debug for HistoryTask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HistoryTask")
            .field("trace", &self.trace)
            .finish_non_exhaustive()
    }
}

/// Reads transcripts in parallel, and calls `on_file_done` once for each path.
///
/// A Claude Code transcript brings in the files of its subagents, whether or not they are among `paths`.
pub fn read(paths: &[PathBuf], options: &Options, on_file_done: impl Fn() + Sync) -> History {
    let roots = hosts::registry::roots(paths);
    (roots.len()..paths.len()).for_each(|_| on_file_done());
    let gathered = Mutex::new(Gathered::default());
    // Files differ in size by orders of magnitude, so each is a job of its own.
    roots
        .par_iter()
        .enumerate()
        .with_max_len(1)
        .for_each(|(file, path)| {
            let transcript = hosts::read(path, options, &dedupe::Overlaps::default());
            gathered
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .add(file, transcript);
            on_file_done();
        });
    let gathered = gathered
        .into_inner()
        .unwrap_or_else(PoisonError::into_inner);
    gathered.finish(|file, overlaps| hosts::read(roots[file], options, overlaps).tasks)
}

impl History {
    /// `read_again` reads one of the transcripts without the calls that it shares with others.
    fn of(
        transcripts: Vec<Transcript>,
        read_again: impl Fn(usize, &dedupe::Overlaps) -> Vec<Finished> + Sync,
    ) -> Self {
        let mut gathered = Gathered::default();
        for (file, transcript) in transcripts.into_iter().enumerate() {
            gathered.add(file, transcript);
        }
        gathered.finish(read_again)
    }
}
