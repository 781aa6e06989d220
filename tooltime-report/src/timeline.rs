//! One task as rows of spans, folded to fit.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use tooltime_core::{Call, Finding, Label, Millis, Span, union};
use tooltime_detect::explain;

use crate::analysis::Part;
use crate::entry::short_id;
use crate::format::{count, duration, number, one_line};
use crate::{Entry, Options};

const MAX_DEPTH: usize = 3;
const MAX_NAME_WIDTH: usize = 200;

/// A waterfall of one task: model turns, waits, calls and findings.
#[derive(Debug)]
pub struct Timeline {
    pub(crate) title: String,
    pub(crate) summary: String,
    pub(crate) length: Millis,
    pub(crate) rows: Vec<Row>,
    pub(crate) legend: Vec<Mark>,
    pub(crate) notes: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Row {
    pub name: String,
    pub part: Part,
    /// How many calls it lies inside.
    pub depth: usize,
    pub spans: Vec<Span>,
    pub time: Millis,
    /// The letters of the findings that refer to it.
    pub marks: String,
    pub failed: bool,
    pub inferred: bool,
}

/// A finding, and the letter that marks its calls.
#[derive(Debug)]
pub(crate) struct Mark {
    pub letter: char,
    pub heading: String,
    pub happened: &'static str,
    pub instead: &'static str,
}

/// A call, placed under the outermost call that it lies inside.
struct Placed<'a> {
    call: &'a Call,
    root: u32,
    depth: usize,
    marks: BTreeSet<char>,
}

impl Timeline {
    /// The timeline with at most 40 rows of calls. Beyond that, short neighbours share a row.
    pub fn new(entry: &Entry, options: &Options) -> Self {
        Self::folded_to(40, entry, options)
    }

    pub(crate) fn folded_to(max_rows: usize, entry: &Entry, options: &Options) -> Self {
        let trace = &entry.trace;
        let findings = by_kind(&trace.findings);
        let calls = place(&trace.calls, &findings);
        let groups = fold(&calls, max_rows);

        let lanes = [
            (format!("model, {}", count(trace.turns.len() as u64, "turn")), Part::Model, &trace.turns),
            ("waiting for you".into(), Part::Wait, &trace.waits),
        ];
        let lanes = lanes.into_iter().filter(|(.., spans)| !spans.is_empty());
        let mut rows: Vec<Row> =
            lanes.map(|(name, part, spans)| Row::new(name, part, spans.clone())).collect();
        rows.extend(groups.iter().map(|group| Row::of_calls(group, entry)));

        let mark = |(letter, same): (char, &Vec<&Finding>)| {
            let (code, suspected) = (same[0].code, trace.suspected_time(same.iter().copied()));
            let heading = format!("{code} ({}): {} suspected", same[0].confidence, duration(suspected));
            Mark { letter, heading, happened: explain(code).happened, instead: explain(code).instead }
        };
        let notes = [
            (groups.len() < calls.len()).then(|| "Short neighbouring calls share a row.".into()),
            trace.split.is_none().then(|| "This trace has no record of model turns or waits.".into()),
            (trace.dropped_call_count > 0).then(|| {
                format!("Not drawn: {} beyond the cap.", count(trace.dropped_call_count.into(), "call"))
            }),
        ];
        Self {
            title: format!("Task {}", short_id(&trace.task_id)),
            summary: format!(
                "{}, {}, {}: {} with {}, {} failed",
                trace.host,
                options.clock(trace.started_at),
                trace.outcome,
                duration(trace.task_wall_ms),
                count(trace.call_count(), "call"),
                number(trace.failure_count())
            ),
            length: trace.task_wall_ms,
            rows,
            legend: ('A'..).zip(&findings).map(mark).collect(),
            notes: notes.into_iter().flatten().collect(),
        }
    }
}

