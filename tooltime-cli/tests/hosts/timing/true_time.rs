//! How long something really took, as exactly as the driver can know.

use std::fmt;
use std::ops::Add;

use serde::{Deserialize, Serialize};

/// How far a host's own timestamps may be from the driver's.
pub(super) const TOLERANCE_MS: u64 = 500;

/// In milliseconds. JSON has a number, or a pair.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum TrueTime {
    Exactly(u64),
    /// The least and the most.
    Between(u64, u64),
}

impl TrueTime {
    pub(super) fn least(self) -> u64 {
        match self {
            Self::Exactly(least) | Self::Between(least, _) => least,
        }
    }

    pub(super) fn most(self) -> u64 {
        match self {
            Self::Exactly(most) | Self::Between(_, most) => most,
        }
    }

    pub(super) fn is_less_than(self, read: u64) -> bool {
        self.most() + TOLERANCE_MS < read
    }

    pub(super) fn agrees_with(self, read: u64) -> bool {
        !self.is_less_than(read) && self.least() <= read + TOLERANCE_MS
    }
}

impl Default for TrueTime {
    fn default() -> Self {
        Self::Exactly(0)
    }
}

impl From<u64> for TrueTime {
    fn from(ms: u64) -> Self {
        Self::Exactly(ms)
    }
}

impl Add for TrueTime {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::Between(self.least() + other.least(), self.most() + other.most())
    }
}

impl fmt::Display for TrueTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exactly(ms) => write!(f, "{ms} ms"),
            Self::Between(least, most) => write!(f, "{least} to {most} ms"),
        }
    }
}
