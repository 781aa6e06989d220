//! Cuts a file into records, so that a damaged one costs no other.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

use memchr::memmem;
use tooltime_core::Timestamp;

const MAX_LINE_BYTES: usize = 4 << 20;
/// A stretch ends with the first line that reaches this far.
const STRETCH_BYTES: u64 = 256 << 10;
const RECORD_START: &[u8] = br#"{"schemaVersion""#;

/// Offers each line to `accept`, and returns how many were refused or longer than 4 MiB.
///
/// A refused line may be a torn record with whole ones appended to it, so its pieces are offered too.
pub fn read_lines(file: impl Read, mut accept: impl FnMut(&[u8]) -> bool) -> io::Result<u64> {
    let (mut reader, mut buffer, mut skipped) =
        (BufReader::with_capacity(1 << 16, file), Vec::new(), 0);
    while reader
        .by_ref()
        .take(MAX_LINE_BYTES as u64 + 1)
        .read_until(b'\n', &mut buffer)?
        > 0
    {
        let line = buffer
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(&buffer)
            .trim_ascii();
        if buffer.len() > MAX_LINE_BYTES && !buffer.ends_with(b"\n") {
            reader.skip_until(b'\n')?;
            skipped += 1;
        } else if !line.is_empty() && !accept(line) {
            skipped += u64::from(!accept_pieces(line, &mut accept));
        }
        buffer.clear();
    }
    Ok(skipped)
}

/// Offers each record that starts inside a refused line. Returns whether nothing was lost.
fn accept_pieces(line: &[u8], accept: &mut impl FnMut(&[u8]) -> bool) -> bool {
    let mut start = 0;
    let mut is_whole = true;
    for next in memmem::find_iter(line, RECORD_START).filter(|&at| at > 0) {
        is_whole &= accept(&line[start..next]);
        start = next;
    }
    // A line of one piece has been refused already.
    start > 0 && accept(&line[start..]) && is_whole
}

/// Some whole lines of a file of traces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    /// Where they are.
    pub bytes: Range<u64>,
    /// When the first of their tasks began.
    pub earliest: Option<Timestamp>,
}

/// Cuts a file into stretches without parsing it, so that a large one can be read a little at a time.
pub fn stretches(file: impl Read) -> io::Result<Vec<Stretch>> {
    let (mut reader, mut buffer) = (BufReader::new(file), Vec::new());
    let (mut stretches, mut start) = (Vec::new(), 0);
    while reader
        .by_ref()
        .take(STRETCH_BYTES)
        .read_to_end(&mut buffer)?
        > 0
    {
        reader
            .by_ref()
            .take(MAX_LINE_BYTES as u64)
            .read_until(b'\n', &mut buffer)?;
        let too_long = if buffer.ends_with(b"\n") {
            0
        } else {
            reader.skip_until(b'\n')?
        };
        let end = start + (buffer.len() + too_long) as u64;
        let starts = texts_of(&buffer, br#""startedAt""#).filter_map(|text| text.parse().ok());
        stretches.push(Stretch {
            bytes: start..end,
            earliest: starts.min(),
        });
        start = end;
        buffer.clear();
    }
    Ok(stretches)
}

/// The strings that follow a quoted key in a line, even a torn one or one of a newer schema. A trace holds no
/// free text, so nothing else in it looks like a key.
pub(crate) fn texts_of<'a>(line: &'a [u8], key: &'static [u8]) -> impl Iterator<Item = &'a str> {
    memmem::find_iter(line, key).filter_map(move |at| {
        let value = line[at + key.len()..]
            .trim_ascii_start()
            .strip_prefix(b":")?;
        let text = value.trim_ascii_start().strip_prefix(b"\"")?;
        str::from_utf8(&text[..memchr::memchr(b'"', text)?]).ok()
    })
}
