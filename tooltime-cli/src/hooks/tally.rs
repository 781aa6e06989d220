//! A session's time so far, kept between two status lines so that each reads only the last tasks.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use tooltime_agents::{Bookmark, History, ReadOptions, read_from};
use tooltime_analysis::figures::command_charges;
use tooltime_analysis::glance::largest_shares;
use tooltime_core::format::duration;
use tooltime_core::{
    Causes, Id, Label, Millis, Origin, PermissionMode, TaskRecord, TaskTrace, Timestamp,
};
use tooltime_library::OffTimes;

const RUNS_KEPT: usize = 9;
const RUNS_NEEDED: usize = 2;
/// A command is far beyond its usual time at so many times its median run, if that is also longer than any of them.
const FAR_BEYOND: f64 = 3.0;
const LEAST_DELAY: Millis = Millis::new(15_000);
/// A response or a subagent that takes longer is missing from the time to a degree that matters.
const NOTABLE_SILENCE: Millis = Millis::new(60_000);
/// After this long, a call with no result is more likely of a host that was killed.
const LONGEST_RUN: Millis = Millis::new(3_600_000);

/// It holds times, ids and labels, and no content.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Tally {
    /// The transcript's length at the last reading.
    pub length: u64,
    pub bookmark: Bookmark,
    /// Of the tasks before the bookmark, but for those in the background.
    earlier: Sum,
    /// The start and the causes of each of those. They are kept apart, since one may wake up and be read again.
    background: BTreeMap<Id, (Timestamp, Times)>,
    /// Of the whole session.
    all: Sum,
    under_way: Option<UnderWay>,
}

/// The user's task that has not ended.
#[derive(Serialize, Deserialize)]
struct UnderWay {
    last_record: Timestamp,
    /// The labels of the commands that have no result yet, each with its start.
    commands: Vec<(String, Timestamp)>,
    /// Whether such a command may be waiting for approval.
    may_ask: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Sum {
    times: Times,
    /// The last few run times of each kind of command.
    runs: BTreeMap<String, Vec<Millis>>,
}

/// Causes with their review, which their own JSON leaves out.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(from = "(Causes, Millis)", into = "(Causes, Millis)")]
struct Times(Causes);

impl From<(Causes, Millis)> for Times {
    fn from((causes, review_ms): (Causes, Millis)) -> Self {
        Self(Causes {
            review_ms,
            ..causes
        })
    }
}

impl From<Times> for (Causes, Millis) {
    fn from(Times(causes): Times) -> Self {
        (causes, causes.review_ms)
    }
}

impl Sum {
    fn add(&mut self, trace: &TaskTrace) {
        self.times.0 += trace.causes.unwrap_or_default();
        for charged in command_charges(trace) {
            // Programs that the table does not know are not one kind.
            let label = charged.call.label.filter(|&it| it != Label::OTHER);
            if let Some(label) = label.filter(|_| !charged.failed) {
                let runs = self.runs.entry(label.as_str().into()).or_default();
                runs.push(charged.time);
                runs.drain(..runs.len().saturating_sub(RUNS_KEPT));
            }
        }
    }
}

impl Tally {
    /// Reads what the transcript has beyond the bookmark, and leaves out the tasks that were off.
    pub(super) fn update(&mut self, transcript: &Path, length: u64, mut off_times: OffTimes) {
        if length < self.length {
            *self = Self::default();
        }
        let options = ReadOptions::new(tooltime_library::process_key());
        let (History { mut tasks, .. }, mut bookmark) =
            read_from(transcript, &self.bookmark, &options);
        let all_count = tasks.len();
        tasks.retain(|task| !off_times.was_off(&task.trace, &[], true));
        if tasks.len() < all_count {
            bookmark.forget_times();
        }

        // One that began after the bookmark has just been read again, by itself or inside its caller.
        self.background
            .retain(|_, (start, _)| *start < self.bookmark.at());
        self.all = self.earlier.clone();
        for TaskRecord { trace, .. } in &tasks {
            if trace.origin == Origin::Background {
                let times = (trace.started_at, Times(trace.causes.unwrap_or_default()));
                self.background.insert(trace.task_id.clone(), times);
                continue;
            }
            self.all.add(trace);
            if trace.started_at < bookmark.at() {
                self.earlier.add(trace);
            }
        }
        self.all.times.0 += self
            .background
            .values()
            .map(|&(_, Times(causes))| causes)
            .sum();
        let last = tasks
            .iter()
            .rfind(|it| it.trace.origin != Origin::Background);
        self.under_way = last.filter(|it| !it.is_over).map(UnderWay::of);
        (self.length, self.bookmark) = (length, bookmark);
    }

