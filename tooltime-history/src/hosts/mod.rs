//! One reader for each host, and the choice between them.

mod claude;
mod codex;
mod content;
mod pi;
pub(crate) mod registry;

use std::io::{self, Read};
use std::ops::ControlFlow::{self, Continue};
use std::path::Path;

use compact_str::CompactString;
use tooltime_core::Millis;

use self::registry::{HEAD_LINES, Host, host_of};
use crate::bookmark::Bookmark;
use crate::dedupe::Overlaps;
use crate::error::Cause;
use crate::json::Json;
use crate::records::Records;
use crate::session::{Session, Transcript};
use crate::{Options, records};

/// A prompt that comes this soon after work in progress was typed into the running task.
const STEERING_GAP: Millis = Millis::new(5_000);
/// No retry, hook or compaction keeps a host silent for longer, so after this the agent was idle.
const IDLE_GAP: Millis = Millis::new(600_000);

/// A compaction that seems to take longer came after a sleep.
const LONGEST_COMPACTION: Millis = Millis::new(1_800_000);

/// Turns one host's records into tasks.
trait Reader {
    fn record(&mut self, record: Json<'_>, session: &mut Session<'_>);

    /// Follows the last record.
    fn finish(&mut self, session: &mut Session<'_>);

    /// Says that the next record lies further on in the file, and opens a task. Only the header still holds.
    fn skip_ahead(&mut self);
}

pub(crate) fn read(path: &Path, options: &Options, overlaps: &Overlaps) -> Transcript {
    read_from(path, Bookmark::default(), options, overlaps)
}

pub(crate) fn read_from(
    path: &Path,
    bookmark: Bookmark,
    options: &Options,
    overlaps: &Overlaps,
) -> Transcript {
    let mut reading = Reading {
        session: Session::new(path, options, overlaps),
        current: None,
    };
    if let Err(cause) = reading.run(bookmark) {
        reading.session.report(path, cause);
    }
    reading.session.finish()
}

struct Reading<'a> {
    session: Session<'a>,
    /// The host whose records are coming, and its reader.
    current: Option<(&'static Host, Box<dyn Reader>)>,
}

impl Reading<'_> {
    fn run(&mut self, bookmark: Bookmark) -> Result<(), Cause> {
        let path = self.session.path;
        let mut records = records::open(path)?;
        if bookmark.offset() == 0 {
            return self.read_rest(records);
        }
        while self.session.whereabouts.project().is_none()
            && self.next_line(&mut records)?.is_continue()
        {}
        self.session.resume(bookmark);
        if let Some((_, reader)) = &mut self.current {
            reader.skip_ahead();
        }
        self.read_rest(records::open_at(path, bookmark.offset())?)
    }

    fn read_rest(&mut self, mut records: Records<impl Read>) -> Result<(), Cause> {
        let end = loop {
            let line = self.next_line(&mut records);
            if !matches!(line, Ok(Continue(())))
                || self.current.is_none() && records.line() >= HEAD_LINES
            {
                break line;
            }
        };
        self.session.offset = None;
        match &mut self.current {
            Some((_, reader)) => reader.finish(&mut self.session),
            None if end.is_ok() && records.line() > 0 && records.long_lines.is_empty() => {
                return Err(Cause::Unrecognised);
            }
            None => {}
        }
        self.session
            .report_losses(self.session.path, &records, end.err());
        Ok(())
    }

    fn next_line(
        &mut self,
        records: &mut Records<impl Read>,
    ) -> io::Result<ControlFlow<Option<()>>> {
        self.session.offset = Some(records.offset());
        records.next_line(|record| {
            self.take(record);
            Continue(())
        })
    }

    /// Files get joined, so each record goes to the reader of the host that wrote it.
    fn take(&mut self, record: Json<'_>) {
        let is_same_host = self
            .current
            .as_ref()
            .is_some_and(|(host, _)| (host.wrote)(record));
        if !is_same_host && let Some(host) = host_of(record) {
            if let Some((_, mut reader)) = self.current.take() {
                reader.finish(&mut self.session);
            }
            self.session.begin_host(host.agent);
            self.current = Some((host, (host.reader)()));
        }
        if let Some((_, reader)) = &mut self.current {
            reader.record(record, &mut self.session);
        }
    }
}

fn token_count(count: Json<'_>) -> Option<u32> {
    count
        .number()
        .filter(|&count| count >= 0.0)
        .map(|count| count as u32)
}

/// A tool's name in the form of a Tool Identifier, with its words kept apart: `WebFetch` gives `web_fetch`.
fn snake_case(name: &str) -> CompactString {
    let mut snake = CompactString::default();
    let mut in_word = false;
    for letter in name.chars() {
        if in_word && letter.is_ascii_uppercase() {
            snake.push('_');
        }
        in_word = letter.is_ascii_lowercase() || letter.is_ascii_digit();
        snake.push(if letter == '.' {
            '_'
        } else {
            letter.to_ascii_lowercase()
        });
    }
    snake
}
