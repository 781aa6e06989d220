//! Streams the JSON objects out of a file of lines, whatever state the lines are in.

use std::borrow::Cow;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::{ControlFlow, Range};
use std::path::Path;

use crate::lines::json::{Index, Json, start_of_last_object};
use crate::lines::text::open_regular;
use crate::open_text;

pub(crate) const MAX_LINE_BYTES: usize = 256 << 20;
/// Small enough to stay in the processor's cache between the read and the scan.
const CHUNK_BYTES: usize = 64 << 10;
const FIRST_CHUNK_BYTES: usize = 4 << 10;
const BYTE_ORDER_MARK: char = '\u{feff}';

pub(crate) struct Records<R> {
    lines: Lines<R>,
    index: Index,
    /// Lines of which something was lost.
    pub skipped_lines: u64,
    /// The numbers of the lines that passed the limit.
    pub long_lines: Vec<u64>,
}

pub(crate) fn open(path: &Path) -> io::Result<Records<Box<dyn Read>>> {
    Ok(Records::new(open_text(path)?, MAX_LINE_BYTES))
}

/// Carries on at a [`Records::offset`], in a file of plain UTF-8. Lines are numbered from there.
pub(crate) fn open_at(path: &Path, offset: u64) -> io::Result<Records<Box<dyn Read>>> {
    if offset == 0 {
        return open(path);
    }
    let mut file = open_regular(path)?;
    file.seek(SeekFrom::Start(offset))?;
    let mut records = Records::<Box<dyn Read>>::new(Box::new(file), MAX_LINE_BYTES);
    records.lines.bytes_read = offset;
    Ok(records)
}

impl<R: Read> Records<R> {
    fn new(reader: R, limit: usize) -> Self {
        let lines = Lines {
            reader,
            limit,
            buffer: Vec::new(),
            unread: 0..0,
            number: 0,
            bytes_read: 0,
        };
        Self {
            lines,
            index: Index::default(),
            skipped_lines: 0,
            long_lines: Vec::new(),
        }
    }

    /// Passes over lines that an earlier reading took.
    pub(crate) fn skip_to(&mut self, line: u64) -> io::Result<()> {
        while self.lines.number + 1 < line && self.lines.next()?.is_some() {}
        Ok(())
    }

    /// The number of the line that was read last, from 1.
    pub(crate) fn line(&self) -> u64 {
        self.lines.number
    }

    /// Where in the text the next line starts.
    pub(crate) fn offset(&self) -> u64 {
        self.lines.bytes_read - self.lines.unread.len() as u64
    }

    /// Visits the records of the next line. Gives `Break(None)` at the end of the file.
    pub(crate) fn next_line<T>(
        &mut self,
        mut visit: impl FnMut(Json<'_>) -> ControlFlow<T>,
    ) -> io::Result<ControlFlow<Option<T>>> {
        Ok(match self.lines.next()? {
            None => ControlFlow::Break(None),
            Some(Line::TooLong) => {
                self.skipped_lines += 1;
                self.long_lines.push(self.lines.number);
                ControlFlow::Continue(())
            }
            Some(Line::Whole(line)) => split(
                &decode(line),
                &mut self.index,
                &mut self.skipped_lines,
                &mut visit,
            )
            .map_break(Some),
        })
    }
}

/// One check of the whole line costs less than a check of each field that is read.
pub(crate) fn decode(line: &[u8]) -> Cow<'_, str> {
    simdutf8::basic::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::Borrowed)
}

