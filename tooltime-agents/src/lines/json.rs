//! An index over one JSON record, built in one pass that decodes nothing.
//!
//! Most of a transcript is long strings that nobody reads, and a field's type changes from one version of a
//! host to the next. So strings are jumped over, and a field that is missing or of another type reads as
//! absent without costing the rest of its record.

use std::borrow::Cow;
use std::iter::successors;

use jiff::civil::DateTime;
use jiff::tz::Offset;
use tooltime_core::{Millis, Timestamp, json_text};

use super::quotes::{is_escaped, string_end};

/// Bounds the memory of the index.
const MAX_NODES: usize = 1 << 19;
/// In a record with more values than that, each array and object is indexed up to the first of these many
/// members that makes it fit. What a reader looks for comes early, and long lists are data.
const NARROWER: [usize; 4] = [4096, 256, 32, 8];
const MAX_DEPTH: usize = 4096;
const NOT_INDEXED: usize = usize::MAX;

/// A value, with its key if it is a member of an object. What a container holds follows it directly.
#[derive(Clone, Copy)]
struct Node {
    start: u32,
    end: u32,
    /// The number of nodes that it takes up, itself included.
    size: u32,
    key: Key,
}

/// Where a key lies, without its quotes.
#[derive(Clone, Copy, Default)]
struct Key {
    start: u32,
    length: u32,
}

/// An array or object whose end is still to come.
#[derive(Clone, Copy)]
struct Open {
    node: usize,
    closer: u8,
    /// How many more of its members are indexed, in a narrowed scan.
    room: usize,
}

/// Reused from one record to the next.
#[derive(Default)]
pub(crate) struct Index {
    nodes: Vec<Node>,
    /// The containers around the one that is being scanned.
    outer: Vec<Open>,
}

impl Index {
    /// Indexes the object that `text` begins with, and gives its length. `text` must be under 4 GiB.
    pub(crate) fn scan(&mut self, text: &[u8]) -> Option<usize> {
        let mut length = self.scan_within::<false>(text, 0);
        for width in NARROWER {
            if length.is_some() || self.nodes.len() < MAX_NODES {
                break;
            }
            length = self.scan_within::<true>(text, width);
        }
        length
    }

    /// `NARROWED` is a constant so that the usual scan does not pay for counting members.
    fn scan_within<const NARROWED: bool>(&mut self, text: &[u8], width: usize) -> Option<usize> {
        self.nodes.clear();
        self.outer.clear();
        if text.first() != Some(&b'{') {
            return None;
        }
        let mut open = Open {
            node: self.push(Key::default(), 0, 1)?,
            closer: b'}',
            room: width,
        };
        let (mut at, mut byte) = token(text, 1)?;
        loop {
            // `byte` begins a member, or else ends a container.
            if byte == open.closer {
                at += 1;
                let count = self.nodes.len();
                if let Some(container) = self.nodes.get_mut(open.node) {
                    container.end = at as u32;
                    container.size = (count - open.node) as u32;
                }
                let Some(outer) = self.outer.pop() else {
                    return Some(at);
                };
                open = outer;
            } else {
                let mut key = Key::default();
                if open.closer == b'}' {
                    (key, at) = key_and_colon(text, at, byte)?;
                    (at, byte) = token(text, at)?;
                }
                let start = at;
                at = match byte {
                    b'"' => string_end(text, start)?,
                    b'{' | b'[' => start + 1,
                    _ => scalar_end(text, start)?,
                };
                let is_indexed = !NARROWED || open.room > 0;
                let node = if is_indexed {
                    self.push(key, start, at)?
                } else {
                    NOT_INDEXED
                };
                if NARROWED && is_indexed {
                    open.room -= 1;
                }
                if let b'{' | b'[' = byte {
                    self.outer.push(open);
                    if self.outer.len() >= MAX_DEPTH {
                        return None;
                    }
                    let closer = if byte == b'{' { b'}' } else { b']' };
                    open = Open {
                        node,
                        closer,
                        room: if is_indexed { width } else { 0 },
                    };
                    (at, byte) = token(text, at)?;
                    continue;
                }
            }
            (at, byte) = token(text, at)?;
            if byte == b',' {
                (at, byte) = token(text, at + 1).filter(|&(_, next)| next != open.closer)?;
            } else if byte != open.closer {
                return None;
            }
        }
    }

    #[inline]
    fn push(&mut self, key: Key, start: usize, end: usize) -> Option<usize> {
        let node = self.nodes.len();
        if node >= MAX_NODES {
            return None;
        }
        self.nodes.push(Node {
            start: start as u32,
            end: end as u32,
            size: 1,
            key,
        });
        Some(node)
    }

