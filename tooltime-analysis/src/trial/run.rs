//! One run of the agent.

use tooltime_core::{Millis, ModelTurn, TaskRecord, TaskTrace};

/// One run of the agent, from the prompt to its exit.
pub struct Run {
    /// How the agent ended.
    pub exit: Exit,
    /// Whether it had answered, and lived on until the time limit for a command in the background.
    pub has_lingered: bool,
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
pub enum Exit {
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
        let start = self.worked().map(|trace| trace.started_at).min();
        let end = self.worked().map(|trace| trace.completed_at).max();
        match start.zip(end) {
            Some((start, end)) if self.exit != Exit::TimedOut => end.since(start),
            _ => self.wall,
        }
    }

    /// The part of that which is in no task, as when the agent is idle until a command in the background wakes it.
    pub(super) fn time_between_tasks(&self) -> Millis {
        let mut traces = Vec::from_iter(self.worked());
        traces.sort_by_key(|trace| trace.started_at);
        let (mut between, mut reached) = (
            Millis::ZERO,
            traces.first().map(|it| it.started_at).unwrap_or_default(),
        );
        for trace in traces {
            between += trace.started_at.since(reached);
            reached = reached.max(trace.completed_at);
        }
        between
    }

    /// A host may note the end of a command that was left running as a task, in which nothing is done.
    fn worked(&self) -> impl Iterator<Item = &TaskTrace> {
        let traces = self.tasks.iter().map(|record| &record.trace);
        traces.filter(|trace| !trace.model_turns.is_empty() || !trace.calls.is_empty())
    }

    /// Whether it did the job. A check alone cannot say so, since many pass when the agent has done nothing.
    pub fn has_succeeded(&self) -> bool {
        self.exit == Exit::Finished && self.passed != Some(false)
    }

    /// Giving up early is not speed. A run that was cut off counts, or the slowest would be left out.
    pub(super) fn counts_for_speed(&self) -> bool {
        self.has_succeeded() || self.exit == Exit::TimedOut
    }

    /// Those of subagents too.
    pub(super) fn turns(&self) -> impl Iterator<Item = &ModelTurn> {
        self.tasks.iter().flat_map(|it| &it.trace.model_turns)
    }
}
