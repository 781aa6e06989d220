//! Reads the messages of one session, a row at a time.

use std::borrow::Cow;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, MAIN_DB, Row};
use rustc_hash::FxHashSet;

use super::log::Log;
use super::{LINE_1, LINE_2, Tables, instant};
use crate::lines::json::Index;
use crate::lines::records::{MAX_LINE_BYTES, decode};
use crate::opencode::messages::version_1::{Message, Start, Starts};
use crate::opencode::messages::{Entry, Response, version_2};
use crate::opencode::tasks::{Header, Tasks};
use crate::tasks::draft::{Mark, mark};
use crate::tasks::error::Cause;
use crate::tasks::sink::Sink;

/// A user's message of 1.x can be far larger, for the diffs of its task. Those are left unread.
const LARGEST_USUAL_MESSAGE: i64 = 1 << 20;
/// A message names its role within so many bytes.
const OPENING_BYTES: usize = 256;
/// The first versions of a call hold only its input. Larger events are output, which is most of a database.
const LARGEST_FIRST_EVENT: i64 = 16 << 10;
const LARGEST_ROW: i64 = MAX_LINE_BYTES as i64;

pub(super) struct Rows<'a> {
    database: &'a Connection,
    tables: &'a Tables,
    session: &'a Header,
    index: Index,
}

impl<'a> Rows<'a> {
    pub(super) fn new(database: &'a Connection, tables: &'a Tables, session: &'a Header) -> Self {
        Self {
            database,
            tables,
            session,
            index: Index::default(),
        }
    }

    /// An upgrade copies messages without what mends their times, so of one that is in both lines the old row counts.
    pub(super) fn read(mut self, sink: &mut Sink<'_>) -> rusqlite::Result<()> {
        let mut tasks = Tasks::of(self.session, sink);
        let mut old_rows = FxHashSet::default();
        if self.tables.has_line(LINE_1) {
            self.read_line_1(&mut old_rows, &mut tasks, sink)?;
        }
        if self.tables.has_line(LINE_2) {
            self.read_line_2(&old_rows, &mut tasks, sink)?;
        }
        Ok(())
    }

    fn read_line_1(
        &mut self,
        seen: &mut FxHashSet<Mark>,
        tasks: &mut Tasks,
        sink: &mut Sink<'_>,
    ) -> rusqlite::Result<()> {
        let starts = self.starts()?;
        // `octet_length` looks only at a row's header, so a value that is too large is never loaded.
        let mut messages = self.database.prepare(
            "SELECT rowid, id, time_created, iif(octet_length(data) <= ?2, data, NULL) AS data
             FROM message WHERE session_id = ?1 ORDER BY time_created, id",
        )?;
        let mut parts = self.database.prepare(
            "SELECT id, iif(octet_length(data) <= ?2, data, NULL) AS data FROM part WHERE message_id = ?1 ORDER BY id",
        )?;
        let mut rows = messages.query((&self.session.id, LARGEST_USUAL_MESSAGE))?;
        while let Some(row) = rows.next()? {
            let id = text(row, "id")?;
            seen.insert(mark(&*id));
            let message = match data(row)? {
                Some(info) => Message::new(self.index.parse(&info), sink),
                None => self.large_message(row, sink)?,
            };
            let Some(mut message) = message else {
                continue;
            };
            let mut rows = parts.query((&*id, LARGEST_ROW))?;
            while let Some(row) = rows.next()? {
                match data(row)?.as_deref().map(|part| self.index.parse(part)) {
                    Some(part) if part.exists() => {
                        message.add_part(&text(row, "id")?, part, &starts, sink)
                    }
                    Some(_) => sink.skip_record(),
                    None => skip_long(sink),
                }
            }
            tasks.take(message.into_entry(), sink);
        }
        Ok(())
    }

    fn large_message(
        &mut self,
        row: &Row<'_>,
        sink: &mut Sink<'_>,
    ) -> rusqlite::Result<Option<Message>> {
        let value = self
            .database
            .blob_open(MAIN_DB, "message", "data", row.get("rowid")?, true)?;
        let mut bytes = vec![0; OPENING_BYTES];
        value.read_at(&mut bytes, 0)?;
        if decode(&bytes).contains(r#""role":"user""#) {
            return Ok(instant(row, "time_created")?.map(Message::of_user));
        }
        if value.len() > MAX_LINE_BYTES {
            skip_long(sink);
            return Ok(None);
        }
        bytes.resize(value.len(), 0);
        value.read_at(&mut bytes, 0)?;
        Ok(Message::new(self.index.parse(&decode(&bytes)), sink))
    }

