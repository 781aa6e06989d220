//! Reading only what a transcript has gained.

use std::path::Path;

use serde::{Deserialize, Serialize};
use tooltime_core::{Origin, PermissionMode, Timestamp};

use super::history::transcripts_in;
use super::sink::Harvest;
use super::{History, Losses, ReadOptions, Reading, settle};
use crate::head_of;
use crate::tasks::dedupe::Overlaps;
use crate::tasks::draft::Mark;
use crate::tasks::timing::UsualTimes;

/// How much of a transcript's start is the secret behind the marks of its commands.
const MAX_SECRET_BYTES: u64 = 64 << 10;

/// A place in a transcript at which a task begins, with what the reading knew there. The default is the start of the file.
///
/// It holds no content. Commands are told apart by hashes whose key is the start of the transcript, so only someone
/// who has that, and with it the commands, could test a guess.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Bookmark {
    pub(crate) offset: u64,
    pub(crate) at: Timestamp,
    pub(crate) habits: Habits,
    pub(crate) usual: UsualTimes,
    /// How long that key is. The file may have been shorter than the most when it was first read.
    pub(crate) secret_bytes: u64,
}

/// What earlier records showed of the host, and later ones do not repeat.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Habits {
    pub mode: Option<PermissionMode>,
    /// Which version writes the records.
    pub version: Mark,
    /// Whether that version has been seen to write a line while a command runs long.
    pub shows_progress: bool,
    /// Whether the host has been seen to write a notification when it is sent, ahead of its delivery.
    pub queues_notifications: bool,
    /// When a schedule last fired. Its prompt follows at once.
    pub schedule_fired: Option<Timestamp>,
}

impl Bookmark {
    /// When its task began.
    pub fn at(&self) -> Timestamp {
        self.at
    }

    /// How much of a transcript of this length a reading from here has to go through.
    pub fn bytes_left(&self, length: u64) -> u64 {
        length.checked_sub(self.offset).unwrap_or(length)
    }

    /// Forgets how long the calls before it took.
    pub fn forget_times(&mut self) {
        self.usual = UsualTimes::default();
    }

    fn secret(&self, file: &Path) -> Vec<u8> {
        let length = match self.secret_bytes {
            0 => MAX_SECRET_BYTES,
            length => length.min(MAX_SECRET_BYTES),
        };
        // If the file cannot be read, the reading says so.
        head_of(file, length).unwrap_or_default()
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
    let secret = from.secret(file);
    let options = ReadOptions {
        is_incremental: true,
        key: options.key.clone().with_digests_from(&secret),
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

    let mut next = std::mem::take(&mut harvests[0].1.bookmark);
    if next.offset > 0 {
        next.secret_bytes = secret.len() as u64;
    }
    let (mut readings, mut losses) = (Vec::new(), Losses::default());
    for (transcript, (from, harvest)) in transcripts.iter().zip(harvests) {
        readings.push(Reading {
            transcript,
            from,
            tasks: harvest.tasks,
        });
        losses.add(harvest.losses);
    }
    let mut tasks = settle(readings, &options).tasks;
    // A subagent's transcript may begin with work that an earlier reading saw, and counted inside its caller.
    tasks.retain(|task| {
        task.trace.origin != Origin::Background || task.trace.completed_at >= from.at
    });
    (History { tasks, losses }, next)
}
