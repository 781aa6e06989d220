//! The project's newest tasks, from the store and from transcripts, kept from one command to the next.

mod elsewhere;
mod stored;

use std::time::Duration;

use rustc_hash::FxHashSet;
use tooltime_core::{Id, Millis, TaskTrace, Timestamp};
use tooltime_library::collect::not_among;
use tooltime_report::Entry;
use uuid::Uuid;

pub(crate) use self::elsewhere::Elsewhere;
pub(crate) use self::stored::Known;
use self::stored::Stored;
use crate::state::Shared;

/// This host's new tasks come through the store, so transcripts add only what other hosts have done since.
const TRANSCRIPTS_KEEP_FOR: Duration = Duration::from_secs(300);

#[derive(Default)]
pub(crate) struct Library {
    /// In order of their ends: the newest `maxTasks` of the project, and as many of this session.
    entries: Vec<Entry>,
    stored: Stored,
    /// The tasks from elsewhere that did not fit.
    left_out: Vec<Known>,
    elsewhere: Option<Elsewhere>,
    revision: Uuid,
}

impl Library {
    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// It changes whenever the entries do.
    pub(crate) fn revision(&self) -> Uuid {
        self.revision
    }

    /// Whether the task is in the session's folder of the store, or on its way there.
    pub(crate) fn is_stored(&self, trace: &TaskTrace) -> bool {
        self.stored.holds(trace)
    }

    pub(crate) fn stored_tasks(&self) -> impl Iterator<Item = Known> {
        self.stored.tasks()
    }

    /// Every task that was seen, whether or not it is among the entries.
    pub(crate) fn all_tasks<'a>(&'a self, session: &'a Id) -> impl Iterator<Item = Known> + 'a {
        let others = self
            .entries
            .iter()
            .filter(|entry| !self.is_stored(&entry.trace));
        let others = others.map(|entry| Known::new(&entry.trace, session));
        self.stored
            .tasks()
            .chain(others)
            .chain(self.left_out.iter().copied())
    }

    pub(crate) fn skipped_lines(&self) -> u64 {
        self.stored.skipped_lines()
            + self
                .elsewhere
                .as_ref()
                .map_or(0, |elsewhere| elsewhere.skipped_lines)
    }

    pub(crate) fn elsewhere(&self) -> Option<&Elsewhere> {
        self.elsewhere.as_ref()
    }

    /// Takes in what the store has gained, and the traces that wait for it. Returns what could not be read.
    pub(crate) fn follow_store(&mut self, shared: &Shared) -> Vec<String> {
        // Taken first, so that a trace that is written meanwhile is in one place or the other.
        let waiting = shared.state().outbox.waiting.clone();
        let (files, mut problems) = shared.project.files();
        if !self.stored.is_part_of(&files) {
            *self = Self::default();
        }
        let limits = Limits::of(shared);
        let mut gained: Vec<Entry> = Vec::new();
        let mut gain = |trace: TaskTrace| {
            if trace.completed_at >= limits.cutoff {
                gained.push(trace.into());
            }
            // This bounds the memory, however large the store is.
            if gained.len() >= 3 * limits.max_tasks {
                keep_latest_versions(&mut gained);
                limits.trim(&mut gained);
            }
        };
        problems.extend(self.stored.read_changes(
            &shared.project,
            files,
            limits.session,
            &mut gain,
        ));
        for unsaved in waiting
            .iter()
            .filter(|unsaved| unsaved.project.key() == shared.project.key())
        {
            if !self.stored.holds(&unsaved.trace) {
                self.stored.note(&unsaved.trace, limits.session);
                gain(TaskTrace::clone(&unsaved.trace));
            }
        }
        if !gained.is_empty() {
            self.entries.append(&mut gained);
            self.arrange(&limits);
        }
        problems.iter().map(ToString::to_string).collect()
    }

    /// Reads the project's transcripts, unless that was done a short while ago. `began` is the session's start.
    pub(crate) fn follow_transcripts(&mut self, shared: &Shared, began: Timestamp, days: u32) {
        let Some(environment) = &shared.setup.transcripts else {
            return;
        };
        let now = shared.setup.clock.steady();
        if self
            .elsewhere
            .as_ref()
            .is_some_and(|read| now < read.read_at + TRANSCRIPTS_KEEP_FOR && days <= read.days)
        {
            return;
        }
        let limits = Limits::of(shared);
        self.entries.retain(|entry| self.stored.holds(&entry.trace));
        self.left_out.clear();
        // Nothing older could be among the newest, or be told from the stored tasks that were left out.
        let oldest_kept = self
            .entries
            .len()
            .checked_sub(limits.max_tasks)
            .map(|index| &self.entries[index]);
        let (mut elsewhere, mut found) = Elsewhere::read(shared, environment, days, oldest_kept);
        // A task that this host recorded was not off, whatever a file says now.
        self.entries.sort_by_key(|entry| entry.trace.started_at);
        elsewhere.off = not_among(&self.entries, elsewhere.off);
        // What this session did not record is still running, or ran in Off Mode, or was an analysis.
        found.retain(|Entry { trace, .. }| {
            trace.session_id != *limits.session || trace.completed_at < began
        });
        self.elsewhere = Some(elsewhere);
        self.entries.append(&mut found);
        self.arrange(&limits);
    }

    /// Leaves each task once, as the store has it if it does.
    fn arrange(&mut self, limits: &Limits<'_>) {
        self.revision = Uuid::new_v4();
        let entries = std::mem::take(&mut self.entries).into_iter();
        let (mut stored, others): (Vec<_>, Vec<_>) =
            entries.partition(|entry| self.stored.holds(&entry.trace));
        keep_latest_versions(&mut stored);
        stored.sort_by_key(|entry| entry.trace.started_at);
        let others = not_among(&stored, others);
        self.entries = stored;
        self.entries.extend(others);
        for entry in limits.trim(&mut self.entries) {
            if !self.stored.holds(&entry.trace) {
                self.left_out.push(Known::new(&entry.trace, limits.session));
            }
        }
    }
}

/// Of a task's versions, the one that was read last is the latest.
fn keep_latest_versions(entries: &mut Vec<Entry>) {
    let mut seen = FxHashSet::default();
    entries.reverse();
    entries.retain(|entry| seen.insert(stored::key(&entry.trace)));
    entries.reverse();
}

struct Limits<'a> {
    cutoff: Timestamp,
    max_tasks: usize,
    session: &'a Id,
}

impl<'a> Limits<'a> {
    fn of(shared: &'a Shared) -> Self {
        let config = shared.state().config.clone();
        let retention = config.values.retention_days.map(Millis::from_days);
        Self {
            cutoff: retention
                .map(|retention| shared.setup.clock.wall() - retention)
                .unwrap_or_default(),
            max_tasks: config.max_tasks(),
            session: &shared.setup.session_id,
        }
    }

    /// Sorts by end, and takes out those that are among the newest of neither the project nor the session.
    fn trim(&self, entries: &mut Vec<Entry>) -> Vec<Entry> {
        entries.sort_by_key(|entry| entry.trace.completed_at);
        let is_of_session = |entry: &Entry| entry.trace.session_id == *self.session;
        let older = ..entries.len().saturating_sub(self.max_tasks);
        let mut of_session = entries.iter().filter(|entry| is_of_session(entry)).count();
        let is_spare = |entry: &mut Entry| {
            if !is_of_session(entry) {
                return true;
            }
            of_session -= 1;
            of_session >= self.max_tasks
        };
        entries.extract_if(older, is_spare).collect()
    }
}
