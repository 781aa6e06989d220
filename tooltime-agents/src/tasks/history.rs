//! Reading a few files, and holding all their tasks.

use std::path::{Path, PathBuf};

use tooltime_core::{Agent, TaskRecord};

use super::{Losses, ReadOptions, settle};
use crate::lines::UnknownFormat;
use crate::{Head, Transcript, recognise, without_brought_in};

/// What some transcripts hold.
#[derive(Debug, Default)]
pub struct History {
    /// In order of start.
    pub tasks: Vec<TaskRecord>,
    /// What they hold besides.
    pub losses: Losses,
}

/// Reads these files, with those that they bring in. `tooltime-library` reads a whole history in less memory.
pub fn read_files(files: &[PathBuf], options: &ReadOptions) -> History {
    let transcripts: Vec<Transcript> = files.iter().flat_map(|file| transcripts_in(file)).collect();
    let (mut readings, mut losses) = (Vec::new(), Losses::default());
    for transcript in without_brought_in(&Vec::from_iter(&transcripts)) {
        let (reading, lost) = transcript.read(options);
        readings.push(reading);
        losses.add(lost);
    }
    History {
        tasks: settle(readings, options).tasks,
        losses,
    }
}

/// There is at least one. If the file is no transcript, the reading of that one says why.
pub(super) fn transcripts_in(file: &Path) -> Vec<Transcript> {
    let mut transcripts = recognise(file, None).unwrap_or_default();
    if transcripts.is_empty() {
        transcripts.push(Transcript {
            agent: Agent::OTHER,
            path: file.into(),
            head: Head::default(),
            source: &UnknownFormat,
        });
    }
    transcripts
}
