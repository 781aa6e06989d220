//! A row for each call, or for each task. A column keeps its place from one release to the next.

use std::collections::BTreeMap;
use std::io::{self, Write};

use tooltime_analysis::figures::{ApprovalCharge, TaskRow, approval_charges};
use tooltime_analysis::{Options, ProjectNames};
use tooltime_core::format::printable;
use tooltime_core::{Call, Causes, Id, Millis, ModelTurn, TaskRecord, TaskTrace};

use super::finding_codes;

/// What the columns of a call are taken from.
struct CallLine<'a> {
    record: &'a TaskRecord,
    trace: &'a TaskTrace,
    project: Option<&'a str>,
    call: &'a Call,
    own_time: Millis,
    codes: &'a [&'a str],
    approval: Option<&'a ApprovalCharge<'a>>,
    turn: Option<&'a ModelTurn>,
}

struct TaskLine<'a> {
    trace: &'a TaskTrace,
    project: Option<String>,
    row: TaskRow,
}

impl TaskLine<'_> {
    fn cause(&self, time: fn(Causes) -> Millis) -> String {
        optional(self.trace.causes.map(time).map(millis))
    }
}

type CallColumn = (&'static str, fn(&CallLine<'_>) -> String);
type TaskColumn = (&'static str, fn(&TaskLine<'_>) -> String);

/// This column is left out unless a task has commands.
const COMMAND: &str = "command";

#[rustfmt::skip]
const CALL_COLUMNS: &[CallColumn] = &[
    ("taskId", |it| text(it.trace.task_id.as_str())),
    ("sessionId", |it| text(it.trace.session_id.as_str())),
    ("host", |it| it.trace.host.to_string()),
    ("project", |it| optional_text(it.project)),
    ("mode", |it| optional(it.trace.mode)),
    ("startedAt", |it| (it.trace.started_at + it.call.start_offset_ms).to_string()),
    ("sequence", |it| it.call.sequence.to_string()),
    ("parent", |it| optional(it.call.parent)),
    ("toolName", |it| it.call.tool_name.to_string()),
    ("label", |it| optional(it.call.label.map(|label| label.as_str()))),
    ("family", |it| it.call.family.to_string()),
    ("operation", |it| it.call.operation.to_string()),
    ("scope", |it| optional(it.call.scope)),
    ("mutates", |it| it.call.mutates.to_string()),
    ("startOffsetMs", |it| millis(it.call.start_offset_ms)),
    ("durationMs", |it| millis(it.call.duration_ms)),
    ("runMs", |it| optional(it.call.run_ms.map(millis))),
    ("inferred", |it| it.call.is_inferred().to_string()),
    ("isError", |it| it.call.is_error.to_string()),
    ("resultKind", |it| it.call.result_kind.to_string()),
    ("findings", |it| it.codes.join(" ")),
    (COMMAND, |it| optional_text(it.record.commands.get(&it.call.sequence))),
    ("projectKey", |it| optional_text(it.record.project.as_ref().map(Id::as_str))),
    ("tag", |it| optional_text(it.record.tag.as_ref())),
    ("origin", |it| it.trace.origin.to_string()),
    ("continues", |it| optional(it.call.continues)),
    ("timing", |it| it.call.timing.to_string()),
    ("ownMs", |it| millis(it.own_time)),
    ("processMs", |it| optional(it.call.process_ms.map(millis))),
    ("unclearMs", |it| millis(it.call.unclear_ms)),
    ("approvalMs", |it| optional(it.approval.map(|charge| millis(charge.wait)))),
    ("awayMs", |it| optional(it.approval.map(|charge| millis(charge.away)))),
    ("refused", |it| optional(it.approval.map(|charge| charge.approval.refused))),
    ("approvalInferred", |it| optional(it.approval.map(|charge| charge.approval.inferred))),
    ("model", |it| optional(it.turn.and_then(|turn| turn.model.as_ref()))),
    ("effort", |it| optional(it.turn.and_then(|turn| turn.effort))),
];

