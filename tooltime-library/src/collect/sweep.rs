//! Reads a history from its start to its end, and lets each task go as soon as nothing more can bear on it.
//!
//! A task's copies, subagents and stored versions all lie at its own time. So once every input that begins before
//! the task's end has been read, its family is whole. Memory then follows how many sessions were open at once, and not
//! how many there have been.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use tooltime_agents::{Losses, ReadOptions};
use tooltime_core::{Millis, Timestamp};

use super::family::{Family, Member, Pending};
use super::input::{Content, Input};
use super::merge::DRIFT;
use super::place::{Placed, Placer};
use super::read::Progress;
use super::records::Records;
use super::{Problem, Sums};

/// An input's first task may begin this long before the input seems to.
const MARGIN: Millis = Millis::new(600_000);
/// How much each thread reads in one round, by [`Input::weight`].
const WEIGHT_OF_A_ROUND: u64 = 1 << 20;

pub(super) struct Sweep<'a> {
    pub options: ReadOptions,
    pub placer: &'a Placer<'a>,
    pub sums: &'a dyn Sums,
    pub progress: Progress<'a>,
}

/// What a sweep gives besides its tasks.
#[derive(Default)]
pub(super) struct Swept {
    pub losses: Losses,
    /// Those of the files of records.
    pub problems: Vec<Problem>,
    pub placed: Placed,
    pub has_transcribed_tasks: bool,
}

enum Job<'a, 'input> {
    /// With its place in the order of preference.
    Read(usize, &'a Input<'input>),
    LetGo(Family<'input>),
}

/// What a job gave.
#[derive(Default)]
struct Done<'input> {
    members: Vec<Member<'input>>,
    losses: Losses,
    problem: Option<Problem>,
    placed: Placed,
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
        let mut queue: Vec<usize> = (0..inputs.len()).collect();
        queue.sort_by_key(|&rank| inputs[rank].began);
        let mut queue = queue.as_slice();

        let is_transcript = |input: &&Input<'_>| matches!(input.content, Content::Transcript(_));
        let (transcript_count, done_count) = (
            inputs.iter().filter(is_transcript).count(),
            AtomicUsize::new(0),
        );
        let count_one = || {
            (self.progress)(
                done_count.fetch_add(1, Ordering::Relaxed) + 1,
                transcript_count,
            )
        };

        let (mut swept, mut pending, mut whole) =
            (Swept::default(), Pending::default(), Vec::new());
        let (mut let_go_until, mut is_in_order) = (None::<Timestamp>, true);
        while !queue.is_empty() || !whole.is_empty() {
            let mut round = next_round(&mut queue, inputs).to_vec();
            // The small jobs come last, so that the threads finish together.
            round.sort_by_key(|&rank| Reverse(inputs[rank].weight));
            let readings = round.iter().map(|&rank| Job::Read(rank, &inputs[rank]));
            let jobs = readings.chain(whole.drain(..).map(Job::LetGo));
            let results: Vec<Done<'_>> = jobs
                .par_bridge()
                .map(|job| self.work(job, &count_one))
                .collect();

            for done in results {
                swept.losses.add(done.losses);
                swept.problems.extend(done.problem);
                swept.placed.add(done.placed);
                for member in done.members {
                    let input = &mut inputs[member.rank];
                    input.began = input.began.min(member.period.first);
                    is_in_order &=
                        let_go_until.is_none_or(|until| member.period.first > until + DRIFT);
                    swept.has_transcribed_tasks |= member.is_transcript();
                    pending.add(member);
                }
            }
            whole = pending.take_whole(queue.first().map(|&next| inputs[next].began - MARGIN));
            let_go_until = let_go_until.max(whole.iter().map(Family::end).max());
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
            Job::Read(rank, input) => match &input.content {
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
                Content::Loaded(records) => self.admit(rank, Records::clone(records), &mut done),
            },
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

/// Takes the next inputs off the queue: at least two for each thread, so that one large one leaves the others work.
fn next_round<'a>(queue: &mut &'a [usize], inputs: &[Input<'_>]) -> &'a [usize] {
    let threads = rayon::current_num_threads();
    let (mut count, mut weight) = (0, 0);
    while count < queue.len()
        && (count < 2 * threads || weight < WEIGHT_OF_A_ROUND * threads as u64)
    {
        weight += inputs[queue[count]].weight;
        count += 1;
    }
    queue.split_off(..count).unwrap_or_default()
}
