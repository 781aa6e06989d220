//! Tasks and calls for other programs.

mod csv;
mod perfetto;

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;
use tooltime_core::TaskTrace;

pub use self::csv::{write_calls_csv, write_csv, write_tasks_csv};
pub use self::perfetto::write_perfetto;
use crate::Entry;

/// A stored line, and what lets a pool of exports be grouped again.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Line<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    project_key: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tag: Option<&'a str>,
    #[serde(flatten)]
    trace: &'a TaskTrace,
}

/// Writes a Task Trace a line, as the store does, each with its `projectKey` and `tag` if it has them.
pub fn write_jsonl(entries: &[Entry], mut out: impl Write) -> io::Result<()> {
    for Entry {
        trace,
        project,
        tag,
        ..
    } in entries
    {
        serde_json::to_writer(
            &mut out,
            &Line {
                project_key: project.as_deref(),
                tag: tag.as_deref(),
                trace,
            },
        )?;
        out.write_all(b"\n")?;
    }
    Ok(())
}

/// The codes of the findings that refer to each call.
fn finding_codes(trace: &TaskTrace) -> BTreeMap<u32, Vec<&'static str>> {
    let mut codes = BTreeMap::<_, Vec<_>>::new();
    for finding in &trace.findings {
        for &sequence in &finding.call_sequences {
            codes
                .entry(sequence)
                .or_default()
                .push(finding.code.as_str());
        }
    }
    codes
}
