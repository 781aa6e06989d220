//! A tool call's input, borrowed from the host and parsed only one level deep.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::fingerprint::Digester;
use crate::{Digest, json_text};

/// Inputs larger or deeper than this have no canonical form, and never count as identical.
const MAX_CANONICAL_BYTES: usize = 16 * 1024;
const MAX_CANONICAL_DEPTH: usize = 8;

/// The input of one call. The classifier reads the keys `command`, `path`, `action`, `method`, `sql`,
/// `query`, `statement`, `chars`, `fix`, `write` and `apply`.
#[derive(Clone, Default)]
pub struct Input<'a> {
    members: Members<'a>,
    command: Option<&'a str>,
    directory: Option<&'a str>,
    incomplete: bool,
}

impl<'a> Input<'a> {
    /// From the text of a JSON object. Any other text gives an input about which nothing is known.
    pub fn json(text: &'a str) -> Self {
        match serde_json::from_str(text) {
            Ok(members) => Self {
                members,
                ..Self::default()
            },
            Err(_) => Self::default().incomplete(),
        }
    }

    /// From an object that the caller has taken apart: each key and each value as JSON text.
    pub fn members(members: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let decoded = members
            .into_iter()
            .map(|(key, value)| (json_text(key).unwrap_or_default(), value));
        Self {
            members: Members(decoded.collect()),
            ..Self::default()
        }
    }

    /// The input of a shell tool.
    pub fn command(command: &'a str) -> Self {
        Self {
            command: Some(command),
            ..Self::default()
        }
    }

    /// Says that the call runs in this directory instead of the project's.
    pub fn in_directory(mut self, directory: &'a str) -> Self {
        self.directory = Some(directory);
        self
    }

    /// Gives a host's key the name that the classifier knows.
    pub fn rename(mut self, theirs: &str, ours: &'a str) -> Self {
        for (key, _) in self.members.0.iter_mut().filter(|(key, _)| key == theirs) {
            *key = ours.into();
        }
        self
    }

    /// Says that parts were left out, so that the call never counts as identical to another.
    pub fn incomplete(mut self) -> Self {
        self.incomplete = true;
        self
    }

    /// The value of a top-level key, if it is a string.
    pub fn text(&self, key: &str) -> Option<Cow<'a, str>> {
        match self.command {
            Some(command) if key == "command" => Some(command.into()),
            _ => json_text(self.raw(key)?),
        }
    }

    pub(crate) fn raw(&self, key: &str) -> Option<&'a str> {
        self.members
            .0
            .iter()
            .rfind(|(name, _)| name == key)
            .map(|&(_, value)| value)
    }

    pub(crate) fn directory(&self) -> Option<&'a str> {
        self.directory
    }

    /// Whether an input of this size, with nothing left out, has a canonical form.
    pub(crate) fn is_complete(&self, size: usize) -> bool {
        !self.incomplete && size <= MAX_CANONICAL_BYTES
    }

    /// A digest that ignores spacing and the order of keys.
    pub(crate) fn digest(&self, mut digester: Digester) -> Option<Digest> {
        let size: usize = self
            .members
            .0
            .iter()
            .map(|(key, value)| key.len() + value.len())
            .sum();
        if !self.is_complete(size) {
            return None;
        }
        digester.add(self.command);
        add_object(&mut digester, self.members.clone(), MAX_CANONICAL_DEPTH)?;
        Some(digester.finish())
    }
}

// An input is content, so it stays out of logs and panic messages.
impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Input(..)")
    }
}

fn add_object(
    digester: &mut Digester,
    Members(mut members): Members<'_>,
    depth: usize,
) -> Option<()> {
    members.sort_by(|a, b| a.0.cmp(&b.0));
    digester.add((b'{', members.len()));
    members.iter().try_for_each(|(key, value)| {
        digester.add(key);
        add_value(digester, value, depth)
    })
}

fn add_value(digester: &mut Digester, json: &str, depth: usize) -> Option<()> {
    match json.as_bytes().first()? {
        b'{' => add_object(
            digester,
            serde_json::from_str(json).ok()?,
            depth.checked_sub(1)?,
        ),
        b'[' => {
            let items: Vec<&RawValue> = serde_json::from_str(json).ok()?;
            digester.add((b'[', items.len()));
            items
                .iter()
                .try_for_each(|item| add_value(digester, item.get(), depth.checked_sub(1)?))
        }
        _ => {
            digester.add(json);
            Some(())
        }
    }
}

#[derive(Clone, Default)]
struct Members<'a>(Vec<(Cow<'a, str>, &'a str)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Members<'de>;
            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }
            fn visit_map<A: de::MapAccess<'de>>(
                self,
                mut map: A,
            ) -> Result<Members<'de>, A::Error> {
                let mut members = Members::default();
                // As a string, a key with a lone surrogate would be refused.
                while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
                    let key = json_text(key.get()).unwrap_or_default();
                    members.0.push((key, value.get()));
                }
                Ok(members)
            }
        }
        deserializer.deserialize_map(Visitor)
    }
}
