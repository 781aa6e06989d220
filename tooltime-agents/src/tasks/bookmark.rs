//! Reading only what a transcript has gained.

use std::path::Path;

use serde::{Deserialize, Serialize};
use tooltime_core::Timestamp;

use super::history::transcripts_in;
use super::sink::Harvest;
use super::{History, Losses, ReadOptions, Reading, settle};
use crate::tasks::dedupe::Overlaps;

/// A place in a transcript at which a task begins. It holds no content. The default is the start of the file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bookmark {
    offset: u64,
    at: Timestamp,
}

impl Bookmark {
    pub(crate) fn new(offset: u64, at: Timestamp) -> Self {
        Self { offset, at }
    }

    pub(crate) fn offset(&self) -> u64 {
        self.offset
    }

    pub(crate) fn at(&self) -> Timestamp {
        self.at
    }
}

/// Reads a transcript from a bookmark on, with its subagents, and gives the bookmark for the next reading.
///
/// That one lies before the last two prompts, since their tasks can still change. So a task comes again in
/// later readings, under the same id. A file that has shrunk is read from its start.
pub fn read_from(file: &Path, bookmark: &Bookmark, options: &ReadOptions) -> (History, Bookmark) {
    let has_shrunk = file
        .metadata()
        .is_ok_and(|file| file.len() <= bookmark.offset);
    let from = if has_shrunk {
        Bookmark::default()
    } else {
        bookmark.clone()
    };
    let options = ReadOptions {
        is_incremental: true,
        ..options.clone()
    };

    // The first is the session's own. Each may name more: those of the subagents that it began.
    let mut transcripts = transcripts_in(file);
    let mut harvests: Vec<(Bookmark, Harvest)> = Vec::new();
    while let Some(transcript) = transcripts.get(harvests.len()) {
        let from = if harvests.is_empty() {
            from.clone()
        } else {
            Bookmark::default()
        };
        let mut harvest = transcript.read_without(&Overlaps::default(), &from, &options);
        for child in harvest.children.drain(..) {
            if transcripts.iter().all(|known| known.path != child) {
                transcripts.extend(transcripts_in(&child));
            }
        }
        harvests.push((from, harvest));
    }

    let next = harvests[0].1.bookmark.clone();
    let (mut readings, mut losses) = (Vec::new(), Losses::default());
    for (transcript, (from, harvest)) in transcripts.iter().zip(harvests) {
        readings.push(Reading {
            transcript,
            from,
            tasks: harvest.tasks,
        });
        losses.add(harvest.losses);
    }
    (
        History {
            tasks: settle(readings, &options).tasks,
            losses,
        },
        next,
    )
}
