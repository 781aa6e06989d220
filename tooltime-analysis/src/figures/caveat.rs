//! What a reader must know before trusting the figures.

use std::fmt;

use serde::Serialize;
use tooltime_core::format::count;
use tooltime_core::{Agent, Millis, Timestamp};

use super::doubts::Doubts;
use super::{Doubt, Doubted};

#[derive(Clone, Debug, Serialize)]
#[serde(
    tag = "kind",
    rename_all = "kebab-case",
    rename_all_fields = "camelCase"
)]
pub enum Caveat {
    OffByMistake,
    OffTasks {
        task_count: u64,
    },
    UntestedHost(UntestedHost),
    UnreadWork {
        file_count: u64,
    },
    SkippedLines {
        line_count: u64,
    },
    OlderTasks {
        task_count: u64,
    },
    /// What the tasks themselves leave in doubt. All the others are about their reading.
    #[serde(untagged)]
    Doubted(Doubted),
}

/// What the reading of some tasks lost, doubts or left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gaps {
    /// Lines that were torn, too long or not understood.
    pub skipped_lines: u64,
    /// Tasks that `maxTasks` left out.
    pub older_tasks: u64,
    /// Tasks that began earlier were not asked for.
    pub since: Option<Timestamp>,
    /// Tasks that were done in Off Mode.
    pub off_tasks: u64,
    /// Whether a mistake in the config keeps Tooltime in Off Mode.
    pub is_off_by_mistake: bool,
    /// Files with work that no reader understood.
    pub unread_files: u64,
    pub untested_hosts: Vec<UntestedHost>,
}

/// Transcripts come from a newer version of a host than any that was tested.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UntestedHost {
    pub host: Agent,
    pub version: String,
    pub tested_version: String,
}

pub(super) fn caveats(doubts: &Doubts, gaps: &Gaps) -> Vec<Caveat> {
    let unless_none = |affected: u64, caveat: Caveat| (affected > 0).then_some(caveat);
    let untested = gaps.untested_hosts.iter().cloned();
    let mut caveats: Vec<Caveat> = untested.map(Caveat::UntestedHost).collect();

    caveats.extend(gaps.is_off_by_mistake.then_some(Caveat::OffByMistake));
    let task_count = gaps.off_tasks;
    caveats.extend(unless_none(task_count, Caveat::OffTasks { task_count }));
    let file_count = gaps.unread_files;
    caveats.extend(unless_none(file_count, Caveat::UnreadWork { file_count }));
    caveats.extend(doubts.all().map(Caveat::Doubted));
    let line_count = gaps.skipped_lines;
    caveats.extend(unless_none(line_count, Caveat::SkippedLines { line_count }));
    let task_count = gaps.older_tasks;
    caveats.extend(unless_none(task_count, Caveat::OlderTasks { task_count }));
    caveats
}

impl Caveat {
    /// Its doubt, unless it is about the reading.
    pub fn doubt(&self) -> Option<Doubt> {
        match self {
            Self::Doubted(doubted) => Some(doubted.doubt),
            _ => None,
        }
    }

    /// Whether the short report needs it.
    pub fn bears_on_first_screen(&self) -> bool {
        match self {
            // Unclear time has its own line among the causes.
            Self::Doubted(it) if it.doubt == Doubt::UnmarkedApprovals => it.time == Millis::ZERO,
            _ => self.doubt().is_none_or(Doubt::bears_on_first_screen),
        }
    }
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::OffByMistake => f.write_str(
                "Tooltime is in Off Mode, since its config has a mistake. Its status names the file.",
            ),
            Self::OffTasks { task_count } => {
                write!(
                    f,
                    "Left out {} done in Off Mode, or in a project that is off.",
                    count(task_count, "task")
                )
            }
            Self::UntestedHost(UntestedHost { host, ref version, ref tested_version }) => write!(
                f,
                "{host} {version} is newer than any tested ({tested_version}), so figures may be off."
            ),
            Self::UnreadWork { file_count } => write!(
                f,
                "Work in {} was not understood, and is left out. See `tooltime status`.",
                count(file_count, "file")
            ),
            Self::Doubted(doubted) => doubted.fmt(f),
            Self::SkippedLines { line_count } => {
                write!(f, "Skipped {} that could not be read.", count(line_count, "line"))
            }
            Self::OlderTasks { task_count } => {
                write!(f, "Left out {}. Raise maxTasks to include more.", count(task_count, "older task"))
            }
        }
    }
}
