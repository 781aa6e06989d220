//! What goes into a report, and how a user picks one task.

use std::collections::BTreeMap;
use std::fmt;

use tooltime_core::{Id, TaskTrace};

const MAX_TAG_LENGTH: usize = 64;

/// A Task Trace, with what the caller knows beside it.
#[derive(Clone)]
pub struct Entry {
    /// The trace.
    pub trace: TaskTrace,
    /// Its project's key. Entries with the same text are one project, and every output may show it.
    pub project: Option<String>,
    /// What people call its project. It is shown only with [`Options::project_names`](crate::Options::project_names).
    pub project_name: Option<String>,
    /// The directory that its session ran in. Only a terminal's timeline shows it, and with the same option.
    pub directory: Option<String>,
    /// The person or machine that it was exported for.
    pub tag: Option<String>,
    /// Command text by call sequence. This is content: every output shows it, so fill it only on request.
    pub commands: BTreeMap<u32, String>,
}

impl From<TaskTrace> for Entry {
    fn from(trace: TaskTrace) -> Self {
        Self {
            trace,
            project: None,
            project_name: None,
            directory: None,
            tag: None,
            commands: BTreeMap::new(),
        }
    }
}

// Commands, names and paths must not reach a log or a panic's message.
impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entry")
            .field("trace", &self.trace)
            .finish_non_exhaustive()
    }
}

/// Whether this can be an [`Entry::tag`]: 1 to 64 letters, digits and `._-@`.
pub fn is_tag(text: &str) -> bool {
    let is_allowed = |c: char| c.is_alphanumeric() || "._-@".contains(c);
    (1..=MAX_TAG_LENGTH).contains(&text.chars().count()) && text.chars().all(is_allowed)
}

/// Names one task: `last`, `slowest`, or the start of its id.
#[derive(Clone, Copy, Debug)]
pub struct TaskChoice<'a>(pub &'a str);

/// Why a [`TaskChoice`] names no single task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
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
            "slowest" => entries.iter().max_by_key(|entry| entry.trace.active_time()),
            id => {
                let starts_so = |entry: &&Entry| entry.trace.task_id.as_str().starts_with(id);
                let matches: Vec<&Entry> = entries.iter().filter(starts_so).collect();
                match matches
                    .iter()
                    .find(|entry| entry.trace.task_id.as_str() == id)
                {
                    None if matches.len() > 1 => {
                        return Err(TaskChoiceError::Ambiguous(matches.len()));
                    }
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