    /// The object of the last scan, which must have been a successful one of this text.
    pub(crate) fn root<'a>(&'a self, text: &'a str) -> Json<'a> {
        Json {
            text,
            nodes: &self.nodes,
        }
    }

    /// The object that `text` begins with, or an absent value.
    pub(crate) fn parse<'a>(&'a mut self, text: &'a str) -> Json<'a> {
        let text = text.trim_start();
        self.scan(text.as_bytes())
            .map(|_| self.root(text))
            .unwrap_or_default()
    }
}

/// The next byte that is no white space, and where it is.
#[inline(always)]
fn token(text: &[u8], mut at: usize) -> Option<(usize, u8)> {
    loop {
        let byte = *text.get(at)?;
        if byte > b' ' {
            return Some((at, byte));
        }
        at += 1;
    }
}

/// The key that `first` begins at `start`, and where its colon ends.
#[inline(always)]
fn key_and_colon(text: &[u8], start: usize, first: u8) -> Option<(Key, usize)> {
    if first != b'"' {
        return None;
    }
    let end = string_end(text, start)?;
    let (colon, b':') = token(text, end)? else {
        return None;
    };
    Some((
        Key {
            start: start as u32 + 1,
            length: (end - start - 2) as u32,
        },
        colon + 1,
    ))
}

/// Which bytes a number, `true`, `false` or `null` can hold.
const IN_SCALAR: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.');
        byte += 1;
    }
    table
};

#[inline]
fn scalar_end(text: &[u8], start: usize) -> Option<usize> {
    let length = text[start..]
        .iter()
        .take_while(|&&byte| IN_SCALAR[usize::from(byte)])
        .count();
    (length > 0).then_some(start + length)
}

/// Where the object that `text` ends with begins. What comes before it may be anything.
pub(crate) fn start_of_last_object(text: &[u8]) -> Option<usize> {
    if text.last() != Some(&b'}') {
        return None;
    }
    let (mut depth, mut in_string) = (0, false);
    (0..text.len()).rfind(|&at| {
        match text[at] {
            b'"' if !is_escaped(text, at) => in_string = !in_string,
            b'}' if !in_string => depth += 1,
            b'{' if !in_string => depth -= 1,
            _ => {}
        }
        depth == 0
    })
}

/// A value inside a record. The default is the absent value, and all that lies inside it is absent too.
#[derive(Clone, Copy, Default)]
pub(crate) struct Json<'a> {
    text: &'a str,
    /// The value's node first, then those inside it.
    nodes: &'a [Node],
}

