//! Deleting expired files, in a way that no jump of the date can set off.

use std::io;

use cap_std::fs::Dir;
use tooltime_core::{Millis, Timestamp};

use crate::lines::texts_of;
use crate::project::open_to_read;
use crate::{FileStamp, ProjectFolder, StoreError, read_lines};

impl ProjectFolder {
    /// Deletes the files that are older than `retention`, and returns what went wrong.
    ///
    /// A clock that was set a year ahead looks just like a year in which nothing was stored. So of the time since
    /// a file was written, the longest stretch in which the store gained nothing does not count.
    pub fn expire(&self, retention: Millis, now: Timestamp) -> Vec<StoreError> {
        let dates_in = |project: &Self| {
            project
                .files()
                .0
                .into_iter()
                .map(|file| Timestamp::from(file.modified))
        };
        if dates_in(self).all(|date| now.since(date) <= retention) {
            return Vec::new();
        }
        let projects = self.store.projects().unwrap_or_default();
        match cutoff(projects.iter().flat_map(dates_in).collect(), retention, now) {
            Some(cutoff) => self.delete_before(cutoff),
            None => Vec::new(),
        }
    }

    /// Deletes the files that were last written before `cutoff` and hold no trace that ended later. Returns what
    /// went wrong.
    ///
    /// Either date alone can be wrong: a restored file has any date, and so has a trace from a clock set back.
    pub fn delete_before(&self, cutoff: Timestamp) -> Vec<StoreError> {
        let (mut files, mut problems) = self.files();
        files.retain(|file| Timestamp::from(file.modified) < cutoff);
        problems.extend(self.each_file(&files, "delete", |folder, file| {
            if !folder.symlink_metadata(&file.name)?.is_file()
                || has_trace_since(folder, file, cutoff)?
            {
                return Ok(());
            }
            folder.remove_file(&file.name)
        }));
        problems
    }
}

/// The instant just after the newest of the dates that has expired, if any has.
fn cutoff(mut dates: Vec<Timestamp>, retention: Millis, now: Timestamp) -> Option<Timestamp> {
    dates.retain(|&date| date <= now);
    dates.sort_unstable();
    let mut longest_gap = Millis::ZERO;
    let mut later = now;
    for date in dates.into_iter().rev() {
        longest_gap = longest_gap.max(later.since(date));
        if now.since(date) - longest_gap > retention {
            return Some(date + Millis::new(1));
        }
        later = date;
    }
    None
}

fn has_trace_since(folder: &Dir, file: &FileStamp, cutoff: Timestamp) -> io::Result<bool> {
    let mut latest = None;
    read_lines(open_to_read(folder, file)?, |line| {
        let ends =
            texts_of(line, br#""completedAt""#).filter_map(|text| text.parse::<Timestamp>().ok());
        latest = latest.max(ends.max());
        true
    })?;
    Ok(latest >= Some(cutoff))
}