/// A writer that died leaves its record without a newline, whole or torn, and the next one follows on.
fn split<T>(
    mut line: &str,
    index: &mut Index,
    skipped_lines: &mut u64,
    visit: &mut impl FnMut(Json<'_>) -> ControlFlow<T>,
) -> ControlFlow<T> {
    loop {
        line = line
            .strip_prefix(BYTE_ORDER_MARK)
            .unwrap_or(line)
            .trim_ascii();
        if line.is_empty() {
            return ControlFlow::Continue(());
        }
        let Some(length) = index.scan(line.as_bytes()) else {
            break;
        };
        visit(index.root(line))?;
        line = &line[length..];
    }
    // Nothing shows where a torn record stops, so what follows it is found from the end of the line.
    *skipped_lines += 1;
    let mut whole = Vec::new();
    while let Some(start) = start_of_last_object(line.as_bytes()) {
        whole.push(&line[start..]);
        line = line[..start].trim_ascii_end();
    }
    for record in whole.into_iter().rev() {
        if index.scan(record.as_bytes()).is_some() {
            visit(index.root(record))?;
        }
    }
    ControlFlow::Continue(())
}

/// Lends each line from the buffer that it was read into, since copying would cost as much as scanning.
struct Lines<R> {
    reader: R,
    limit: usize,
    buffer: Vec<u8>,
    unread: Range<usize>,
    number: u64,
    bytes_read: u64,
}

enum Line<'a> {
    Whole(&'a [u8]),
    TooLong,
}

impl<R: Read> Lines<R> {
    fn next(&mut self) -> io::Result<Option<Line<'_>>> {
        let (mut length, mut too_long) = (0, false);
        loop {
            let unsearched = &self.buffer[self.unread.start + length..self.unread.end];
            if let Some(newline) = memchr::memchr(b'\n', unsearched) {
                length += newline;
                break;
            }
            if self.unread.len() > self.limit {
                (too_long, self.unread) = (true, 0..0);
            }
            length = self.unread.len();
            if self.fill()? == 0 {
                if length == 0 && !too_long {
                    return Ok(None);
                }
                break;
            }
        }
        let line = self.unread.start..self.unread.start + length;
        self.unread.start = self.unread.end.min(line.end + 1);
        self.number += 1;
        Ok(Some(if too_long || length > self.limit {
            Line::TooLong
        } else {
            Line::Whole(&self.buffer[line])
        }))
    }

    fn fill(&mut self) -> io::Result<usize> {
        if self.unread.start > 0 {
            self.buffer.copy_within(self.unread.clone(), 0);
            self.unread = 0..self.unread.len();
        }
        // Often only the first lines are wanted, so the chunks start small.
        let wanted = self
            .bytes_read
            .clamp(FIRST_CHUNK_BYTES as u64, CHUNK_BYTES as u64) as usize;
        let room = self.unread.end..self.unread.end + wanted;
        if self.buffer.len() < room.end {
            self.buffer.resize(room.end, 0);
        }
        let count = self.reader.read(&mut self.buffer[room])?;
        self.unread.end += count;
        self.bytes_read += count as u64;
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reading_carries_on_at_an_offset() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "{\"a\":1}\r\n{\"a\":2}\n{\"a\":3}\n").unwrap();
        let mut offset = 0;
        for (number, end) in [(1.0, 9), (2.0, 17), (3.0, 25)] {
            let mut records = open_at(file.path(), offset).unwrap();
            assert_eq!(
                records
                    .next_line(|record| ControlFlow::Break(record.get("a").number()))
                    .unwrap(),
                ControlFlow::Break(Some(Some(number)))
            );
            offset = records.offset();
            assert_eq!(offset, end);
        }
    }

    #[test]
    fn a_line_over_the_limit_is_skipped_in_bounded_memory() {
        let line = |length: usize| format!(r#"{{"text":"{}"}}"#, "x".repeat(length - 11));
        let limit = 3 * CHUNK_BYTES;
        let file = [line(limit), line(limit + 1), line(20), line(20 * limit)].join("\n");
        let mut records = Records::new(file.as_bytes(), limit);
        let mut lengths = Vec::new();
        let mut visit = |record: Json<'_>| {
            lengths.push(record.raw().len());
            ControlFlow::<()>::Continue(())
        };
        while records.next_line(&mut visit).unwrap().is_continue() {}
        assert_eq!(lengths, [limit, 20]);
        assert_eq!((records.skipped_lines, records.long_lines), (2, vec![2, 4]));
        assert!(records.lines.buffer.len() <= limit + CHUNK_BYTES);
    }
}
