//! The timeline of each task as the page carries it, with what the script needs to mark its rows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::Serialize;
use tooltime_analysis::Options;
use tooltime_analysis::figures::tables::model_row;
use tooltime_analysis::figures::{Holder, portions};
use tooltime_core::format::Notation;
use tooltime_core::{Millis, Owner, Span, TaskRecord};

use super::catalogue::Catalogue;
use super::changes::PartsInChanges;
use super::html::Document;
use super::is_default;
use super::ledgers::Ledgers;
use crate::timeline::{
    self, Mark, Row, TURN_COLUMNS, Waterfall, folds, shared_row, turn_figures, turn_precision,
};

/// The waterfalls of a page have at most so many calls and turns in all.
const MOST_STEPS: usize = 50_000;

/// What all waterfalls have in common.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct WaterfallWords {
    /// How many tasks have one. It is in the block `task-` and that task's place.
    count: usize,
    turn_columns: Vec<(&'static str, Notation)>,
}

/// One task's waterfall.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct PageWaterfall {
    length: u64,
    /// Time away and stalls.
    gaps: Vec<Bar>,
    /// The lanes, and then the calls.
    rows: Vec<WaterfallRow>,
    lane_count: usize,
    folds: Vec<Fold>,
    turns: Vec<PageTurn>,
    /// What is not drawn.
    notes: Vec<String>,
}

/// A start and a length, in milliseconds.
type Bar = [u64; 2];

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct WaterfallRow {
    name: String,
    time: String,
    /// By the name of their colour.
    bars: BTreeMap<&'static str, Vec<Bar>>,
    #[serde(default, skip_serializing_if = "is_default")]
    depth: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    remark: String,
    /// But for those of its turns.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    parts: Vec<Part>,
}

/// Some rows that share one.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Fold {
    start: usize,
    end: usize,
    row: WaterfallRow,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct PageTurn {
    /// What it was for.
    name: &'static str,
    /// The place of its model's row in a ledger.
    model: Option<usize>,
    /// The place of its row in the waterfall.
    row: Option<usize>,
    start: u64,
    /// One for each of `turnColumns`.
    figures: Vec<Option<u64>>,
    /// What stands before its time.
    #[serde(default, skip_serializing_if = "is_default")]
    mark: &'static str,
    parts: Vec<Part>,
}

/// A time that counts for some rows of the ledgers.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Part {
    /// A place in the block `sets`, which has the places of those rows.
    set: usize,
    ms: u64,
    /// Whether it is a share of a time that is known only for several calls or turns together.
    #[serde(default, skip_serializing_if = "is_default")]
    is_share: bool,
}

/// For each row of the ledgers, its time in one call, turn or lane, and whether that is a share.
type Times = BTreeMap<usize, (Millis, bool)>;

pub(super) struct Waterfalls<'a> {
    ledgers: &'a Ledgers,
    changes: &'a PartsInChanges<'a>,
    options: &'a Options,
    sets: Catalogue<Vec<usize>>,
}

impl<'a> Waterfalls<'a> {
    pub(super) fn new(
        ledgers: &'a Ledgers,
        changes: &'a PartsInChanges<'a>,
        options: &'a Options,
    ) -> Self {
        Self {
            ledgers,
            changes,
            options,
            sets: Catalogue::default(),
        }
    }

    pub(super) fn write(
        mut self,
        records: &[TaskRecord],
        document: &mut Document,
    ) -> WaterfallWords {
        let kept = slowest_and_newest(records);
        for &place in &kept {
            document.add(&format!("task-{place}"), &self.of(&records[place]));
        }
        document.add("sets", &self.sets.into_list());
        WaterfallWords {
            count: kept.len(),
            turn_columns: TURN_COLUMNS.into(),
        }
    }

