//! Reading only what a transcript has gained.

use std::path::Path;

use serde::{Deserialize, Serialize};
use tooltime_core::Timestamp;

use crate::dedupe::Overlaps;
use crate::session::Transcript;
use crate::{History, Options, hosts};

/// A place in a transcript at which a task begins. It holds no content. The default is the start of the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bookmark {
    offset: u64,
    at: Timestamp,
}

impl Bookmark {
    pub(crate) fn new(offset: u64, at: Timestamp) -> Self {
        Self { offset, at }
    }

    pub(crate) fn offset(self) -> u64 {
        self.offset
    }

    pub(crate) fn at(self) -> Timestamp {
        self.at
    }
}

/// Reads a transcript from a bookmark on, with its subagents, and gives the bookmark for the next reading.
///
/// That one lies before the last two prompts, since their tasks can still change. So a task comes again in
/// later readings, under the same id. A file that has shrunk is read from its start.
pub fn read_from(path: &Path, bookmark: Bookmark, options: &Options) -> (History, Bookmark) {
    let has_shrunk = path
        .metadata()
        .is_ok_and(|file| file.len() <= bookmark.offset);
    let bookmark = if has_shrunk {
        Bookmark::default()
    } else {
        bookmark
    };
    let options = Options {
        follows_children: true,
        ..options.clone()
    };
    let mut files = vec![(path.to_owned(), bookmark)];
    let mut transcripts: Vec<Transcript> = Vec::new();
    while let Some((path, bookmark)) = files.get(transcripts.len()) {
        let mut transcript = hosts::read_from(path, *bookmark, &options, &Overlaps::default());
        for child in transcript.children.drain(..) {
            if !files.iter().any(|(known, _)| *known == child) {
                files.push((child, Bookmark::default()));
            }
        }
        transcripts.push(transcript);
    }
    let next = transcripts[0].bookmark;
    let read_again = |file: usize, overlaps: &Overlaps| {
        let (path, bookmark) = &files[file];
        hosts::read_from(path, *bookmark, &options, overlaps).tasks
    };
    (History::of(transcripts, read_again), next)
}