#[rustfmt::skip]
const TASK_COLUMNS: &[TaskColumn] = &[
    ("taskId", |it| text(it.trace.task_id.as_str())),
    ("sessionId", |it| text(it.trace.session_id.as_str())),
    ("host", |it| it.trace.host.to_string()),
    ("project", |it| optional_text(it.project.as_ref())),
    ("projectKey", |it| optional_text(it.row.project_key.as_ref().map(Id::as_str))),
    ("tag", |it| optional_text(it.row.tag.as_ref())),
    ("mode", |it| optional(it.trace.mode)),
    ("origin", |it| it.trace.origin.to_string()),
    ("outcome", |it| optional(it.trace.outcome)),
    ("startedAt", |it| it.trace.started_at.to_string()),
    ("model", |it| optional(it.row.model.as_ref())),
    ("callCount", |it| it.row.totals.call_count.to_string()),
    ("failureCount", |it| it.row.totals.failure_count.to_string()),
    ("turnCount", |it| optional(it.trace.causes.map(|_| it.trace.turn_spans().len()))),
    ("findings", |it| Vec::from_iter(it.row.finding_codes.iter().map(|code| code.as_str())).join(" ")),
    ("taskWallMs", |it| millis(it.trace.task_wall_ms)),
    ("toolWallMs", |it| millis(it.trace.tool_wall_ms)),
    ("toolCallMs", |it| millis(it.trace.tool_call_ms)),
    ("suspectedWasteMs", |it| millis(it.trace.suspected_waste_ms)),
    ("avoidableMs", |it| millis(it.row.totals.avoidable_ms)),
    ("activeMs", |it| millis(it.row.totals.active_ms)),
    ("modelMs", |it| it.cause(|causes| causes.model_ms)),
    ("toolMs", |it| it.cause(|causes| causes.tool_ms)),
    ("unclearMs", |it| it.cause(|causes| causes.unclear_ms)),
    ("approvalMs", |it| it.cause(|causes| causes.approval_ms)),
    ("questionMs", |it| it.cause(|causes| causes.question_ms)),
    ("hookMs", |it| it.cause(|causes| causes.hook_ms)),
    ("retryMs", |it| it.cause(|causes| causes.retry_ms)),
    ("compactionMs", |it| it.cause(|causes| causes.compaction_ms)),
    ("hostMs", |it| it.cause(|causes| causes.host_ms)),
    ("awayMs", |it| it.cause(|causes| causes.away_ms)),
    ("stallMs", |it| it.cause(|causes| causes.stall_ms)),
    ("reviewMs", |it| it.cause(|causes| causes.review_ms)),
];

/// Writes a header and a row for each stored call.
pub fn write_calls_csv(
    records: &[TaskRecord],
    options: &Options,
    out: impl Write,
) -> io::Result<()> {
    let has_commands = records.iter().any(|record| !record.commands.is_empty());
    let columns = || {
        CALL_COLUMNS
            .iter()
            .filter(|&&(name, _)| has_commands || name != COMMAND)
    };
    let mut writer = csv::Writer::from_writer(out);
    writer
        .write_record(columns().map(|(name, _)| name))
        .map_err(cause)?;
    let names = ProjectNames::of(records, options);
    for record in records {
        let trace = &record.trace;
        let project = record.project.as_ref().map(|key| names.label(key));
        let codes = finding_codes(trace);
        let approvals: BTreeMap<u32, ApprovalCharge> = approval_charges(trace)
            .into_iter()
            .map(|charge| (charge.call.sequence, charge))
            .collect();
        for (call, own_time) in trace.calls.iter().zip(trace.own_times()) {
            let line = CallLine {
                record,
                trace,
                project: project.as_deref(),
                call,
                own_time,
                codes: codes.get(&call.sequence).map_or(&[], Vec::as_slice),
                approval: approvals.get(&call.sequence),
                turn: call
                    .turn
                    .and_then(|turn| trace.model_turns.get(turn as usize)),
            };
            writer
                .write_record(columns().map(|(_, cell)| cell(&line)))
                .map_err(cause)?;
        }
    }
    writer.flush()
}

/// Writes a header and a row for each task, with its causes. Those of a task that has none are empty.
pub fn write_tasks_csv(
    records: &[TaskRecord],
    options: &Options,
    out: impl Write,
) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer
        .write_record(TASK_COLUMNS.iter().map(|(name, _)| name))
        .map_err(cause)?;
    let names = ProjectNames::of(records, options);
    for record in records {
        let line = TaskLine {
            trace: &record.trace,
            project: record.project.as_ref().map(|key| names.label(key)),
            row: TaskRow::of(record),
        };
        let cells = TASK_COLUMNS.iter().map(|(_, cell)| cell(&line));
        writer.write_record(cells).map_err(cause)?;
    }
    writer.flush()
}

fn millis(time: Millis) -> String {
    time.get().to_string()
}

fn optional_text(value: Option<impl AsRef<str>>) -> String {
    optional(value.map(|value| text(value.as_ref())))
}

fn optional(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// A spreadsheet runs a cell that starts like a formula. Where it splits on `;`, any part may become a cell.
fn text(cell: &str) -> String {
    let guard = |part: &str| {
        let is_formula = part
            .trim_start_matches([' ', '"'])
            .starts_with(['=', '+', '-', '@']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    printable(cell).split_inclusive(';').map(guard).collect()
}

/// Keeps the kind of an I/O error, so that the caller can tell a closed pipe.
fn cause(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(inner) => io::Error::new(inner.kind(), error),
        _ => error.into(),
    }
}
