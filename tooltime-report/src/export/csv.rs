//! A row for each call, or for each task.

use std::collections::BTreeMap;
use std::io::{self, Write};

use tooltime_core::format::printable;
use tooltime_core::{Call, Millis};

use super::finding_codes;
use crate::analysis::{ApprovalCharge, Cause, TaskRow, approval_charges};
use crate::{Entry, Options};

/// Those of release 1.0, which keep their places. `command` follows them, if there is any.
#[rustfmt::skip]
const FIRST_CALL_COLUMNS: [&str; 21] = [
    "taskId", "sessionId", "host", "project", "mode", "startedAt", "sequence", "parent", "toolName", "label",
    "family", "operation", "scope", "mutates", "startOffsetMs", "durationMs", "runMs", "inferred", "isError",
    "resultKind", "findings",
];
#[rustfmt::skip]
const LATER_CALL_COLUMNS: [&str; 14] = [
    "projectKey", "tag", "origin", "continues", "timing", "ownMs", "processMs", "unclearMs", "approvalMs",
    "awayMs", "refused", "approvalInferred", "model", "effort",
];
/// A column for each cause follows them.
#[rustfmt::skip]
const TASK_COLUMNS: [&str; 21] = [
    "taskId", "sessionId", "host", "project", "projectKey", "tag", "mode", "origin", "outcome", "startedAt",
    "model", "callCount", "failureCount", "turnCount", "findings", "taskWallMs", "toolWallMs", "toolCallMs",
    "suspectedWasteMs", "avoidableMs", "activeMs",
];

/// Writes a header and a row for each stored call. The column `command` is there only if an entry has commands.
pub fn write_csv(entries: &[Entry], out: impl Write) -> io::Result<()> {
    write_calls_csv(entries, &Options::new(""), out)
}

/// The same, with projects named as the options say.
pub fn write_calls_csv(entries: &[Entry], options: &Options, out: impl Write) -> io::Result<()> {
    let has_commands = entries.iter().any(|entry| !entry.commands.is_empty());
    let mut writer = csv::Writer::from_writer(out);
    let header = FIRST_CALL_COLUMNS
        .into_iter()
        .chain(has_commands.then_some("command"))
        .chain(LATER_CALL_COLUMNS);
    writer.write_record(header).map_err(cause)?;
    for entry in entries {
        let trace = &entry.trace;
        let (project, codes) = (options.project_label(entry), finding_codes(trace));
        let approvals: BTreeMap<u32, ApprovalCharge> = approval_charges(trace)
            .into_iter()
            .map(|charge| (charge.call.sequence, charge))
            .collect();
        for (call, own_time) in trace.calls.iter().zip(trace.own_times()) {
            let first = first_cells(entry, call, project.as_deref(), codes.get(&call.sequence));
            let command = has_commands.then(|| optional_text(entry.commands.get(&call.sequence)));
            let later = later_cells(entry, call, own_time, approvals.get(&call.sequence));
            writer
                .write_record(first.into_iter().chain(command).chain(later))
                .map_err(cause)?;
        }
    }
    writer.flush()
}

fn first_cells(
    Entry { trace, .. }: &Entry,
    call: &Call,
    project: Option<&str>,
    codes: Option<&Vec<&str>>,
) -> [String; FIRST_CALL_COLUMNS.len()] {
    [
        text(trace.task_id.as_str()),
        text(trace.session_id.as_str()),
        trace.host.to_string(),
        optional_text(project),
        optional(trace.mode),
        (trace.started_at + call.start_offset_ms).to_string(),
        call.sequence.to_string(),
        optional(call.parent),
        call.tool_name.to_string(),
        optional(call.label.map(|label| label.as_str())),
        call.family.to_string(),
        call.operation.to_string(),
        optional(call.scope),
        call.mutates.to_string(),
        millis(call.start_offset_ms),
        millis(call.duration_ms),
        optional(call.run_ms.map(millis)),
        call.is_inferred().to_string(),
        call.is_error.to_string(),
        call.result_kind.to_string(),
        optional(codes.map(|codes| codes.join(" "))),
    ]
}

fn later_cells(
    entry: &Entry,
    call: &Call,
    own_time: Millis,
    approval: Option<&ApprovalCharge<'_>>,
) -> [String; LATER_CALL_COLUMNS.len()] {
    let turn = call
        .turn
        .and_then(|turn| entry.trace.model_turns.get(turn as usize));
    [
        optional_text(entry.project.as_ref()),
        optional_text(entry.tag.as_ref()),
        entry.trace.origin.to_string(),
        optional(call.continues),
        call.timing.to_string(),
        millis(own_time),
        optional(call.process_ms.map(millis)),
        millis(call.unclear_ms),
        optional(approval.map(|charge| millis(charge.wait))),
        optional(approval.map(|charge| millis(charge.away))),
        optional(approval.map(|charge| charge.approval.refused)),
        optional(approval.map(|charge| charge.approval.inferred)),
        optional(turn.and_then(|turn| turn.model.as_ref())),
        optional(turn.and_then(|turn| turn.effort)),
    ]
}

/// Writes a header and a row for each task, with its causes. Those of a task with no split are empty.
pub fn write_tasks_csv(entries: &[Entry], options: &Options, out: impl Write) -> io::Result<()> {
    let causes = || Cause::ACTIVE.into_iter().chain(Cause::INACTIVE);
    let mut writer = csv::Writer::from_writer(out);
    let header = TASK_COLUMNS
        .map(String::from)
        .into_iter()
        .chain(causes().map(|it| format!("{}Ms", it.key())));
    writer.write_record(header).map_err(cause)?;
    for entry in entries {
        let (trace, row) = (&entry.trace, TaskRow::of(entry));
        let codes: Vec<&str> = row.finding_codes.iter().map(|code| code.as_str()).collect();
        let cells: [String; TASK_COLUMNS.len()] = [
            text(trace.task_id.as_str()),
            text(trace.session_id.as_str()),
            trace.host.to_string(),
            optional_text(options.project_label(entry)),
            optional_text(row.project_key),
            optional_text(row.tag),
            optional(trace.mode),
            trace.origin.to_string(),
            trace.outcome_word().to_string(),
            trace.started_at.to_string(),
            optional(row.model),
            row.totals.call_count.to_string(),
            row.totals.failure_count.to_string(),
            optional(trace.causes.map(|_| trace.turn_spans().len())),
            codes.join(" "),
            millis(trace.task_wall_ms),
            millis(trace.tool_wall_ms),
            millis(trace.tool_call_ms),
            millis(trace.suspected_waste_ms),
            millis(row.totals.avoidable_ms),
            millis(row.totals.active_ms),
        ];
        let times =
            causes().map(|it| optional(trace.causes.map(|_| millis(it.of(&row.totals.causes)))));
        writer
            .write_record(cells.into_iter().chain(times))
            .map_err(cause)?;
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
