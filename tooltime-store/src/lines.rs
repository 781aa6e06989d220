//! Cuts a file into records, so that a damaged one costs no other.

use std::io::{self, BufRead, BufReader, Read};

use memchr::memmem;

const MAX_LINE_BYTES: usize = 4 << 20;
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
            let ends = memmem::find_iter(line, RECORD_START)
                .filter(|&at| at > 0)
                .chain([line.len()]);
            let pieces = ends.scan(0, |start, end| {
                Some(&line[std::mem::replace(start, end)..end])
            });
            let refused = pieces
                .filter(|piece| piece.len() == line.len() || !accept(piece))
                .count();
            skipped += u64::from(refused > 0);
        }
        buffer.clear();
    }
    Ok(skipped)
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
