//! The source for agents that write one JSON object a line. Such an agent gives a [`LineFormat`].

pub(crate) mod content;
pub(crate) mod document;
pub(crate) mod json;
mod quotes;
mod read;
pub(crate) mod records;
mod skim;
pub(crate) mod text;
pub(crate) mod tools;
pub(crate) mod typed;

use std::io;
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::Path;
use std::ptr;

use compact_str::CompactString;
use tooltime_core::{Agent, Millis};

use self::json::Json;
use crate::source::{Source, sources};
use crate::tasks::error::Cause;
use crate::tasks::sink::Sink;
use crate::{Bookmark, Head, Period, Skim, Transcript};

/// A transcript shows what it is within this many lines.
const HEAD_LINES: u64 = 1_000;
/// A fork's header has the time of the fork, and the copied records that follow it are older.
const FIRST_TIMESTAMPS: usize = 3;

pub(crate) struct LineFormat {
    /// Whether only this agent writes such a record.
    pub wrote: fn(Json<'_>) -> bool,
    /// Notes what a record at the head of a file says, and breaks when there is no more to learn.
    pub describe: fn(Json<'_>, &Path, &mut Head) -> ControlFlow<()>,
    pub reader: fn() -> Box<dyn Reader>,
}

/// The source of a file that nobody recognised. Its reading says what is wrong with it.
pub(crate) struct UnknownFormat;

impl Source for UnknownFormat {
    fn list(&self, _: &Path) -> io::Result<Vec<Head>> {
        Ok(Vec::new())
    }

    fn read(&self, _: &Transcript, from: &Bookmark, sink: &mut Sink<'_>) -> Result<(), Cause> {
        read::from_bookmark(from, sink)
    }
}

impl Source for LineFormat {
    fn list(&self, file: &Path) -> io::Result<Vec<Head>> {
        let mut records = records::open(file)?;
        let mut head: Option<Head> = None;
        let (mut is_described, mut timestamps) = (false, 0);
        let mut visit = |record: Json<'_>| {
            if head.is_none() {
                match format_of(record) {
                    None => return Continue(()),
                    Some((_, format)) if !ptr::eq(format, self) => return Break(()),
                    Some(_) => {}
                }
            }
            let head = head.get_or_insert_default();
            is_described = is_described || (self.describe)(record, file, head).is_break();
            if let Some(at) = record.get("timestamp").instant() {
                head.began = Some(head.began.map_or(at, |earlier| earlier.min(at)));
                timestamps += 1;
            }
            if is_described && timestamps >= FIRST_TIMESTAMPS {
                Break(())
            } else {
                Continue(())
            }
        };
        while records.line() < HEAD_LINES {
            match records.next_line(&mut visit) {
                Ok(Continue(())) => {}
                Err(error) if records.line() == 0 => return Err(error),
                // The reading tells of damage further on, and saves what lies before it.
                Ok(Break(_)) | Err(_) => break,
            }
        }
        Ok(Vec::from_iter(head))
    }

    fn read(&self, _: &Transcript, from: &Bookmark, sink: &mut Sink<'_>) -> Result<(), Cause> {
        read::from_bookmark(from, sink)
    }

    fn glance(&self, transcript: &Transcript) -> Option<Period> {
        Skim::ends(&transcript.path).ok().flatten()
    }

    fn skim(&self, transcript: &Transcript, session: Option<&str>) -> io::Result<Skim> {
        Skim::whole(&transcript.path, session)
    }

    fn line_format(&self) -> Option<&LineFormat> {
        Some(self)
    }
}

/// The agent that wrote a record, and its format.
fn format_of(record: Json<'_>) -> Option<(Agent, &'static LineFormat)> {
    let mut formats = sources().filter_map(|(agent, source)| Some((agent, source.line_format()?)));
    formats.find(|(_, format)| (format.wrote)(record))
}

/// A prompt that comes this soon after work in progress was typed into the running task.
pub(crate) const STEERING_GAP: Millis = Millis::new(5_000);

/// No retry, hook or compaction keeps a host silent for longer, so after this the agent was idle.
pub(crate) const IDLE_GAP: Millis = Millis::new(600_000);

/// A compaction that seems to take longer came after a sleep.
pub(crate) const LONGEST_COMPACTION: Millis = Millis::new(1_800_000);

/// Turns one host's records into tasks.
pub(crate) trait Reader {
    fn record(&mut self, record: Json<'_>, sink: &mut Sink<'_>);

    /// Follows the last record.
    fn finish(&mut self, sink: &mut Sink<'_>);

    /// Says that the next record lies further on in the file, and opens a task. Only the header still holds.
    fn skip_ahead(&mut self);
}

pub(crate) fn token_count(count: Json<'_>) -> Option<u32> {
    count
        .number()
        .filter(|&count| count >= 0.0)
        .map(|count| count as u32)
}

/// A tool's name in the form of a Tool Identifier, with its words kept apart: `WebFetch` gives `web_fetch`.
pub(crate) fn snake_case(name: &str) -> CompactString {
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
