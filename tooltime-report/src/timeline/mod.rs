//! One task as rows of spans, folded to fit.

mod calls;
mod fold;
mod lanes;
mod row;
mod session;
mod turns;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use tooltime_analysis::figures::{Cause, Totals, avoidable_time_of, main_model};
use tooltime_analysis::{Options, ProjectNames};
use tooltime_core::format::{count, duration, number};
use tooltime_core::{Finding, FindingCode, Millis, ModelTurn, Origin, Span, TaskRecord, TaskTrace};
use tooltime_detect::explain;

pub(crate) use self::fold::{folds, shared_row};
pub(crate) use self::row::{Precision, Row};
pub(crate) use self::session::{context_sizes, growth};
use self::turns::turn_table;
pub(crate) use self::turns::{TURN_COLUMNS, turn_figures, turn_precision};
use crate::View;
use crate::format::short_id;
use crate::outline::Table;
use crate::resume::{cd_command, resume_command};

const CAUSES_SHOWN: usize = 4;

/// A waterfall of one task, with its turns, waits, calls and findings, or of one session, with its tasks.
pub struct Timeline {
    pub(crate) title: String,
    /// Its prompt, title and branch, if they were asked for.
    pub(crate) about: Vec<String>,
    pub(crate) summary: String,
    /// The largest causes of its active time.
    pub(crate) shares: String,
    /// Its project, session and model.
    pub(crate) origin: String,
    /// The commands that resume its session.
    pub(crate) resume: Vec<String>,
    pub(crate) length: Millis,
    /// Time away and stalls, in order and apart. An axis may leave them out.
    pub(crate) gaps: Vec<Span>,
    pub(crate) rows: Vec<Row>,
    /// The size of the context in tokens, from each of these offsets on.
    pub(crate) context: Vec<(Millis, u32)>,
    /// Why it took so long.
    pub(crate) reasons: String,
    /// A task's turns, if details were asked for, or a session's commands and tools.
    pub(crate) table: Option<Table>,
    pub(crate) legend: Vec<Mark>,
    pub(crate) notes: Vec<String>,
}

// Its rows may hold commands, and `resume` a path.
impl fmt::Debug for Timeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Timeline")
            .field("title", &self.title)
            .finish_non_exhaustive()
    }
}

/// A finding, and the letter that marks its calls.
#[derive(Debug)]
pub(crate) struct Mark {
    pub letter: char,
    pub code: FindingCode,
    pub heading: String,
    pub happened: &'static str,
    pub instead: &'static str,
}

/// All rows of one task, before any is folded.
pub(crate) struct Waterfall {
    pub lanes: Vec<Row>,
    /// The lane of the host's own work, which only a waterfall in full has.
    pub host: Option<Row>,
    pub calls: Vec<Row>,
    pub legend: Vec<Mark>,
    /// Time away and stalls, in order and apart.
    pub gaps: Vec<Span>,
}

impl Waterfall {
    pub(crate) fn of(record: &TaskRecord) -> Self {
        let trace = &record.trace;
        let findings = by_kind(&trace.findings);
        let mut marks = BTreeMap::<u32, BTreeSet<char>>::new();
        for (letter, same) in ('A'..).zip(&findings) {
            for &sequence in same.iter().flat_map(|finding| &finding.call_sequences) {
                marks.entry(sequence).or_default().insert(letter);
            }
        }
        let mark = |(letter, same): (char, &Vec<&Finding>)| {
            let (code, avoidable) = (same[0].code, avoidable_time_of(trace, same.iter().copied()));
            let heading = format!(
                "{code} ({}): {} avoidable",
                same[0].confidence,
                duration(avoidable)
            );
            Mark {
                letter,
                code,
                heading,
                happened: explain(code).happened,
                instead: explain(code).instead,
            }
        };
        Self {
            lanes: lanes::of(trace),
            host: lanes::of_the_host(trace),
            calls: calls::rows(record, marks),
            legend: ('A'..).zip(&findings).map(mark).collect(),
            gaps: lanes::gaps(trace),
        }
    }
}

