//! Files of stored Task Traces or Remote Export envelopes.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use memchr::memmem;
use serde_json::value::RawValue;
use tooltime_agents::{head_of, open_text};
use tooltime_core::{Provenance, TaskRecord};
use tooltime_remote::Envelope;
use tooltime_store::read_lines;

const HEAD_BYTES: u64 = 64 << 10;
const MAX_FIRST_LINE_BYTES: u64 = 4 << 20;
const MAX_DOCUMENT_BYTES: u64 = 256 << 20;

#[derive(Clone, Default)]
pub(crate) struct Records {
    /// In the order of the file.
    pub records: Vec<TaskRecord>,
    pub skipped_lines: u64,
    /// Why the first refused record was refused. The decoders quote nothing of it.
    fault: Option<String>,
}

/// Whether the head of the file has keys that only our records have.
pub(crate) fn may_be_in(path: &Path) -> bool {
    let head = head_of(path, HEAD_BYTES).unwrap_or_default();
    let has = |key: &str| memmem::find(&head, format!("\"{key}\"").as_bytes()).is_some();
    has("startOffsetMs") || (has("schemaVersion") && has("taskWallMs"))
}

/// Whether the file is plain JSON Lines that begin with a record, so that any stretch of it can be read by itself.
pub(crate) fn is_plain_lines(path: &Path) -> bool {
    let Ok(file) = File::open(path) else {
        return false;
    };
    let mut first = Vec::new();
    let line = BufReader::new(file.take(MAX_FIRST_LINE_BYTES)).read_until(b'\n', &mut first);
    let first = first.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&first);
    line.is_ok() && Records::default().accept(first.trim_ascii())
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
    if fits && head_of(path, 64)?.trim_ascii_start().starts_with(b"[") {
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
    records.skipped_lines = records.accept_document(&head_of(path, 2 * MAX_DOCUMENT_BYTES)?);
    Ok(records)
}

impl Records {
    pub(crate) fn of(records: Vec<TaskRecord>) -> Self {
        Self {
            records,
            ..Self::default()
        }
    }

    fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    pub(crate) fn accept(&mut self, json: &[u8]) -> bool {
        let as_trace = match TaskRecord::from_line(json) {
            Ok(record) => {
                self.records.push(record);
                return true;
            }
            Err(error) => error,
        };
        let as_envelope = match Envelope::decode(json) {
            Ok(envelope) => {
                self.records.push(TaskRecord::new(
                    envelope.to_task_trace(),
                    Provenance::Envelope,
                ));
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
