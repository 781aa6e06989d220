//! What a session's journal proves about a task.
//!
//! A transcript also has the tasks that no hook saw: before `setup`, while the hooks were removed, or while their
//! notes could not be written. Those may have been off, so only a note from the task's own time counts.

use tooltime_core::{Millis, Origin, TaskTrace, Timestamp};
use tooltime_library::notes::{Journal, Moment, Note, Setting, first_response, was_off};

/// How long before a task's first record its hook may have run. The user's own hooks run in between.
const NOTED_EARLY: Millis = Millis::new(30_000);

/// The notes from a task's start up to the first one after its end.
pub(crate) struct Witness<'a>(&'a [Note]);

impl<'a> Witness<'a> {
    /// `None` if no hook saw the task, or it was off. `tasks` are those of the same transcript, in order of start.
    pub(crate) fn of(task: &TaskTrace, tasks: &[&TaskTrace], notes: &'a [Note]) -> Option<Self> {
        let notes = &notes[Journal::in_force(notes, task)?..];
        let neighbours = Neighbours::of(task, tasks);
        let was_seen = saw_opening(&notes[0], task, &neighbours) || saw_stop(notes, &neighbours);
        if !was_seen || was_off(notes, task) {
            return None;
        }
        let last = notes
            .iter()
            .position(|note| note.at >= task.completed_at)
            .unwrap_or(notes.len() - 1);
        Some(Self(&notes[..=last]))
    }

    /// What was in force when the task began.
    pub(crate) fn setting(&self) -> &'a Setting {
        &self.0[0].setting
    }

    /// Whether the config that now gives consent, at this revision, gave it from the task's start to its end.
    pub(crate) fn had_consent(&self, revision: Timestamp) -> bool {
        self.0.iter().all(|note| note.consent == Some(revision))
    }
}

/// The times that belong to the tasks before and after. A subagent in the background has none, since it overlaps them.
#[derive(Default)]
struct Neighbours {
    previous_response: Option<Timestamp>,
    next_start: Option<Timestamp>,
}

impl Neighbours {
    fn of(task: &TaskTrace, tasks: &[&TaskTrace]) -> Self {
        if task.origin == Origin::Background {
            return Self::default();
        }
        let is_foreground = |other: &&&TaskTrace| other.origin != Origin::Background;
        let earlier = &tasks[..tasks.partition_point(|other| other.started_at < task.started_at)];
        let later = &tasks[tasks.partition_point(|other| other.started_at <= task.started_at)..];
        Self {
            previous_response: earlier
                .iter()
                .rfind(is_foreground)
                .map(|other| first_response(other)),
            next_start: later
                .iter()
                .find(is_foreground)
                .map(|other| other.started_at),
        }
    }
}

fn saw_opening(note: &Note, task: &TaskTrace, neighbours: &Neighbours) -> bool {
    let is_its_own = neighbours
        .previous_response
        .is_none_or(|response| note.at > response);
    note.moment == Moment::Opening && note.at + NOTED_EARLY >= task.started_at && is_its_own
}

/// A wake-up has no prompt, and so no opening. It is known by its Stop, if the mode is the same as before it.
fn saw_stop(notes: &[Note], neighbours: &Neighbours) -> bool {
    let (before, after) = (&notes[0], &notes[1..]);
    // A subagent's start may lie between, and a new start of the session may not.
    let Some(end) = after
        .iter()
        .find(|note| note.moment != Moment::Opening || note.start.is_some())
    else {
        return false;
    };
    let is_its_own = neighbours.next_start.is_none_or(|start| end.at <= start);
    let is_unbroken = before.moment != Moment::Exit && before.setting.mode == end.setting.mode;
    end.moment == Moment::Stop && is_its_own && is_unbroken
}
