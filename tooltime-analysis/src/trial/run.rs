//! One run of the agent.

use tooltime_core::{Millis, ModelTurn, TaskRecord};

/// One run of the agent, from the prompt to its exit.
pub struct Run {
    /// How the agent ended.
    pub ending: Ending,
    /// Whether the check passed afterwards, if it was run.
    pub passed: Option<bool>,
    /// How long the agent's process lived.
    pub wall: Millis,
    /// How many of its calls the host refused.
    pub refused_count: u64,
    /// What its transcripts hold.
    pub tasks: Vec<TaskRecord>,
}

/// How the agent ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// By itself, with no error.
    Finished,
    /// By itself, with an error.
    Failed,
    /// At the time limit.
    TimedOut,
}

impl Run {
    /// From the prompt to the end of all work. Nobody is away in a trial, so all of that is active time.
    ///
    /// A run that was cut off, or that left no transcript, has the time of its process.
    pub fn time(&self) -> Millis {
        let traces = || self.tasks.iter().map(|record| &record.trace);
        let start = traces().map(|trace| trace.started_at).min();
        let end = traces().map(|trace| trace.completed_at).max();
        match start.zip(end) {
            Some((start, end)) if self.ending != Ending::TimedOut => end.since(start),
            _ => self.wall,
        }
    }

    /// Whether it did the job. Without a check, all that is known is how it ended.
    pub fn has_succeeded(&self) -> bool {
        self.passed.unwrap_or(self.ending == Ending::Finished)
    }

    /// Giving up early is not speed. A run that was cut off counts, or the slowest would be left out.
    pub(super) fn counts_for_speed(&self) -> bool {
        self.has_succeeded() || self.ending == Ending::TimedOut
    }

    /// Those of subagents too.
    pub(super) fn turns(&self) -> impl Iterator<Item = &ModelTurn> {
        self.tasks.iter().flat_map(|it| &it.trace.model_turns)
    }
}
