//! One reader for each host, and the choice between them.

mod claude;
mod codex;
mod content;
mod pi;

use std::borrow::Cow;
use std::io;
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::{Path, PathBuf};

use compact_str::CompactString;
use rustc_hash::FxHashSet;
use tooltime_core::{Agent, Millis};

use crate::dedupe::Overlaps;
use crate::error::Cause;
use crate::json::Json;
use crate::session::{Session, Transcript};
use crate::{Options, Source, records};

/// A transcript shows what it is within this many lines.
const HEAD_LINES: u64 = 1_000;
/// A prompt that comes this soon after work in progress was typed into the running task.
const STEERING_GAP: Millis = Millis::new(5_000);
/// No retry, hook or compaction keeps a host silent for longer, so after this the agent was idle.
const IDLE_GAP: Millis = Millis::new(600_000);

/// Turns one host's records into tasks.
trait Reader {
    fn record(&mut self, record: Json<'_>, session: &mut Session<'_>);

    /// Follows the last record.
    fn finish(&mut self, session: &mut Session<'_>);
}

struct Host {
    agent: Agent,
    /// Whether only this host writes such a record.
    wrote: fn(Json<'_>) -> bool,
    /// The working directory, if the record has it.
    directory: fn(Json<'_>) -> Json<'_>,
    reader: fn() -> Box<dyn Reader>,
}

const HOSTS: &[Host] = &[pi::HOST, claude::HOST, codex::HOST];

fn host_of(record: Json<'_>) -> Option<&'static Host> {
    HOSTS.iter().find(|host| (host.wrote)(record))
}

pub(crate) fn recognise(path: &Path) -> io::Result<Option<Source>> {
    let mut records = records::open(path)?;
    let (mut host, mut project) = (None, None);
    let mut visit = |record: Json<'_>| {
        host = host.or_else(|| host_of(record));
        project = host.and_then(|host| (host.directory)(record).text()).map(Cow::into_owned);
        if project.is_some() { Break(()) } else { Continue(()) }
    };
    while records.line() < HEAD_LINES && records.next_line(&mut visit)?.is_continue() {}
    Ok(host.map(|host| Source { host: host.agent, project }))
}

pub(crate) fn read(path: &Path, options: &Options, overlaps: &Overlaps) -> Transcript {
    let mut session = Session::new(path, options, overlaps);
    if let Err(cause) = read_into(&mut session) {
        session.report(path, cause);
    }
    session.finish()
}

fn read_into(session: &mut Session<'_>) -> Result<(), Cause> {
    let mut records = records::open(session.path)?;
    let mut reader = None;
    let end = loop {
        let line = records.next_line(|record| {
            if reader.is_none()
                && let Some(host) = host_of(record)
            {
                (session.host, reader) = (host.agent, Some((host.reader)()));
            }
            if let Some(reader) = &mut reader {
                reader.record(record, session);
            }
            ControlFlow::<()>::Continue(())
        });
        if !matches!(line, Ok(Continue(()))) || reader.is_none() && records.line() >= HEAD_LINES {
            break line;
        }
    };
    match reader {
        Some(mut reader) => reader.finish(session),
        None if end.is_ok() && records.line() > 0 && records.long_lines.is_empty() => {
            return Err(Cause::Unrecognised);
        }
        None => {}
    }
    session.report_losses(session.path, &records, end.err());
    Ok(())
}

/// The paths that need a reading of their own: each file once, and none that another brings in.
pub(crate) fn roots(paths: &[PathBuf]) -> Vec<&Path> {
    let real: Vec<PathBuf> =
        paths.iter().map(|path| path.canonicalize().unwrap_or_else(|_| path.clone())).collect();
    let given: FxHashSet<&PathBuf> = real.iter().collect();
    let mut seen = FxHashSet::default();
    let is_brought_in = |path| claude::parent_transcript(path).is_some_and(|parent| given.contains(&parent));
    let roots = paths.iter().zip(&real).filter(|&(_, real)| seen.insert(real) && !is_brought_in(real));
    roots.map(|(path, _)| path.as_path()).collect()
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
        snake.push(if letter == '.' { '_' } else { letter.to_ascii_lowercase() });
    }
    snake
}