    fn of(&mut self, record: &TaskRecord) -> PageWaterfall {
        let trace = &record.trace;
        let waterfall = Waterfall::of(record);
        let (mut rows, legend) = (waterfall.lanes, &waterfall.legend);
        rows.extend(waterfall.host);
        let lane_count = rows.len();
        let fold = |run: Range<usize>| Fold {
            start: lane_count + run.start,
            end: lane_count + run.end,
            row: drawn(&shared_row(&waterfall.calls[run]), legend, Vec::new()),
        };
        let folds = folds(&waterfall.calls, trace.active_time());
        let folds = folds.into_iter().map(fold).collect();
        rows.extend(waterfall.calls);

        let mut row_of = BTreeMap::<Holder, usize>::new();
        for (place, row) in rows.iter().enumerate() {
            row_of.extend(row.holders.iter().map(|&holder| (holder, place)));
        }
        let (of_rows, of_turns) = self.times(record, &row_of, rows.len());
        let mut turns = Vec::with_capacity(of_turns.len());
        for (index, (turn, times)) in trace.model_turns.iter().zip(of_turns).enumerate() {
            turns.push(PageTurn {
                name: turn.purpose.map_or("a turn", |purpose| purpose.as_str()),
                model: self
                    .ledgers
                    .place(&model_row(turn.model.as_ref(), turn.effort)),
                row: row_of.get(&Holder::Own(Owner::Turn(index))).copied(),
                start: turn.span.start().get(),
                figures: turn_figures(turn).into(),
                mark: turn_precision(trace, turn).mark(),
                parts: self.parts(times),
            });
        }
        let rows = rows.iter().zip(of_rows);
        PageWaterfall {
            length: trace.task_wall_ms.get(),
            gaps: waterfall.gaps.into_iter().map(bar).collect(),
            rows: rows
                .map(|(row, times)| drawn(row, legend, self.parts(times)))
                .collect(),
            lane_count,
            folds,
            turns,
            notes: timeline::notes(trace, false),
        }
    }

    /// Those of each row of the waterfall, and those of each turn.
    fn times(
        &self,
        record: &TaskRecord,
        row_of: &BTreeMap<Holder, usize>,
        row_count: usize,
    ) -> (Vec<Times>, Vec<Times>) {
        let mut of_rows = vec![Times::new(); row_count];
        let mut of_turns = vec![Times::new(); record.trace.model_turns.len()];
        let mut all = portions(record, self.options.shows_names);
        all.extend(self.changes.portions(record));
        for portion in all {
            let times = match (portion.holder, row_of.get(&portion.holder)) {
                (Holder::Own(Owner::Turn(index)), _) => &mut of_turns[index],
                (_, Some(&place)) => &mut of_rows[place],
                (_, None) => continue,
            };
            if let Some(row) = self.ledgers.place(&portion.row) {
                let (time, is_share) = times.entry(row).or_default();
                *time += portion.time;
                *is_share |= portion.is_share;
            }
        }
        (of_rows, of_turns)
    }

    /// Most rows of the ledgers have the same time from a call, so those share a part.
    fn parts(&mut self, times: Times) -> Vec<Part> {
        let mut rows_by_time = BTreeMap::<_, Vec<usize>>::new();
        for (row, time) in times {
            rows_by_time.entry(time).or_default().push(row);
        }
        let part = |((time, is_share), rows): ((Millis, bool), _)| Part {
            set: self.sets.index(rows),
            ms: time.get(),
            is_share,
        };
        rows_by_time.into_iter().map(part).collect()
    }
}

/// The places of the tasks that keep their waterfalls. The slowest and the newest get half of the room each.
fn slowest_and_newest(records: &[TaskRecord]) -> BTreeSet<usize> {
    let trace = |place: usize| &records[place].trace;
    let mut slowest = Vec::from_iter(0..records.len());
    let mut newest = slowest.clone();
    slowest.sort_by_key(|&place| Reverse(trace(place).active_time()));
    newest.sort_by_key(|&place| Reverse(trace(place).started_at));

    let (mut kept, mut used) = (BTreeSet::new(), 0);
    for (order, room) in [(slowest, MOST_STEPS / 2), (newest, MOST_STEPS)] {
        for place in order {
            if kept.contains(&place) {
                continue;
            }
            let steps = (trace(place).calls.len() + trace(place).model_turns.len()).max(1);
            if used + steps > room {
                break;
            }
            used += steps;
            kept.insert(place);
        }
    }
    kept
}

fn drawn(row: &Row, legend: &[Mark], parts: Vec<Part>) -> WaterfallRow {
    let own = [
        (row.cause.key(), &row.spans),
        ("unwatched", &row.unwatched),
        ("open", &row.open),
    ];
    let mut spans: BTreeMap<_, _> = own.map(|(ink, spans)| (ink, spans.clone())).into();
    for &(cause, span) in &row.overlays {
        spans.entry(cause.key()).or_default().push(span);
    }
    spans.retain(|_, spans| !spans.is_empty());

    let findings = legend.iter().filter(|it| row.marks.contains(&it.letter));
    let mut remarks = Vec::from_iter(row.details.iter().map(String::as_str));
    remarks.extend(findings.map(|mark| mark.code.as_str()));
    let bars = |(ink, spans): (_, Vec<Span>)| (ink, spans.into_iter().map(bar).collect());
    WaterfallRow {
        name: row.name.clone(),
        time: row.time_in_words(),
        bars: spans.into_iter().map(bars).collect(),
        depth: row.depth,
        remark: remarks.join(", "),
        parts,
    }
}

fn bar(span: Span) -> Bar {
    [span.start().get(), span.duration().get()]
}
