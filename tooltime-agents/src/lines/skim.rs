//! Tells when a transcript was written and whether it names a session, at the speed of reading bytes.
//!
//! It parses nothing, so it also sees timestamps and ids that are only data. That can make a file worth reading
//! that was not, and never the reverse.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use memchr::memmem::Finder;
use tooltime_core::Timestamp;

use super::text::{is_compressed, open_regular, open_text};
use crate::{Period, Skim};

const CHUNK_BYTES: usize = 64 << 10;
/// How much of each end of a file is looked at.
const END_BYTES: u64 = 16 << 10;
const KEY: &[u8] = br#""timestamp""#;
/// Room for the key and its value, or for a session's id.
const OVERLAP_BYTES: usize = 160;

impl Skim {
    /// Looks at all of the file.
    pub(super) fn whole(path: &Path, session: Option<&str>) -> io::Result<Self> {
        Self::of(open_text(path)?, session)
    }

    /// The period that the two ends of a file show, if both have a timestamp. A compressed file shows its start.
    pub(crate) fn ends(path: &Path) -> io::Result<Option<Period>> {
        let head = Self::of(open_text(path)?.take(END_BYTES), None)?.period;
        if is_compressed(path) {
            return Ok(head);
        }
        let mut file = open_regular(path)?;
        let length = file.metadata()?.len();
        // A long last line may have its timestamp at its start.
        for tail_bytes in [END_BYTES, 16 * END_BYTES] {
            file.seek(SeekFrom::Start(length.saturating_sub(tail_bytes)))?;
            if let Some(tail) = Self::of(&mut file, None)?.period {
                return Ok(head.and(Period::join(head, Some(tail))));
            }
        }
        Ok(None)
    }

    fn of(mut text: impl Read, session: Option<&str>) -> io::Result<Self> {
        let key = Finder::new(KEY);
        let session = session.map(|id| Finder::new(&format!("\"{id}")).into_owned());
        let (mut extremes, mut names_session) = (Extremes::default(), false);
        let (mut buffer, mut kept) = (vec![0; CHUNK_BYTES], 0);
        loop {
            let count = text.read(&mut buffer[kept..])?;
            if count == 0 {
                return Ok(Self {
                    period: extremes.period(),
                    names_session,
                });
            }
            let chunk = &buffer[..kept + count];
            key.find_iter(chunk)
                .for_each(|at| extremes.add(&chunk[at + KEY.len()..]));
            names_session =
                names_session || session.as_ref().is_some_and(|id| id.find(chunk).is_some());
            // What the end of this chunk cut off is whole in the next.
            let end = chunk.len();
            kept = end.min(OVERLAP_BYTES);
            buffer.copy_within(end - kept..end, 0);
        }
    }
}

/// The form in which every host writes an instant. Such texts sort as their instants do.
type Usual = [u8; USUAL_BYTES];
const USUAL_BYTES: usize = "2026-08-05T12:00:00.000Z".len();

/// The earliest and the latest timestamp so far. Comparing text costs a fraction of parsing it.
#[derive(Default)]
struct Extremes {
    usual: Option<(Usual, Usual)>,
    others: Option<Period>,
}

impl Extremes {
    /// `rest` is what follows a key.
    fn add(&mut self, rest: &[u8]) {
        let Some(value) = rest.trim_ascii_start().strip_prefix(b":") else {
            return;
        };
        let value = value.trim_ascii_start();
        if let Some((usual, [b'"', ..])) = value
            .get(1..)
            .and_then(<[u8]>::split_first_chunk::<USUAL_BYTES>)
            && let [b'2', .., b'Z'] = usual
        {
            let (first, last) = self.usual.get_or_insert((*usual, *usual));
            *first = (*first).min(*usual);
            *last = (*last).max(*usual);
        } else if let Some(instant) = parse(&value[..value.len().min(OVERLAP_BYTES)]) {
            self.others = Period::join(self.others, Some(Period::at(instant)));
        }
    }

    fn period(&self) -> Option<Period> {
        let Some((first, last)) = self.usual else {
            return self.others;
        };
        // If an extreme is no instant, the true one is unknown.
        let instant = |text: &Usual| str::from_utf8(text).ok()?.parse().ok();
        let usual = Period {
            first: instant(&first)?,
            last: instant(&last)?,
        };
        Period::join(self.others, Some(usual))
    }
}

/// The instant that `value` begins with, in RFC 3339 or in milliseconds since 1970, if its end is there too.
fn parse(value: &[u8]) -> Option<Timestamp> {
    if let Some(text) = value.strip_prefix(b"\"") {
        return str::from_utf8(&text[..memchr::memchr(b'"', text)?])
            .ok()?
            .parse()
            .ok();
    }
    let digits = &value[..value.iter().position(|byte| !byte.is_ascii_digit())?];
    let millis: i64 = str::from_utf8(digits).ok()?.parse().ok()?;
    // Anything before 2001 is a count of seconds, or no time at all.
    (millis >= 1_000_000_000_000).then(|| Timestamp::from_unix_millis(millis))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timestamp_or_an_id_is_seen_wherever_a_chunk_ends() {
        let expected = Period {
            first: "2026-03-01T08:00:00Z".parse().unwrap(),
            last: Timestamp::from_unix_millis(1_800_000_000_000),
        };
        let forms =
            r#"{"id":"abc1","timestamp": "2026-03-01T10:00:00+02:00"}{"timestamp":1800000000000}"#;
        for padding in CHUNK_BYTES - 140..CHUNK_BYTES {
            let text = format!(
                r#"{{"timestamp":"2026-03-01T09:00:00.000Z"}}{}{forms}"#,
                " ".repeat(padding)
            );
            let skim = Skim::of(text.as_bytes(), Some("abc")).unwrap();
            assert_eq!((skim.period, skim.names_session), (Some(expected), true));
        }
        assert!(
            !Skim::of(forms.as_bytes(), Some("bc"))
                .unwrap()
                .names_session
        );
    }
}
