//! Files of stored Task Traces or Remote Export envelopes.

use std::io::{self, Read};
use std::path::Path;

use memchr::memmem;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use tooltime_core::{Id, TaskTrace};
use tooltime_history::open_text;
use tooltime_remote::Envelope;
use tooltime_report::{Entry, is_tag};
use tooltime_store::read_lines;

const HEAD_BYTES: u64 = 64 << 10;
const MAX_DOCUMENT_BYTES: u64 = 256 << 20;

#[derive(Default)]
pub(crate) struct Records {
    pub stored: Vec<Entry>,
    /// Remote Traces, which have no ids of their own.
    pub received: Vec<Entry>,
    pub skipped_lines: u64,
    /// Why the first refused record was refused. The decoders quote nothing of it.
    fault: Option<String>,
}

/// Whether the head of the file has keys that only our records have.
pub(crate) fn may_be_in(path: &Path) -> bool {
    let head = head(path, HEAD_BYTES).unwrap_or_default();
    let has = |key: &str| memmem::find(&head, format!("\"{key}\"").as_bytes()).is_some();
    has("startOffsetMs") || (has("schemaVersion") && has("taskWallMs"))
}

fn head(path: &Path, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open_text(path)?.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Why a file gave no record.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("over {} MiB, records must be one a line", MAX_DOCUMENT_BYTES >> 20)]
    TooLarge,
    #[error("it holds no whole Task Trace or envelope of schema version 1: {0}")]
    NoRecord(String),
}

/// Reads JSON Lines, or else records as `jq` or a receiver may keep them: indented, joined, or in an array.
pub(crate) fn read(path: &Path) -> Result<Records, Refusal> {
    let fits = path.metadata()?.len() <= MAX_DOCUMENT_BYTES;
    // Read by lines, an array would give only its last record, which has no comma.
    if fits && head(path, 64)?.trim_ascii_start().starts_with(b"[") {
        let array = read_document(path)?;
        if !array.is_empty() {
            return Ok(array);
        }
    }
    let mut lines = Records::default();
    lines.skipped_lines = read_lines(open_text(path)?, |line| lines.accept(line))?;
    if !lines.is_empty() {
        return Ok(lines);
    }
    if !fits {
        return Err(Refusal::TooLarge);
    }
    let document = read_document(path)?;
    if !document.is_empty() {
        return Ok(document);
    }
    // A line of an indented record is no JSON, so what the whole record lacks says more.
    Err(Refusal::NoRecord(
        document
            .fault
            .or(lines.fault)
            .unwrap_or_else(|| "it is not JSON".into()),
    ))
}

fn read_document(path: &Path) -> io::Result<Records> {
    let mut records = Records::default();
    records.skipped_lines = records.accept_document(&head(path, 2 * MAX_DOCUMENT_BYTES)?);
    Ok(records)
}

impl Records {
    fn is_empty(&self) -> bool {
        self.stored.is_empty() && self.received.is_empty()
    }

    fn accept(&mut self, json: &[u8]) -> bool {
        let as_trace = match TaskTrace::from_json(json) {
            Ok(trace) => {
                self.stored.push(exported(trace, json));
                return true;
            }
            Err(error) => error,
        };
        let as_envelope = match Envelope::decode(json) {
            Ok(envelope) => {
                self.received.push(envelope.to_task_trace().into());
                return true;
            }
            Err(error) => error,
        };
        let is_envelope = memmem::find(json, b"\"sentAt\"").is_some();
        self.fault.get_or_insert_with(|| {
            if is_envelope {
                as_envelope.to_string()
            } else {
                as_trace.to_string()
            }
        });
        false
    }

    /// Returns how many values were refused. A syntax error ends the document, and counts as one.
    fn accept_document(&mut self, document: &[u8]) -> u64 {
        let mut refused = 0;
        for value in serde_json::Deserializer::from_slice(document).into_iter::<&RawValue>() {
            let Ok(value) = value else { return refused + 1 };
            let items: Vec<&RawValue> =
                serde_json::from_str(value.get()).unwrap_or_else(|_| vec![value]);
            refused += items
                .iter()
                .filter(|item| !self.accept(item.get().as_bytes()))
                .count() as u64;
        }
        refused
    }
}

/// What `tooltime export` writes beside a trace's own fields.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Labels {
    project_key: Value,
    tag: Value,
}

/// A label that our export could not have written is left out, since every output shows it.
fn exported(trace: TaskTrace, json: &[u8]) -> Entry {
    let labels: Labels = serde_json::from_slice(json).unwrap_or_default();
    let mut entry = Entry::from(trace);
    entry.project = labels
        .project_key
        .as_str()
        .filter(|key| Id::new(key).is_ok())
        .map(String::from);
    entry.tag = labels
        .tag
        .as_str()
        .filter(|tag| is_tag(tag))
        .map(String::from);
    entry
}