    /// Such as `Tooltime: 42m 10s active, model 61%, tools 30%.` Where some time is not in it yet, it says "over".
    ///
    /// `cut_off_at` is when the host last began or ended the session, if the hooks say. No task from before that is still running.
    pub(super) fn line(
        &self,
        length: u64,
        cut_off_at: Option<Timestamp>,
        now: Timestamp,
    ) -> Option<String> {
        let (mut causes, mut is_partial) = (self.all.times.0, length != self.length);
        let mut late = None;
        if let Some(task) = self
            .under_way
            .as_ref()
            .filter(|it| !is_partial && cut_off_at < Some(it.last_record))
        {
            let silence = now.since(task.last_record);
            match (task.commands.is_empty(), task.may_ask) {
                _ if silence > LONGEST_RUN => is_partial = true,
                (true, _) => is_partial = silence > NOTABLE_SILENCE,
                (false, true) => causes.unclear_ms += silence,
                (false, false) => causes.tool_ms += silence,
            }
            let mut commands = task.commands.iter();
            late = commands
                .find_map(|(label, since)| self.if_late(label, now.since(*since), task.may_ask));
        }
        let active =
            Some(causes.split().total() - causes.inactive()).filter(|&it| it > Millis::ZERO)?;
        Some(format!(
            "Tooltime: {}{} active, {}.{}",
            if is_partial { "over " } else { "" },
            duration(active),
            largest_shares(causes, active),
            late.unwrap_or_default()
        ))
    }

    fn if_late(&self, label: &str, time: Millis, may_ask: bool) -> Option<String> {
        let mut runs = self
            .all
            .runs
            .get(label)
            .filter(|it| it.len() >= RUNS_NEEDED)?
            .clone();
        runs.sort_unstable();
        let (usual, longest) = (runs[(runs.len() - 1) / 2], *runs.last()?);
        let least = usual.times(FAR_BEYOND).max(longest + LEAST_DELAY);
        let doubt = if may_ask {
            "with any approval"
        } else {
            "so far"
        };
        (least..LONGEST_RUN).contains(&time).then(|| {
            format!(
                " Now {label}: {} {doubt}, usually {}.",
                duration(time),
                duration(usual)
            )
        })
    }
}

impl UnderWay {
    fn of(task: &TaskRecord) -> Self {
        let commands = task
            .running
            .iter()
            .map(|&(label, since)| (label.as_str().into(), since));
        let mode = task.trace.permission_mode;
        Self {
            last_record: task.trace.completed_at,
            commands: commands.collect(),
            may_ask: !matches!(mode, Some(PermissionMode::Never | PermissionMode::Auto)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_review_is_still_one_after_the_tally_was_saved() {
        let mut tally = Tally::default();
        tally.all.times.0 = Causes {
            host_ms: Millis::new(4_000),
            review_ms: Millis::new(3_000),
            ..Causes::default()
        };
        let saved: Tally = serde_json::from_str(&serde_json::to_string(&tally).unwrap()).unwrap();
        assert_eq!(
            saved.line(0, None, Timestamp::default()).unwrap(),
            "Tooltime: 4.0s active, inferred review 75%, host 25%."
        );
    }
}
