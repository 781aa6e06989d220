//! Joins what each file gave into one history.

use crate::dedupe::{self, Overlaps};
use crate::draft::Finished;
use crate::session::Transcript;
use crate::{History, Period, ReadError, adopt, drift};

/// Files come in any order. Their tasks go into one list at once, which each later step works on in place,
/// since the tasks are nearly all of the memory.
#[derive(Default)]
pub(crate) struct Gathered {
    history: History,
    /// Each with the number of its file.
    tasks: Vec<(usize, Finished)>,
    problems: Vec<(usize, ReadError)>,
}

impl Gathered {
    pub(crate) fn add(&mut self, file: usize, mut transcript: Transcript) {
        self.history.skipped_lines += transcript.skipped_lines;
        self.history.dropped = Period::join(self.history.dropped, transcript.dropped);
        for new in transcript.drift {
            drift::add(&mut self.history.drift, new);
        }
        self.problems.extend(
            transcript
                .problems
                .into_iter()
                .map(|problem| (file, problem)),
        );
        while let Some(task) = transcript.tasks.pop() {
            self.tasks.push((file, task));
            // One huge file must not be held twice.
            if transcript.tasks.len().is_multiple_of(1_024) {
                transcript.tasks.shrink_to_fit();
            }
        }
    }

    /// `read_again` reads one of the files without the calls that it shares with others.
    pub(crate) fn finish(
        mut self,
        read_again: impl Fn(usize, &Overlaps) -> Vec<Finished> + Sync,
    ) -> History {
        self.problems.sort_by_key(|&(file, _)| file);
        self.history.problems = self
            .problems
            .into_iter()
            .map(|(_, problem)| problem)
            .collect();
        let mut tasks = dedupe::distinct(self.tasks, read_again);
        tasks.sort_unstable_by(|(a, _), (b, _)| {
            (a.trace.started_at, &a.trace.task_id).cmp(&(b.trace.started_at, &b.trace.task_id))
        });
        self.history.tasks = adopt::nest(tasks);
        self.history
    }
}
