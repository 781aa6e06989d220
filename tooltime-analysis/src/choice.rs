//! How a user picks one task.

use tooltime_core::TaskRecord;

/// Names one task.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TaskChoice {
    /// The one that ended last.
    Last,
    /// The one with the most active time.
    Slowest,
    /// The one whose id starts so.
    Id(String),
}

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

impl From<&str> for TaskChoice {
    fn from(word: &str) -> Self {
        // An id keeps its case.
        match word.to_ascii_lowercase().as_str() {
            "last" => Self::Last,
            "slowest" => Self::Slowest,
            _ => Self::Id(word.into()),
        }
    }
}

impl TaskChoice {
    /// The chosen task.
    pub fn find<'a>(&self, records: &'a [TaskRecord]) -> Result<&'a TaskRecord, TaskChoiceError> {
        let found = match self {
            Self::Last => records
                .iter()
                .max_by_key(|record| record.trace.completed_at),
            Self::Slowest => records
                .iter()
                .max_by_key(|record| record.trace.active_time()),
            Self::Id(start) => return by_id(records, start),
        };
        found.ok_or(TaskChoiceError::Unknown)
    }
}

fn by_id<'a>(records: &'a [TaskRecord], start: &str) -> Result<&'a TaskRecord, TaskChoiceError> {
    let id = |record: &&'a TaskRecord| record.trace.task_id.as_str();
    if let Some(exact) = records.iter().find(|record| id(record) == start) {
        return Ok(exact);
    }
    let matches: Vec<&TaskRecord> = records
        .iter()
        .filter(|record| id(record).starts_with(start))
        .collect();
    match matches[..] {
        [] => Err(TaskChoiceError::Unknown),
        [only] => Ok(only),
        _ => Err(TaskChoiceError::Ambiguous(matches.len())),
    }
}
