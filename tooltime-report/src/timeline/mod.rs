//! One task as rows of spans, folded to fit.

mod rows;

use std::collections::{BTreeMap, BTreeSet};

use tooltime_core::{Finding, Millis};
use tooltime_detect::explain;

pub(crate) use self::rows::Row;
use crate::analysis::Part;
use crate::entry::short_id;
use crate::format::{count, duration, number};
use crate::{Entry, Options};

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

/// A finding, and the letter that marks its calls.
#[derive(Debug)]
pub(crate) struct Mark {
    pub letter: char,
    pub heading: String,
    pub happened: &'static str,
    pub instead: &'static str,
}

impl Timeline {
    /// The timeline with at most 40 rows of calls. Beyond that, short neighbours share a row.
    pub fn new(entry: &Entry, options: &Options) -> Self {
        Self::folded_to(40, entry, options)
    }

    pub(crate) fn folded_to(max_rows: usize, entry: &Entry, options: &Options) -> Self {
        let trace = &entry.trace;
        let findings = by_kind(&trace.findings);
        let mut marks = BTreeMap::<u32, BTreeSet<char>>::new();
        for (letter, same) in ('A'..).zip(&findings) {
            for &sequence in same.iter().flat_map(|finding| &finding.call_sequences) {
                marks.entry(sequence).or_default().insert(letter);
            }
        }
        let calls = rows::of_calls(entry, marks);
        let is_folded = calls.len() > max_rows;
        let mut calls = rows::fold(calls, max_rows, trace.task_wall_ms);
        rows::mark_waits(&mut calls, &trace.waits);

        let lanes = [
            (format!("model, {}", count(trace.turns.len() as u64, "turn")), Part::Model, &trace.turns),
            ("waiting for you".into(), Part::Wait, &trace.waits),
        ];
        let lanes = lanes.into_iter().filter(|(.., spans)| !spans.is_empty());
        let mut rows: Vec<Row> =
            lanes.map(|(name, part, spans)| Row::new(name, part, spans.clone())).collect();
        rows.extend(calls);

        let mark = |(letter, same): (char, &Vec<&Finding>)| {
            let (code, suspected) = (same[0].code, trace.suspected_time(same.iter().copied()));
            let heading = format!("{code} ({}): {} suspected", same[0].confidence, duration(suspected));
            Mark { letter, heading, happened: explain(code).happened, instead: explain(code).instead }
        };
        let notes = [
            is_folded.then(|| "Short neighbouring calls share a row.".into()),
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

/// Findings of the same code and confidence share a letter.
fn by_kind(findings: &[Finding]) -> Vec<Vec<&Finding>> {
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    findings
        .iter()
        .for_each(|finding| kinds.entry((finding.code, finding.confidence)).or_default().push(finding));
    kinds.into_values().collect()
}
