//! Finds the transcripts of a run among all that its agent keeps.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use tooltime_agents::{Environment, folders, folders_for, recognise};
use tooltime_core::Agent;
use walkdir::WalkDir;

use crate::clone::Throwaway;

/// A file system may keep coarse dates, or have another clock.
const SLACK: Duration = Duration::from_secs(60);

/// The files that were written since `start`, and whose sessions began in the clone.
pub(crate) fn of_run(
    agent: Agent,
    environment: &Environment,
    clone: &Throwaway,
    start: SystemTime,
) -> Vec<PathBuf> {
    let is_new = |file: &Path| {
        let written = file.metadata().and_then(|it| it.modified());
        written.is_ok_and(|written| written + SLACK >= start)
    };
    let began_in_clone = |file: &Path| {
        let transcripts = recognise(file, Some(agent)).unwrap_or_default();
        let mut directories = transcripts.iter().flat_map(|it| &it.head.directory);
        directories.any(|directory| Path::new(directory).starts_with(&clone.root))
    };

    let mut found = Vec::new();
    for folder in folders(environment)
        .into_iter()
        .chain(folders_for(environment, &clone.start))
    {
        if folder.adapter.profile.agent != agent {
            continue;
        }
        let entries = WalkDir::new(&folder.path)
            .max_depth(folder.max_depth)
            .into_iter()
            .flatten();
        let files = entries.map(|entry| entry.into_path());
        found.extend(
            files.filter(|file| folder.may_hold(file) && is_new(file) && began_in_clone(file)),
        );
    }
    found.sort();
    found.dedup();
    found
}