impl<'a> Json<'a> {
    /// The text as it was written.
    #[inline]
    pub(crate) fn raw(self) -> &'a [u8] {
        self.nodes.first().map_or(&[], |node| {
            &self.text.as_bytes()[node.start as usize..node.end as usize]
        })
    }

    pub(crate) fn exists(self) -> bool {
        !matches!(self.raw(), b"" | b"null")
    }

    pub(crate) fn is_true(self) -> bool {
        self.raw() == b"true"
    }

    /// The nodes inside, if the value opens with this byte.
    #[inline]
    fn inside(self, opener: u8) -> &'a [Node] {
        match self.nodes {
            [own, inside @ ..] if self.text.as_bytes().get(own.start as usize) == Some(&opener) => {
                inside
            }
            _ => &[],
        }
    }

    /// An object's member. Inlined, it compares keys as constants.
    #[inline(always)]
    pub(crate) fn get(self, key: &str) -> Self {
        let members = self.inside(b'{');
        let mut at = 0;
        while let Some(member) = members.get(at) {
            let (start, next) = (member.key.start as usize, at + member.size as usize);
            if member.key.length as usize == key.len()
                && self.text.as_bytes().get(start..start + key.len()) == Some(key.as_bytes())
            {
                return Self {
                    text: self.text,
                    nodes: &members[at..next],
                };
            }
            at = next;
        }
        Self::default()
    }

    /// This value, or the other where this one is absent.
    pub(crate) fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    /// An array's items.
    pub(crate) fn items(self) -> impl Iterator<Item = Self> {
        self.values_inside(b'[')
    }

    /// An object's values.
    pub(crate) fn values(self) -> impl Iterator<Item = Self> {
        self.values_inside(b'{')
    }

    /// An object's keys and values, each as JSON text.
    pub(crate) fn members(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.values().map(|value| {
            let Key { start, length } = value.nodes[0].key;
            let with_quotes = start as usize - 1..(start + length) as usize + 1;
            (&value.text[with_quotes], value.literal())
        })
    }

    fn values_inside(self, opener: u8) -> impl Iterator<Item = Self> {
        let split = |nodes: &'a [Node]| Some(nodes.split_at(nodes.first()?.size as usize));
        successors(split(self.inside(opener)), move |&(_, later)| split(later)).map(
            move |(nodes, _)| Self {
                text: self.text,
                nodes,
            },
        )
    }

    /// A string that is a name or an id, with any escapes left as they are. Anything else gives "".
    #[inline]
    pub(crate) fn word(self) -> &'a str {
        self.inner().unwrap_or_default()
    }

    /// What lies between the quotes of a string.
    #[inline]
    fn inner(self) -> Option<&'a str> {
        self.literal().strip_prefix('"')?.strip_suffix('"')
    }

    /// The value as JSON text.
    #[inline]
    pub(crate) fn literal(self) -> &'a str {
        self.nodes.first().map_or("", |node| {
            &self.text[node.start as usize..node.end as usize]
        })
    }

    /// A string, decoded.
    pub(crate) fn text(self) -> Option<Cow<'a, str>> {
        json_text(self.literal())
    }

    /// The start of a string, from at most `limit` bytes of the record.
    pub(crate) fn head(self, limit: usize) -> Option<Cow<'a, str>> {
        match self.raw() {
            [b'"', inner @ .., _] if inner.len() > limit => {
                decode(&inner[..(0..=limit).rfind(|&at| may_cut(inner, at)).unwrap_or(0)])
            }
            _ => self.text(),
        }
    }

    /// The end of a string, from at most `limit` bytes of the record.
    pub(crate) fn tail(self, limit: usize) -> Option<Cow<'a, str>> {
        match self.raw() {
            [b'"', inner @ .., _] if inner.len() > limit => {
                decode(&inner[(inner.len() - limit..inner.len()).find(|&at| may_cut(inner, at))?..])
            }
            _ => self.text(),
        }
    }

    pub(crate) fn number(self) -> Option<f64> {
        let literal = self.literal();
        // Nearly all are counts, which parse several times faster as integers.
        match literal.parse::<u64>() {
            Ok(count) => Some(count as f64),
            Err(_) => literal
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite()),
        }
    }

    /// A number of milliseconds.
    pub(crate) fn millis(self) -> Option<Millis> {
        self.number().map(Millis::round)
    }

    /// A number of seconds.
    pub(crate) fn seconds(self) -> Option<Millis> {
        self.number().map(|seconds| Millis::round(seconds * 1000.0))
    }

    /// An instant in RFC 3339, or in milliseconds since 1970.
    pub(crate) fn instant(self) -> Option<Timestamp> {
        match self.word() {
            "" => self
                .number()
                .map(|millis| Timestamp::from_unix_millis(millis as i64)),
            text => usual_instant(text).or_else(|| text.parse().ok()),
        }
    }
}

/// Every record has an instant of the form `2026-08-05T12:00:00.000Z`, which needs no general parser.
fn usual_instant(text: &str) -> Option<Timestamp> {
    let text: &[u8; 24] = text.as_bytes().try_into().ok()?;
    if [4, 7, 10, 13, 16, 19, 23].map(|at| text[at]) != *b"--T::.Z" {
        return None;
    }
    let number = |start: usize, digits: usize| {
        let add_digit = |number: i16, digit: &u8| {
            digit
                .is_ascii_digit()
                .then(|| number * 10 + i16::from(digit - b'0'))
        };
        text[start..start + digits].iter().try_fold(0, add_digit)
    };
    let two = |start| number(start, 2).map(|number| number as i8);
    let time = DateTime::new(
        number(0, 4)?,
        two(5)?,
        two(8)?,
        two(11)?,
        two(14)?,
        two(17)?,
        0,
    )
    .ok()?;
    let millis =
        Offset::UTC.to_timestamp(time).ok()?.as_second() * 1_000 + i64::from(number(20, 3)?);
    Some(Timestamp::from_unix_millis(millis)).filter(|instant| instant.unix_millis() == millis)
}

/// Whether a cut here is sure to leave every escape whole.
fn may_cut(inner: &[u8], at: usize) -> bool {
    let before = &inner[at.saturating_sub(5)..at];
    let after_escape = before.windows(2).any(|pair| pair == b"\\u");
    before.last() != Some(&b'\\') && (inner[at] == b'\\' || !after_escape)
}

