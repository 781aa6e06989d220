//! Sorts turns and commands by the model, effort or version that they had.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use tooltime_core::{
    Agent, Id, Millis, ModelName, ModelTurn, Origin, TaskRecord, TaskTrace, Timestamp,
};

use super::Factor;
use super::stratum::{Metric, Stratum};

/// From 5 ms to 15 ms is three times as long, and nobody feels it. So no time counts as less than this.
pub(super) const LEAST_TIME: Millis = Millis::new(50);

/// Values are compared only within one of these.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct Group {
    pub host: Agent,
    /// Only for efforts.
    pub model: Option<ModelName>,
}

/// All that was done with one model, effort or version.
#[derive(Default)]
pub(super) struct Work<'a> {
    /// `None` where the host does not say.
    pub value: Option<&'a str>,
    pub tasks: Vec<&'a TaskRecord>,
    /// How many turns each task had that a prompt began with this value.
    pub turn_counts: Vec<usize>,
    pub times: BTreeMap<Metric, Times<'a>>,
}

#[derive(Default)]
pub(super) struct Times<'a> {
    /// With those that are like no other.
    pub total: Millis,
    pub strata: BTreeMap<Stratum<'a>, BTreeMap<&'a Id, Cell>>,
}

/// The times of one session in one stratum.
#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    pub count: u64,
    pub inferred_count: u64,
    pub total: Millis,
    pub log_sum: f64,
}

/// One side of a comparison: the work of one value, or of several versions.
#[derive(Clone)]
pub(super) struct Side<'a> {
    pub works: Vec<&'a Work<'a>>,
}

pub(super) fn sort(records: &[TaskRecord], by: Factor) -> BTreeMap<Group, Vec<Work<'_>>> {
    let mut sorter = Sorter {
        by,
        groups: BTreeMap::new(),
    };
    for record in records {
        sorter.add_turns(record);
        sorter.add_commands(record);
        if by == Factor::Version {
            sorter.add_host_time(record);
        }
    }
    let groups = sorter.groups.into_iter();
    groups
        .map(|(group, works)| (group, works.into_values().collect()))
        .collect()
}

struct Sorter<'a> {
    by: Factor,
    groups: BTreeMap<Group, BTreeMap<Option<&'a str>, Work<'a>>>,
}

impl<'a> Sorter<'a> {
    fn add_turns(&mut self, record: &'a TaskRecord) {
        let by = self.by;
        for turn in &record.trace.model_turns {
            let stratum = Stratum::of_turn(record, turn, by);
            let work = self.work_of(record, Some(turn));
            let cell = Cell::of(turn.span.duration());
            work.add(Metric::Turn, record, stratum, cell);
            let narrower = stratum.zip(turn.tokens.output);
            let narrower = narrower.map(|(stratum, tokens)| stratum.with_output(tokens));
            work.add(Metric::SameOutput, record, narrower, cell);
        }
        let first = record.trace.own_turns().next();
        if first.is_some() && record.trace.origin == Origin::Prompt {
            self.work_of(record, first)
                .turn_counts
                .push(turn_count(&record.trace));
        }
    }

    fn add_commands(&mut self, record: &'a TaskRecord) {
        let trace = &record.trace;
        for command in trace.folded_calls() {
            let call = command.call;
            if call.label.is_none() {
                continue;
            }
            let turn = call.turn.and_then(|at| trace.model_turns.get(at as usize));
            let cell = Cell {
                inferred_count: call.is_inferred().into(),
                ..Cell::of(command.run_ms)
            };
            let stratum = Stratum::of_command(record, &command);
            let work = self.work_of(record, turn);
            work.add(Metric::Command, record, stratum, cell);
        }
    }

    fn add_host_time(&mut self, record: &'a TaskRecord) {
        let trace = &record.trace;
        let turn_count = turn_count(trace) as u64;
        let Some(causes) = trace.causes.filter(|_| turn_count > 0) else {
            return;
        };
        // A review is the work of a model, and depends on the commands that it is given.
        let cell = Cell::of(causes.host_ms - causes.review_ms);
        let stratum = Stratum::of_task(record, turn_count);
        let work = self.work_of(record, None);
        work.add(Metric::HostTime, record, Some(stratum), cell);
    }

    fn work_of(&mut self, record: &'a TaskRecord, turn: Option<&'a ModelTurn>) -> &mut Work<'a> {
        let model = turn.and_then(|turn| turn.model.as_ref());
        let value = match self.by {
            Factor::Model => model.map(ModelName::as_str),
            Factor::Effort => turn.and_then(|turn| Some(turn.effort?.as_str())),
            Factor::Version => record.trace.host_version.as_ref().map(|it| it.as_str()),
        };
        let group = Group {
            host: record.trace.host,
            model: model.filter(|_| self.by == Factor::Effort).cloned(),
        };
        let works = self.groups.entry(group).or_default();
        let work = works.entry(value).or_default();
        work.value = value;
        let last = work.tasks.last();
        if !last.is_some_and(|&last| std::ptr::eq(last, record)) {
            work.tasks.push(record);
        }
        work
    }
}

/// Of a task beyond the cap, it is the cap.
fn turn_count(trace: &TaskTrace) -> usize {
    trace.own_turns().count() + trace.dropped_turns.len()
}

impl<'a> Work<'a> {
    fn add(
        &mut self,
        metric: Metric,
        record: &'a TaskRecord,
        stratum: Option<Stratum<'a>>,
        cell: Cell,
    ) {
        let trace = &record.trace;
        let times = self.times.entry(metric).or_default();
        times.total += cell.total;
        if let Some(stratum) = stratum.filter(|_| !trace.clock_stepped) {
            let sessions = times.strata.entry(stratum).or_default();
            sessions.entry(&trace.session_id).or_default().add(cell);
        }
    }
}

impl Cell {
    fn of(time: Millis) -> Self {
        Self {
            count: 1,
            inferred_count: 0,
            total: time,
            log_sum: (time.max(LEAST_TIME).get() as f64).ln(),
        }
    }

    pub(super) fn add(&mut self, other: Self) {
        self.count += other.count;
        self.inferred_count += other.inferred_count;
        self.total += other.total;
        self.log_sum += other.log_sum;
    }
}

impl<'a> Side<'a> {
    pub(super) fn of(works: impl IntoIterator<Item = &'a Work<'a>>) -> Self {
        Self {
            works: works.into_iter().collect(),
        }
    }

    pub(super) fn tasks(&self) -> impl Iterator<Item = &'a TaskRecord> {
        let works = self.works.iter();
        works.flat_map(|work| work.tasks.iter().copied())
    }

    pub(super) fn session_count(&self) -> usize {
        let sessions = self.tasks().map(|record| &record.trace.session_id);
        sessions.collect::<BTreeSet<_>>().len()
    }

    /// When each session began to work on this side.
    pub(super) fn starts(&self) -> BTreeMap<&'a Id, Timestamp> {
        let mut starts = BTreeMap::new();
        for trace in self.tasks().map(|record| &record.trace) {
            let start = starts.entry(&trace.session_id).or_insert(trace.started_at);
            *start = trace.started_at.min(*start);
        }
        starts
    }

    pub(super) fn times(&self, metric: Metric) -> impl Iterator<Item = &'a Times<'a>> {
        let works = self.works.iter();
        works.filter_map(move |work| work.times.get(&metric))
    }
}
