//! Gives the threads of a sweep their jobs: the inputs in order of start, and each family as soon as it is whole.

use tooltime_agents::Losses;
use tooltime_core::Timestamp;

use super::Problem;
use super::family::{Family, Member, Pending};
use super::input::Input;
use super::merge::DRIFT;
use super::place::Placed;

/// How much is read, by [`Input::weight`], before the next look for families that are whole.
const WEIGHT_BETWEEN_LOOKS: u64 = 1 << 20;

/// What a sweep gives besides its tasks.
#[derive(Default)]
pub(super) struct Swept {
    pub losses: Losses,
    /// Those of the files of records.
    pub problems: Vec<Problem>,
    pub placed: Placed,
    pub has_transcribed_tasks: bool,
}

pub(super) enum Job<'a, 'input> {
    /// With its place in the order of preference.
    Read(usize, &'a Input<'input>),
    LetGo(Family<'input>),
}

/// What a job gave.
#[derive(Default)]
pub(super) struct Done<'input> {
    /// The rank of the input that was read.
    pub read: Option<usize>,
    pub members: Vec<Member<'input>>,
    pub losses: Losses,
    pub problem: Option<Problem>,
    pub placed: Placed,
}

pub(super) struct Schedule<'a, 'input> {
    inputs: &'a [Input<'input>],
    /// The ranks of the inputs that no thread has taken, the earliest last.
    unread: Vec<usize>,
    being_read: Vec<usize>,
    pending: Pending<'input>,
    weight_since_look: u64,
    /// How many members the last look left pending.
    left_pending: usize,
    whole: Vec<Family<'input>>,
    let_go_until: Option<Timestamp>,
    pub swept: Swept,
    /// When each input's first task began, as far as is known now.
    pub starts: Vec<Timestamp>,
    /// Whether every task was read before its time was let go.
    pub is_in_order: bool,
}

impl<'a, 'input> Schedule<'a, 'input> {
    pub(super) fn new(inputs: &'a [Input<'input>]) -> Self {
        let mut unread: Vec<usize> = (0..inputs.len()).collect();
        unread.sort_by_key(|&rank| inputs[rank].began);
        unread.reverse();
        Self {
            inputs,
            unread,
            being_read: Vec::new(),
            pending: Pending::default(),
            weight_since_look: 0,
            left_pending: 0,
            whole: Vec::new(),
            let_go_until: None,
            swept: Swept::default(),
            starts: inputs.iter().map(|input| input.began).collect(),
            is_in_order: true,
        }
    }

    /// `None` once the jobs that are under way are the last, apart from those that they lead to.
    pub(super) fn next_job(&mut self) -> Option<Job<'a, 'input>> {
        if let Some(family) = self.whole.pop() {
            return Some(Job::LetGo(family));
        }
        let rank = self.unread.pop()?;
        self.being_read.push(rank);
        Some(Job::Read(rank, &self.inputs[rank]))
    }

    pub(super) fn take(&mut self, done: Done<'input>) {
        self.swept.losses.add(done.losses);
        self.swept.problems.extend(done.problem);
        self.swept.placed.add(done.placed);
        let Some(rank) = done.read else {
            return;
        };
        self.being_read.retain(|&other| other != rank);
        for member in done.members {
            let start = member.period.first;
            self.starts[rank] = self.starts[rank].min(start);
            self.is_in_order &= self.let_go_until.is_none_or(|until| start > until + DRIFT);
            self.swept.has_transcribed_tasks |= member.is_transcript();
            self.pending.add(member);
        }
        self.weight_since_look += self.inputs[rank].weight;
        // A look goes through all that is pending, which in a file that is not in order of time is most of it.
        let has_grown = 2 * self.pending.len() >= 3 * self.left_pending;
        let is_due = self.weight_since_look >= WEIGHT_BETWEEN_LOOKS && has_grown;
        if is_due || self.unread.is_empty() {
            self.look_for_whole_families();
        }
    }

    fn look_for_whole_families(&mut self) {
        self.weight_since_look = 0;
        let to_come = self.being_read.iter().chain(self.unread.last());
        // A copy may seem to begin a little before or after its original.
        let next_start = to_come.map(|&rank| self.inputs[rank].began - DRIFT).min();
        for family in self.pending.take_whole(next_start) {
            self.let_go_until = self.let_go_until.max(Some(family.end()));
            self.whole.push(family);
        }
        self.left_pending = self.pending.len();
    }
}
