//! What goes into a report, and how a user picks one task.

use std::collections::BTreeMap;

use tooltime_core::{Id, TaskTrace};

/// A Task Trace, with what the caller allows a report to show beside it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// The trace.
    pub trace: TaskTrace,
    /// What to call its project. Entries with the same text are one project.
    pub project: Option<String>,
    /// Command text by call sequence. This is content: every output shows it, so fill it only on request.
    pub commands: BTreeMap<u32, String>,
}

impl From<TaskTrace> for Entry {
    fn from(trace: TaskTrace) -> Self {
        Self { trace, project: None, commands: BTreeMap::new() }
    }
}

/// Names one task: `last`, `slowest`, or the start of its id.
#[derive(Clone, Copy, Debug)]
pub struct TaskChoice<'a>(pub &'a str);

/// Why a [`TaskChoice`] names no single task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TaskChoiceError {
    /// No id starts that way.
    #[error("no task has that id; give `last`, `slowest` or an id from the report")]
    Unknown,
    /// This many ids do.
    #[error("{0} task ids start that way; give more of the id")]
    Ambiguous(usize),
}

impl TaskChoice<'_> {
    /// The chosen entry.
    pub fn find(self, entries: &[Entry]) -> Result<&Entry, TaskChoiceError> {
        let found = match self.0 {
            "last" => entries.iter().max_by_key(|entry| entry.trace.completed_at),
            "slowest" => entries.iter().max_by_key(|entry| entry.trace.task_wall_ms),
            id => {
                let starts_so = |entry: &&Entry| entry.trace.task_id.as_str().starts_with(id);
                let matches: Vec<&Entry> = entries.iter().filter(starts_so).collect();
                match matches.iter().find(|entry| entry.trace.task_id.as_str() == id) {
                    None if matches.len() > 1 => return Err(TaskChoiceError::Ambiguous(matches.len())),
                    exact => exact.or(matches.first()).copied(),
                }
            }
        };
        found.ok_or(TaskChoiceError::Unknown)
    }
}

/// As much of an id as people need to tell tasks apart.
pub(crate) fn short_id(id: &Id) -> &str {
    id.as_str().get(..8).unwrap_or(id.as_str())
}
