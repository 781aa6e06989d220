//! A session's time so far, kept between two status lines so that each reads only the last tasks.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use tooltime_agents::{Bookmark, ReadOptions, read_from};
use tooltime_analysis::figures::command_charges;
use tooltime_analysis::glance::largest_shares;
use tooltime_core::format::duration;
use tooltime_core::{Causes, Id, Label, Millis, Origin, TaskRecord, TaskTrace, Timestamp};
use tooltime_library::notes::{Journal, Note, was_off};

const RUNS_KEPT: usize = 9;
const RUNS_NEEDED: usize = 2;
/// A command is far beyond its usual time at so many times its median run, if that is also longer than any of them.
const FAR_BEYOND: f64 = 3.0;
const LEAST_DELAY: Millis = Millis::new(15_000);
/// After this long, a call with no result is more likely of a host that was killed.
const LONGEST_RUN: Millis = Millis::new(3_600_000);

/// It holds times, ids and labels, and no content.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Tally {
    /// The transcript's length at the last reading.
    pub length: u64,
    pub bookmark: Bookmark,
    /// Of the tasks before the bookmark.
    earlier: Sum,
    /// Those of the background among them are kept apart, since one may wake up and be read again.
    earlier_background: BTreeMap<Id, Causes>,
    /// Of the whole session.
    all: Sum,
    running: Vec<(String, Timestamp)>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Sum {
    causes: Causes,
    /// The last few run times of each kind of command.
    runs: BTreeMap<String, Vec<Millis>>,
}

impl Sum {
    fn add(&mut self, trace: &TaskTrace) {
        self.causes += trace.causes.unwrap_or_default();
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
    /// Reads what the transcript has beyond the bookmark. Tasks that the journal shows to have been off are left out.
    pub(super) fn update(&mut self, transcript: &Path, length: u64, journal: &Journal) {
        if length < self.length {
            *self = Self::default();
        }
        let options = ReadOptions::new(tooltime_library::process_key());
        let (history, mut bookmark) = read_from(transcript, &self.bookmark, &options);
        let notes = journal.notes_from(self.bookmark.at());
        if notes.iter().any(Note::is_off) {
            bookmark.forget_times();
        }
        let is_on = |task: &&TaskRecord| {
            let in_force = Journal::in_force(&notes, &task.trace);
            in_force.is_none_or(|first| !was_off(&notes[first..], &task.trace))
        };

        self.all = self.earlier.clone();
        self.running.clear();
        for task in history.tasks.iter().filter(is_on) {
            let trace = &task.trace;
            self.all.add(trace);
            self.earlier_background.remove(&trace.task_id);
            let running = task.running.iter();
            self.running
                .extend(running.map(|&(label, since)| (label.as_str().into(), since)));
        }
        self.all.causes += self.earlier_background.values().copied().sum();

        // The next reading will not give these again.
        for TaskRecord { trace, .. } in history.tasks.iter().filter(is_on) {
            match trace.origin {
                Origin::Background if trace.completed_at < bookmark.at() => {
                    let causes = trace.causes.unwrap_or_default();
                    self.earlier_background
                        .insert(trace.task_id.clone(), causes);
                }
                Origin::Prompt | Origin::WakeUp if trace.started_at < bookmark.at() => {
                    self.earlier.add(trace)
                }
                _ => {}
            }
        }
        (self.length, self.bookmark) = (length, bookmark);
    }

    /// Such as `Tooltime: 42m 10s active, model 61%, tools 30%.` If the transcript has grown since, it says "over".
    pub(super) fn line(&self, length: u64, now: Timestamp) -> Option<String> {
        let causes = self.all.causes;
        let active =
            Some(causes.split().total() - causes.inactive()).filter(|&it| it > Millis::ZERO)?;
        let is_current = length == self.length;
        let over = if is_current { "" } else { "over " };
        let line = format!(
            "Tooltime: {over}{} active, {}.",
            duration(active),
            largest_shares(causes, active)
        );
        let mut late = self.running.iter().filter(|_| is_current);
        let late = late.find_map(|(label, since)| self.if_late(label, now.since(*since)));
        Some(line + &late.unwrap_or_default())
    }

    fn if_late(&self, label: &str, time: Millis) -> Option<String> {
        let mut runs = self
            .all
            .runs
            .get(label)
            .filter(|it| it.len() >= RUNS_NEEDED)?
            .clone();
        runs.sort_unstable();
        let (usual, longest) = (runs[(runs.len() - 1) / 2], *runs.last()?);
        let least = usual.times(FAR_BEYOND).max(longest + LEAST_DELAY);
        (least..LONGEST_RUN).contains(&time).then(|| {
            format!(
                " Now {label}: {} so far, usually {}.",
                duration(time),
                duration(usual)
            )
        })
    }
}