    /// The table `event` keeps every version of a part, and so the stamps that later ones lose.
    fn starts(&mut self) -> rusqlite::Result<Starts> {
        let mut starts = Starts {
            are_stamps_sound: self.session.has_sound_stamps(),
            ..Starts::default()
        };
        let query = self.database.prepare(
            "SELECT data FROM event
             WHERE aggregate_id = ?1 AND type = 'message.part.updated.1' AND octet_length(data) <= ?2 ORDER BY seq",
        );
        // Early versions have no such table, and a later one may differ. Calls are then judged as in an export.
        let Ok(mut events) = query else {
            return Ok(starts);
        };
        let mut rows = events.query((&self.session.id, LARGEST_FIRST_EVENT))?;
        while let Some(row) = rows.next()? {
            let data = text(row, "data")?;
            let event = self.index.parse(&data);
            let (part, state) = (event.get("part"), event.get("part").get("state"));
            let stamp = state.get("time").get("start").instant();
            let Some(handed_over) = stamp.filter(|_| state.get("status").word() == "running")
            else {
                continue;
            };
            let (id, progress) = (mark(part.get("id").word()), state.get("metadata"));
            match starts.of_calls.get_mut(&id) {
                None if !progress.exists() => {
                    starts.of_calls.insert(
                        id,
                        Start {
                            handed_over,
                            began: None,
                        },
                    );
                }
                // One that has printed is not the first. That may have been too large to read.
                Some(start @ Start { began: None, .. })
                    if progress.exists() && progress.get("output").word().is_empty() =>
                {
                    start.began = event.get("time").instant();
                }
                _ => {}
            }
        }
        Ok(starts)
    }

    fn read_line_2(
        &mut self,
        old_rows: &FxHashSet<Mark>,
        tasks: &mut Tasks,
        sink: &mut Sink<'_>,
    ) -> rusqlite::Result<()> {
        let log = Log::beside(sink.path);
        let mut messages = self.database.prepare(
            "SELECT id, type, time_updated, iif(octet_length(data) <= ?2, data, NULL) AS data
             FROM session_message WHERE session_id = ?1 ORDER BY seq",
        )?;
        let mut rows = messages.query((&self.session.id, LARGEST_ROW))?;
        while let Some(row) = rows.next()? {
            let (id, kind) = (text(row, "id")?, text(row, "type")?);
            if old_rows.contains(&mark(&*id)) {
                continue;
            }
            let Some(data) = data(row)? else {
                skip_long(sink);
                continue;
            };
            let Some(mut entry) = version_2::entry(&kind, self.index.parse(&data), sink) else {
                continue;
            };
            if let Entry::Response(response) = &mut entry {
                self.replace_content(&id, response, sink)?;
                self.add_real_starts(response, &log);
            }
            tasks.take(entry, sink);
            if kind == "compaction"
                && let Some(end) = instant(row, "time_updated")?
            {
                tasks.take(Entry::CompactionEnd(end), sink);
            }
        }
        Ok(())
    }

    fn add_real_starts(&mut self, response: &mut Response, log: &Log) {
        let commands = response
            .calls
            .iter_mut()
            .filter(|call| call.name == "shell");
        for call in commands {
            let command = self.index.parse(&call.input).get("command").text();
            call.began = command.and_then(|command| log.start_of(&command, call.start, call.end?));
        }
    }

    /// While a response is being written, its content is in a table of its own.
    fn replace_content(
        &mut self,
        id: &str,
        response: &mut Response,
        sink: &mut Sink<'_>,
    ) -> rusqlite::Result<()> {
        if !self.tables.has("session_part") {
            return Ok(());
        }
        let mut parts = self.database.prepare(
            "SELECT iif(octet_length(data) <= ?2, data, NULL) AS data FROM session_part WHERE message_id = ?1 ORDER BY ordinal",
        )?;
        let mut rows = parts.query((id, LARGEST_ROW))?;
        let mut is_first = true;
        while let Some(row) = rows.next()? {
            if std::mem::take(&mut is_first) {
                response.calls.clear();
            }
            match data(row)? {
                Some(block) => response.add_block(self.index.parse(&block), sink),
                None => skip_long(sink),
            }
        }
        Ok(())
    }
}

/// It is empty for a number or for null, so that one odd value costs no other row.
pub(super) fn text<'a>(row: &'a Row<'_>, column: &str) -> rusqlite::Result<Cow<'a, str>> {
    Ok(decode(row.get_ref(column)?.as_bytes().unwrap_or_default()))
}

/// `None` if it was too large.
fn data<'a>(row: &'a Row<'_>) -> rusqlite::Result<Option<Cow<'a, str>>> {
    let is_there = row.get_ref("data")? != ValueRef::Null;
    is_there.then(|| text(row, "data")).transpose()
}

fn skip_long(sink: &mut Sink<'_>) {
    sink.skip_record();
    sink.report(sink.path, Cause::LongRecord);
}
