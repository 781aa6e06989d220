//! What the pure crates may know of an agent. `tooltime-agents` has the one list of them, and fills these in.

mod lever;
mod profile;
mod rules;
mod settings;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use self::lever::{Lever, Levers, Offer};
pub use self::profile::{Approvals, Profile, Profiles};
pub use self::rules::{AskedCall, AskedKind, Objection, Rule, RuleBook};
pub use self::settings::AgentSettings;
use crate::Invalid;
use crate::decode::parsed;

const MAX_LENGTH: usize = 16;

/// The agent host that ran a task, by the word that stands for it in a line and on the command line.
///
/// It is checked text and no enum, so that an agent is added in one place, and a teammate's export may name an
/// agent that this release does not know.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Agent([u8; MAX_LENGTH]);

impl Agent {
    /// A host that embeds Tooltime and gives no name.
    pub const OTHER: Self = Self::named("other");

    /// For a constant. Any other text is [parsed](FromStr).
    ///
    /// # Panics
    ///
    /// Unless the word matches `[a-z][a-z0-9-]{0,15}`.
    pub const fn named(word: &str) -> Self {
        Self::checked(word.as_bytes()).expect("the word for an agent matches [a-z][a-z0-9-]{0,15}")
    }

    const fn checked(word: &[u8]) -> Option<Self> {
        if word.is_empty() || word.len() > MAX_LENGTH || !word[0].is_ascii_lowercase() {
            return None;
        }
        let mut padded = [0; MAX_LENGTH];
        let mut index = 0;
        while index < word.len() {
            if !matches!(word[index], b'a'..=b'z' | b'0'..=b'9' | b'-') {
                return None;
            }
            padded[index] = word[index];
            index += 1;
        }
        Some(Self(padded))
    }

    /// The word.
    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0)
            .unwrap_or_default()
            .trim_end_matches('\0')
    }
}

impl FromStr for Agent {
    type Err = Invalid;
    fn from_str(word: &str) -> Result<Self, Invalid> {
        Self::checked(word.as_bytes()).ok_or(Invalid("text that matches [a-z][a-z0-9-]{0,15}"))
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Serialize for Agent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Agent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parsed(deserializer)
    }
}