impl Row {
    fn new(name: String, part: Part, spans: Vec<Span>) -> Self {
        let time = union(spans.iter().copied());
        Self { name, part, depth: 0, spans, time, marks: String::new(), failed: false, inferred: false }
    }

    fn of_calls(group: &[Placed<'_>], entry: &Entry) -> Self {
        let name = match group {
            [Placed { call, .. }] => {
                let command = entry.commands.get(&call.sequence).map(|text| one_line(text, MAX_NAME_WIDTH));
                command.unwrap_or_else(|| call_name(call).into())
            }
            _ => {
                let mut counts = BTreeMap::<&str, usize>::new();
                group.iter().for_each(|placed| *counts.entry(call_name(placed.call)).or_default() += 1);
                let mut names: Vec<&str> = counts.keys().copied().collect();
                names.sort_by_key(|name| Reverse(counts[name]));
                let more = if names.len() > 3 { ", …" } else { "" };
                format!("{} calls: {}{more}", group.len(), names[..names.len().min(3)].join(", "))
            }
        };
        let marks: BTreeSet<char> = group.iter().flat_map(|placed| &placed.marks).copied().collect();
        Self {
            depth: group.iter().map(|placed| placed.depth).min().unwrap_or_default(),
            marks: marks.into_iter().collect(),
            failed: group.iter().any(|placed| placed.call.is_error),
            inferred: group.iter().any(|placed| placed.call.inferred),
            ..Self::new(name, Part::Tool, group.iter().map(|placed| placed.call.span()).collect())
        }
    }
}

/// The command's label where it says something, or else the tool.
pub(crate) fn call_name(call: &Call) -> &str {
    call.label.filter(|&label| label != Label::OTHER).map_or(call.tool_name.as_str(), |label| label.as_str())
}

/// Findings of the same code and confidence share a letter.
fn by_kind(findings: &[Finding]) -> Vec<Vec<&Finding>> {
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    findings
        .iter()
        .for_each(|finding| kinds.entry((finding.code, finding.confidence)).or_default().push(finding));
    kinds.into_values().collect()
}

fn place<'a>(calls: &'a [Call], findings: &[Vec<&Finding>]) -> Vec<Placed<'a>> {
    let index = |sequence: u32| calls.binary_search_by_key(&sequence, |call| call.sequence).ok();
    let mut placed: Vec<Placed> = Vec::with_capacity(calls.len());
    for call in calls {
        let parent = call.parent.and_then(index).and_then(|parent| placed.get(parent));
        let (root, depth) = parent.map_or((call.sequence, 0), |parent| (parent.root, parent.depth + 1));
        placed.push(Placed { call, root, depth: depth.min(MAX_DEPTH), marks: BTreeSet::new() });
    }
    for (letter, same) in ('A'..).zip(findings) {
        for marked in same.iter().flat_map(|finding| &finding.call_sequences).filter_map(|&it| index(it)) {
            placed[marked].marks.insert(letter);
        }
    }
    placed.sort_by_key(|placed| placed.root);
    placed
}

/// Gives a row each to as many of the most notable calls as fit, and one row to each run of calls between them.
fn fold<'a, 'b>(calls: &'b [Placed<'a>], max_rows: usize) -> Vec<&'b [Placed<'a>]> {
    let mut notable: Vec<usize> = (0..calls.len()).collect();
    // A finding makes a call as notable as one that took four times as long.
    let weight =
        |placed: &Placed| placed.call.duration_ms.get() * if placed.marks.is_empty() { 1 } else { 4 };
    notable.sort_by_key(|&index| Reverse(weight(&calls[index])));

    let mut cuts = BTreeSet::from([0, calls.len()]);
    for index in notable {
        let added = [index, index + 1].into_iter().filter(|cut| !cuts.contains(cut)).count();
        if cuts.len() + added > max_rows + 1 {
            break;
        }
        cuts.extend([index, index + 1]);
    }
    cuts.iter().zip(cuts.iter().skip(1)).map(|(&start, &end)| &calls[start..end]).collect()
}
