//! Passes each record of a file to the reader of the agent that wrote it.

use std::io::{self, Read};
use std::ops::ControlFlow::{self, Continue};

use super::json::Json;
use super::records::{self, Records};
use super::{HEAD_LINES, LineFormat, Reader, format_of};
use crate::Bookmark;
use crate::tasks::error::Cause;
use crate::tasks::sink::Sink;

pub(super) fn from_bookmark(bookmark: &Bookmark, sink: &mut Sink<'_>) -> Result<(), Cause> {
    Pass {
        sink,
        current: None,
    }
    .run(bookmark)
}

struct Pass<'a, 'sink> {
    sink: &'a mut Sink<'sink>,
    /// The host whose records are coming, and its reader.
    current: Option<(&'static LineFormat, Box<dyn Reader>)>,
}

impl Pass<'_, '_> {
    fn run(&mut self, bookmark: &Bookmark) -> Result<(), Cause> {
        let path = self.sink.path;
        let mut records = records::open(path)?;
        if bookmark.offset == 0 {
            return self.read_rest(records);
        }
        while self.sink.whereabouts.project().is_none()
            && self.next_line(&mut records)?.is_continue()
        {}
        self.sink.resume(bookmark);
        if let Some((_, reader)) = &mut self.current {
            reader.skip_ahead();
        }
        self.read_rest(records::open_at(path, bookmark.offset)?)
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
        self.sink.offset = None;
        match &mut self.current {
            Some((_, reader)) => reader.finish(self.sink),
            None if end.is_ok() && records.line() > 0 && records.long_lines.is_empty() => {
                return Err(Cause::Unrecognised);
            }
            None => {}
        }
        self.sink.report_losses(self.sink.path, &records, end.err());
        Ok(())
    }

    fn next_line(
        &mut self,
        records: &mut Records<impl Read>,
    ) -> io::Result<ControlFlow<Option<()>>> {
        self.sink.offset = Some(records.offset());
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
            .is_some_and(|(format, _)| (format.wrote)(record));
        if !is_same_host && let Some((agent, format)) = format_of(record) {
            if let Some((_, mut reader)) = self.current.take() {
                reader.finish(self.sink);
            }
            self.sink.begin_host(agent);
            self.current = Some((format, (format.reader)()));
        }
        if let Some((_, reader)) = &mut self.current {
            reader.record(record, self.sink);
        }
    }
}