impl Timeline {
    /// The timeline with about 40 rows of calls, besides those of subagents. Beyond that, short neighbours share a row.
    ///
    /// With [details](View::details) it has a row for every call, and a table of the turns.
    pub fn new(record: &TaskRecord, view: &View) -> Self {
        let (options, trace) = (&view.options, &record.trace);
        let waterfall = Waterfall::of(record);
        let mut rows = waterfall.lanes;
        let mut shared = Vec::new();
        if view.details {
            rows.extend(waterfall.host);
        } else {
            shared = folds(&waterfall.calls, trace.active_time());
        }
        rows.extend(fold::folded(&waterfall.calls, &shared));
        Self {
            title: format!("Task {}", short_id(&trace.task_id)),
            summary: summary(trace, options),
            about: about(record, options.prompt(record), options),
            shares: shares(&Totals::of(trace)),
            origin: origin(record, options),
            resume: resume(record, options),
            context: Vec::new(),
            reasons: String::new(),
            length: trace.task_wall_ms,
            gaps: waterfall.gaps,
            rows,
            table: (view.details && trace.model_turns.iter().any(ModelTurn::is_described))
                .then(|| turn_table(trace)),
            legend: waterfall.legend,
            notes: notes(trace, !shared.is_empty()),
        }
    }
}

fn summary(trace: &TaskTrace, options: &Options) -> String {
    let mut time = duration(trace.task_wall_ms);
    if trace.active_time() < trace.task_wall_ms {
        time = format!("{time} ({} active)", duration(trace.active_time()));
    }
    format!(
        "{}, {}, {}: {time} with {}, {} failed",
        trace.host,
        options.clock(trace.started_at),
        trace.outcome_word(),
        count(trace.call_count(), "call"),
        number(trace.failure_count())
    )
}

fn resume(record: &TaskRecord, options: &Options) -> Vec<String> {
    let Some(resume) = resume_command(record, options.agents) else {
        return Vec::new();
    };
    let cd = cd_command(record).filter(|_| options.project_names);
    cd.into_iter().chain([resume]).collect()
}

fn about(record: &TaskRecord, prompt: Option<String>, options: &Options) -> Vec<String> {
    let about = record.about.as_deref();
    let lines = [
        ("Prompt", prompt),
        (
            "Title",
            options.shown(about.and_then(|it| it.title.as_ref())),
        ),
        (
            "Branch",
            options.shown(about.and_then(|it| it.branch.as_ref())),
        ),
    ];
    let line = |(name, text): (&str, Option<String>)| Some(format!("{name}: {}", text?));
    lines.into_iter().filter_map(line).collect()
}

fn shares(totals: &Totals) -> String {
    let share = |(cause, _): (Cause, Millis)| format!("{} {}", cause.name(), totals.share(cause));
    totals
        .ranked_causes()
        .into_iter()
        .take(CAUSES_SHOWN)
        .map(share)
        .collect::<Vec<_>>()
        .join(", ")
}

fn origin(record: &TaskRecord, options: &Options) -> String {
    match record.trace.origin {
        Origin::Prompt => whose(record, options),
        origin => format!("{}, origin {origin}", whose(record, options)),
    }
}

fn whose(record: &TaskRecord, options: &Options) -> String {
    let trace = &record.trace;
    let names = ProjectNames::of(std::slice::from_ref(record), options);
    let parts = [
        Some(format!("Session {}", trace.session_id)),
        record
            .project
            .as_ref()
            .map(|key| format!("project {}", names.label(key))),
        record.tag.as_ref().map(|tag| format!("tag {tag}")),
        main_model(trace).map(|model| format!("model {model}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub(crate) fn notes(trace: &TaskTrace, is_folded: bool) -> Vec<String> {
    let calls = |number: u32| count(number.into(), "call");
    let notes = [
        is_folded.then(|| "Short neighbouring calls share a row.".into()),
        trace
            .causes
            .is_none()
            .then(|| "This trace has no record of model turns or waits.".into()),
        (trace.dropped_call_count > 0).then(|| {
            format!(
                "Not drawn: {} beyond the cap.",
                calls(trace.dropped_call_count)
            )
        }),
        (trace.unfinished_call_count > 0).then(|| {
            format!(
                "Not drawn: {} that never got a result.",
                calls(trace.unfinished_call_count)
            )
        }),
    ];
    notes.into_iter().flatten().collect()
}

/// Findings of the same code and confidence share a letter.
fn by_kind(findings: &[Finding]) -> Vec<Vec<&Finding>> {
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for finding in findings {
        kinds
            .entry((finding.code, finding.confidence))
            .or_default()
            .push(finding);
    }
    kinds.into_values().collect()
}
