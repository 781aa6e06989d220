//! Finds out which transcripts and stored tasks must be looked at together.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tooltime_agents::{Period, ReadOptions, Reading, Settled, Tie, settle};
use tooltime_core::{Id, Provenance, TaskRecord, Timestamp};

use super::merge::{DRIFT, did_the_same, merge};
use super::place::{Placed, Placer};
use super::sets::Sets;

/// All of one transcript, or one task from anywhere else.
pub(super) struct Member<'a> {
    /// Its input's place in the order of preference.
    pub rank: usize,
    /// From the start of its first task to the end of its last.
    pub period: Period,
    tasks: Tasks<'a>,
}

enum Tasks<'a> {
    Transcribed(Box<Reading<'a>>),
    Record(Box<TaskRecord>),
}

/// Members that may hold the same work, and that no other can.
pub(super) struct Family<'a>(Vec<Member<'a>>);

/// What has been read and not yet let go.
#[derive(Default)]
pub(super) struct Pending<'a>(Vec<Member<'a>>);

impl<'a> Member<'a> {
    /// `None` if it has no task.
    pub(super) fn of_transcript(rank: usize, reading: Reading<'a>) -> Option<Self> {
        let periods = reading
            .tasks()
            .iter()
            .map(|task| Some(period_of(&task.record)));
        Some(Self {
            rank,
            period: periods.fold(None, Period::join)?,
            tasks: Tasks::Transcribed(reading.into()),
        })
    }

    pub(super) fn of_record(rank: usize, record: TaskRecord) -> Self {
        Self {
            rank,
            period: period_of(&record),
            tasks: Tasks::Record(record.into()),
        }
    }

    pub(super) fn is_transcript(&self) -> bool {
        matches!(self.tasks, Tasks::Transcribed(_))
    }

    fn records(&self) -> impl Iterator<Item = &TaskRecord> {
        let (transcribed, other) = match &self.tasks {
            Tasks::Transcribed(reading) => (reading.tasks(), None),
            Tasks::Record(record) => (&[][..], Some(&**record)),
        };
        transcribed.iter().map(|task| &task.record).chain(other)
    }
}

fn period_of(record: &TaskRecord) -> Period {
    let trace = &record.trace;
    Period {
        first: trace.started_at,
        last: trace.completed_at.max(trace.started_at),
    }
}

impl<'a> Pending<'a> {
    pub(super) fn add(&mut self, member: Member<'a>) {
        self.0.push(member);
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// Takes out the families that were over before the instant from which on tasks are still to come, if any are.
    pub(super) fn take_whole(&mut self, still_to_come: Option<Timestamp>) -> Vec<Family<'a>> {
        let is_over =
            |member: &Member<'_>| still_to_come.is_none_or(|from| member.period.last < from);
        if !self.0.iter().any(is_over) {
            return Vec::new();
        }
        let mut sets = Sets::new(self.0.len());
        self.join_by_ties(&mut sets);
        if !self.0.iter().all(Member::is_transcript) {
            self.join_by_session(&mut sets);
            self.join_by_looks(&mut sets);
        }
        let mut families = BTreeMap::<usize, Vec<Member<'a>>>::new();
        for (index, member) in self.0.drain(..).enumerate() {
            families.entry(sets.find(index)).or_default().push(member);
        }
        let mut whole = Vec::new();
        for mut members in families.into_values() {
            if members.iter().all(is_over) {
                members.sort_by_key(|member| member.rank);
                whole.push(Family(members));
            } else {
                self.0.append(&mut members);
            }
        }
        whole
    }

    /// Copies of a call, a subagent and its parent, and versions of a task.
    fn join_by_ties(&self, sets: &mut Sets) {
        let mut first_with = FxHashMap::<Tie, usize>::default();
        for (index, member) in self.0.iter().enumerate() {
            let mut join = |tie| sets.join(*first_with.entry(tie).or_insert(index), index);
            match &member.tasks {
                Tasks::Transcribed(reading) => reading
                    .tasks()
                    .iter()
                    .flat_map(|task| task.ties())
                    .for_each(join),
                Tasks::Record(record) => join(Tie::of(&record.trace.task_id)),
            }
        }
    }

    /// A live recording has other ids than its transcript, or than an export of that. Only the session is the same.
    fn join_by_session(&self, sets: &mut Sets) {
        let mut sessions = FxHashMap::<&Id, Vec<(usize, &TaskRecord)>>::default();
        for (index, record) in self
            .records()
            .filter(|(_, it)| it.provenance != Provenance::Envelope)
        {
            sessions
                .entry(&record.trace.session_id)
                .or_default()
                .push((index, record));
        }
        for tasks in sessions.values() {
            // Stored tasks of one kind do not bear on each other, so a long session need not be held whole.
            let kind = |record: &TaskRecord| (record.is_stored(), record.trace.mode.is_some());
            let (first, first_record) = tasks[0];
            if tasks
                .iter()
                .any(|(_, record)| kind(record) != kind(first_record))
            {
                tasks.iter().for_each(|&(index, _)| sets.join(first, index));
            }
        }
    }

    /// An envelope has no ids, and a fork gives new ones.
    fn join_by_looks(&self, sets: &mut Sets) {
        let mut all: Vec<(usize, &TaskRecord)> = self.records().collect();
        all.sort_unstable_by_key(|(_, record)| record.trace.started_at);
        for (position, &(index, record)) in all.iter().enumerate() {
            let is_near = |(_, other): &&(usize, &TaskRecord)| {
                other.trace.started_at <= record.trace.started_at + DRIFT
            };
            for &(other_index, other) in all[position + 1..].iter().take_while(is_near) {
                if sets.find(index) != sets.find(other_index)
                    && did_the_same(&record.trace, &other.trace)
                {
                    sets.join(index, other_index);
                }
            }
        }
    }

    /// Every task, with the position of its member.
    fn records(&self) -> impl Iterator<Item = (usize, &TaskRecord)> {
        let members = self.0.iter().enumerate();
        members.flat_map(|(index, member)| member.records().map(move |record| (index, record)))
    }
}

impl Family<'_> {
    pub(super) fn end(&self) -> Timestamp {
        self.0
            .iter()
            .map(|member| member.period.last)
            .max()
            .unwrap_or_default()
    }

    /// Each of its tasks once, with its project.
    pub(super) fn into_tasks(
        self,
        options: &ReadOptions,
        placer: &Placer<'_>,
        placed: &mut Placed,
    ) -> Vec<TaskRecord> {
        let (mut readings, mut records) = (Vec::new(), Vec::new());
        for member in self.0 {
            match member.tasks {
                Tasks::Transcribed(reading) => readings.push(*reading),
                Tasks::Record(record) => records.push(*record),
            }
        }
        let Settled { mut tasks, adopted } = settle(readings, options);
        placer.give_projects(&mut tasks, placed);
        // A hook may have stored a subagent's task before its parent came to wait for it.
        records.retain(|record| !adopted.contains(&record.trace.task_id));
        if records.is_empty() {
            return tasks;
        }
        records.append(&mut tasks);
        merge(records)
    }
}
