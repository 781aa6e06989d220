//! Reads a history from its start to its end, and lets each task go as soon as nothing more can bear on it.
//!
//! A task's copies, subagents and stored versions all lie at its own time. So once every input that begins before
//! the task's end has been read, its family is whole. Memory then follows how many sessions were open at once, and not
//! how many there have been.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use tooltime_agents::ReadOptions;

use super::family::Member;
use super::input::{Content, Input};
use super::place::Placer;
use super::read::Progress;
use super::records::Records;
use super::schedule::{Done, Job, Schedule, Swept};
use super::{Sums, lock};

pub(super) struct Sweep<'a> {
    pub options: ReadOptions,
    pub placer: &'a Placer<'a>,
    pub sums: &'a dyn Sums,
    pub progress: Progress<'a>,
}

impl Sweep<'_> {
    /// `inputs` are in the order of preference.
    pub(super) fn run(&self, mut inputs: Vec<Input<'_>>) -> Swept {
        let (swept, was_in_order) = self.pass(&mut inputs);
        if was_in_order {
            return swept;
        }
        // Some input held older tasks than its start showed, as two joined files may. Now each start is known.
        self.sums.start_again();
        self.pass(&mut inputs).0
    }

    /// Also returns whether every task was read before its time was let go. It corrects each input's start.
    fn pass(&self, inputs: &mut [Input<'_>]) -> (Swept, bool) {
        let is_transcript = |input: &&Input<'_>| matches!(input.content, Content::Transcript(_));
        let transcript_count = inputs.iter().filter(is_transcript).count();
        let done_count = AtomicUsize::new(0);
        let count_one = || {
            (self.progress)(
                done_count.fetch_add(1, Ordering::Relaxed) + 1,
                transcript_count,
            )
        };

        let schedule = Mutex::new(Schedule::new(inputs));
        rayon::broadcast(|_| {
            let mut next = lock(&schedule).next_job();
            while let Some(job) = next {
                let done = self.work(job, &count_one);
                let mut schedule = lock(&schedule);
                schedule.take(done);
                next = schedule.next_job();
            }
        });

        let Schedule {
            swept,
            starts,
            is_in_order,
            ..
        } = schedule
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        for (input, start) in inputs.iter_mut().zip(starts) {
            input.began = start;
        }
        (swept, is_in_order)
    }

    fn work<'input>(&self, job: Job<'_, 'input>, count_one: &(dyn Fn() + Sync)) -> Done<'input> {
        let mut done = Done::default();
        match job {
            Job::LetGo(family) => {
                let records = family.into_tasks(&self.options, self.placer, &mut done.placed);
                self.sums
                    .take(self.placer.keep_wanted(records, &mut done.placed));
            }
            Job::Read(rank, input) => {
                done.read = Some(rank);
                match &input.content {
                    Content::Transcript(transcript) => {
                        let (reading, losses) = transcript.read(&self.options);
                        done.members.extend(Member::of_transcript(rank, reading));
                        done.losses = losses;
                        count_one();
                    }
                    Content::Stretch(file, bytes) => match file.read(bytes) {
                        Ok(records) => self.admit(rank, records, &mut done),
                        Err(problem) => done.problem = Some(problem),
                    },
                    Content::Loaded(records) => {
                        self.admit(rank, Records::clone(records), &mut done)
                    }
                }
            }
        }
        done
    }

    /// The last record first, since a task that was written again comes later.
    fn admit(&self, rank: usize, records: Records, done: &mut Done<'_>) {
        done.losses.skipped_lines = records.skipped_lines;
        for record in records.records.into_iter().rev() {
            let admitted = self.placer.admit(record, &mut done.placed);
            done.members
                .extend(admitted.map(|record| Member::of_record(rank, record)));
        }
    }
}