fn decode<'a>(inner: &[u8]) -> Option<Cow<'a, str>> {
    let literal = ["\"", &crate::lines::records::decode(inner), "\""].concat();
    Some(json_text(&literal)?.into_owned().into())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    fn text() -> impl Strategy<Value = String> {
        r#"["\\{}\[\]u,: \n\x01aé☕]{0,40}"#
    }

    fn value() -> impl Strategy<Value = Value> {
        let scalar = prop_oneof![
            Just(Value::Null),
            any::<i32>().prop_map(Value::from),
            text().prop_map(Value::from)
        ];
        scalar.prop_recursive(4, 32, 4, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                prop::collection::vec(("[a-c]{1,20}", inner), 0..4).prop_map(Value::from_iter),
            ]
        })
    }

    fn assert_reads_as(ours: Json<'_>, theirs: &Value) {
        assert_eq!(
            &serde_json::from_slice::<Value>(ours.raw()).unwrap(),
            theirs
        );
        assert_eq!(
            (ours.text().as_deref(), ours.number()),
            (theirs.as_str(), theirs.as_f64())
        );
        let items = theirs.as_array().into_iter().flatten();
        assert_eq!(ours.items().count(), items.clone().count());
        ours.items()
            .zip(items)
            .for_each(|(ours, theirs)| assert_reads_as(ours, theirs));
        theirs
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, theirs)| assert_reads_as(ours.get(key), theirs));
        assert_eq!(
            ours.members().count(),
            theirs.as_object().map_or(0, |it| it.len())
        );
        for (key, value) in ours.members() {
            let parsed = |text| serde_json::from_str::<Value>(text).unwrap();
            assert_eq!(theirs[parsed(key).as_str().unwrap()], parsed(value));
        }
        assert!(!ours.get("z").get("z").exists());
    }

    proptest! {
        #![proptest_config(testkit::seeded(256))]

        #[test]
        fn agrees_with_serde_json(value in value(), pretty: bool) {
            let record = json!({ "v": value });
            let written = if pretty { format!("{record:#}") } else { record.to_string() };
            assert_reads_as(Index::default().parse(&written), &record);
        }

        #[test]
        fn a_record_is_found_after_any_torn_one(first in value(), second in value(), cut: prop::sample::Index) {
            let (first, second) = (json!({ "v": first }).to_string(), json!({ "v": second }).to_string());
            let torn = &first.as_bytes()[..1 + cut.index(first.len() - 1)];
            let line = [torn, second.as_bytes()].concat();
            prop_assert_eq!(Index::default().scan(&line), None);
            prop_assert_eq!(start_of_last_object(&line), Some(torn.len()));
        }

        #[test]
        fn the_quick_reading_of_an_instant_agrees_with_the_full_one(
            text in "(19|20|99)[0-9]{2}-[01][0-9]-[0-3][0-9]T[0-2][0-9]:[0-6][0-9]:[0-6][0-9x][.][0-9]{3}Z",
        ) {
            let (written, mut index) = (json!({ "v": text }).to_string(), Index::default());
            prop_assert_eq!(index.parse(&written).get("v").instant(), text.parse().ok());
        }

        #[test]
        fn heads_and_tails_cut_no_escape(text in text(), limit in 0_usize..60) {
            let (written, mut index) = (json!({ "v": text }).to_string(), Index::default());
            let value = index.parse(&written).get("v");
            prop_assert!(text.starts_with(value.head(limit).unwrap().trim_end_matches(char::REPLACEMENT_CHARACTER)));
            prop_assert!(text.ends_with(value.tail(limit).unwrap_or_default().trim_start_matches(char::REPLACEMENT_CHARACTER)));
        }
    }

    #[test]
    fn broken_punctuation_is_refused() {
        for text in [
            r#"{"a":1,}"#,
            r#"{"a":[1,]}"#,
            r#"{,}"#,
            r#"{"a" 1}"#,
            r#"{"a":1]"#,
            r#"{"a":[}}"#,
            r#"{"a":}"#,
            "{1:2}",
        ] {
            assert_eq!(Index::default().scan(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn a_record_with_too_many_values_keeps_what_follows_them_at_any_depth() {
        let list = json!(vec![0; MAX_NODES]);
        let table = json!(vec![vec![0; 1_100]; 1_100]);
        let map = Value::from_iter((0..MAX_NODES).map(|key| (key.to_string(), 0)));
        for data in [list, table, map] {
            let written =
                format!(r#"{{"a":{data},"content":[{{"input":{data},"id":1}},{{"id":2}}]}}"#);
            let mut index = Index::default();
            let items = index.parse(&written).get("content").items();
            let ids: Vec<_> = items.map(|item| item.get("id").number()).collect();
            assert_eq!(ids, [Some(1.0), Some(2.0)]);
        }
    }
}
