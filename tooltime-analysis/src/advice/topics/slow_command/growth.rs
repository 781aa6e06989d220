//! Whether a command has become slower.

use std::collections::HashMap;

use tooltime_core::{Millis, Timestamp};

use super::SLOW;
use super::runs::Run;
use crate::advice::log::{SessionRef, TaskRef};
use crate::distribution::{Distribution, median};

/// Runs of one session resemble each other, so growth needs this many sessions before it and after.
const MIN_SESSIONS: usize = 4;
/// So many dates are tried for the start of a growth.
const DATES_TRIED: usize = 64;

pub(super) struct Growth {
    pub since: Timestamp,
    pub before: Millis,
    pub after: Millis,
}

/// The date since which a whole suite, a check or a build takes twice as long, in nearly every session.
pub(super) fn growth(runs: &[(TaskRef, &Run)]) -> Option<Growth> {
    let sessions = typical_times(runs);
    let times = |sessions: &[(Timestamp, Millis)]| {
        sessions.iter().map(|&(_, time)| time).collect::<Vec<_>>()
    };
    let log_mean = |times: &[Millis]| {
        times
            .iter()
            .map(|time| (time.get().max(1) as f64).ln())
            .sum::<f64>()
            / times.len() as f64
    };
    let splits = MIN_SESSIONS..=sessions.len().checked_sub(MIN_SESSIONS)?;
    // The usual score for one step in a series: its height, weighted by how much lies on each side.
    let score = |&split: &usize| {
        let (before, after) = (times(&sessions[..split]), times(&sessions[split..]));
        (log_mean(&after) - log_mean(&before)) * ((before.len() * after.len()) as f64).sqrt()
    };
    let split = splits
        .step_by(sessions.len().div_ceil(DATES_TRIED))
        .max_by(|a, b| score(a).total_cmp(&score(b)))?;

    let (earlier, later) = (times(&sessions[..split]), times(&sessions[split..]));
    let (before, after) = (median(earlier.clone()), median(later.clone()));
    let slowest_before = earlier.into_iter().max().unwrap_or_default();
    let stands_apart =
        Distribution::from_iter(later).time_at(10) > slowest_before.min(before + before);
    let has_grown = stands_apart && after >= before + before && after - before >= SLOW;
    has_grown.then_some(Growth {
        since: sessions[split].0,
        before,
        after,
    })
}

/// Each session's start and median time, of the runs that do the same work each time.
fn typical_times(runs: &[(TaskRef, &Run)]) -> Vec<(Timestamp, Millis)> {
    let mut by_session: HashMap<SessionRef, (Timestamp, Vec<Millis>)> = HashMap::new();
    for (task, run) in runs.iter().filter(|(_, run)| run.is_comparable) {
        let session = by_session
            .entry(task.session)
            .or_insert((task.started_at, Vec::new()));
        session.1.push(run.time);
    }
    let mut sessions: Vec<_> = by_session
        .into_values()
        .map(|(start, times)| (start, median(times)))
        .collect();
    sessions.sort_unstable();
    sessions
}
