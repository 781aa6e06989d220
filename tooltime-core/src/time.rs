//! Durations and instants, both in whole milliseconds. Arithmetic saturates, since times come from files.

use std::fmt;
use std::iter::Sum;
use std::num::NonZeroU64;
use std::ops::{Add, AddAssign, Sub};
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::Invalid;
use crate::decode::parsed;

/// A duration, or an offset from the start of a task.
// It holds one more than its value, so that an `Option` of it takes no more room. Calls and turns have several.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Millis(NonZeroU64);

impl Millis {
    /// No time at all.
    pub const ZERO: Self = Self::new(0);
    /// The largest integer that every JSON reader holds exactly.
    const MAX: u64 = (1 << 53) - 1;

    /// A duration of this many milliseconds.
    #[inline]
    pub const fn new(millis: u64) -> Self {
        Self(NonZeroU64::MIN.saturating_add(if millis > Self::MAX {
            Self::MAX
        } else {
            millis
        }))
    }

    /// A duration of this many days.
    pub const fn from_days(days: u32) -> Self {
        Self::new(days as u64 * 86_400_000)
    }

    /// The nearest duration. Negative numbers and NaN give zero.
    pub fn round(millis: f64) -> Self {
        Self::new(millis.round() as u64)
    }

    /// This duration times a factor, to the nearest millisecond.
    pub fn times(self, factor: f64) -> Self {
        Self::round(self.get() as f64 * factor)
    }

    /// The number of milliseconds.
    #[inline]
    pub const fn get(self) -> u64 {
        self.0.get() - 1
    }
}

impl Default for Millis {
    fn default() -> Self {
        Self::ZERO
    }
}

impl fmt::Debug for Millis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Millis").field(&self.get()).finish()
    }
}

impl Serialize for Millis {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(self.get())
    }
}

impl Add for Millis {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::new(self.get() + other.get())
    }
}

impl AddAssign for Millis {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Millis {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::new(self.get().saturating_sub(other.get()))
    }
}

impl Sum for Millis {
    fn sum<I: Iterator<Item = Self>>(durations: I) -> Self {
        durations.fold(Self::ZERO, Add::add)
    }
}

impl<'de> Deserialize<'de> for Millis {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let millis = f64::deserialize(deserializer)?;
        if !(0.0..=Self::MAX as f64).contains(&millis) {
            return Err(de::Error::custom("a duration is out of range"));
        }
        Ok(Self::round(millis))
    }
}

/// An instant between 1970 and 9999, written in UTC as `2026-08-05T12:00:00.000Z`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(i64);

impl Timestamp {
    /// The start of 9999, which leaves room for any time zone.
    const MAX: i64 = 253_370_764_800_000;

    /// The instant this many milliseconds after the Unix epoch, clamped to the supported years.
    pub fn from_unix_millis(millis: i64) -> Self {
        Self(millis.clamp(0, Self::MAX))
    }

    /// Milliseconds since the Unix epoch.
    pub const fn unix_millis(self) -> i64 {
        self.0
    }

    /// The time since `earlier`, or zero if that is in fact later.
    pub fn since(self, earlier: Self) -> Millis {
        Millis::new((self.0 - earlier.0).max(0) as u64)
    }
}

impl Add<Millis> for Timestamp {
    type Output = Self;
    fn add(self, duration: Millis) -> Self {
        Self::from_unix_millis(self.0 + duration.get() as i64)
    }
}

impl Sub<Millis> for Timestamp {
    type Output = Self;
    fn sub(self, duration: Millis) -> Self {
        Self::from_unix_millis(self.0 - duration.get() as i64)
    }
}

impl From<std::time::SystemTime> for Timestamp {
    fn from(time: std::time::SystemTime) -> Self {
        let elapsed = time
            .duration_since(std::time::UNIX_EPOCH)
            .unwrap_or_default();
        Self::from_unix_millis(elapsed.as_millis().try_into().unwrap_or(i64::MAX))
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:.3}",
            jiff::Timestamp::from_millisecond(self.0).map_err(|_| fmt::Error)?
        )
    }
}

impl FromStr for Timestamp {
    type Err = Invalid;
    fn from_str(text: &str) -> Result<Self, Invalid> {
        let millis = text.parse().ok().map(jiff::Timestamp::as_millisecond);
        let supported = millis.filter(|millis| (0..=Self::MAX).contains(millis));
        supported
            .map(Self)
            .ok_or(Invalid("a timestamp such as 2026-08-05T12:00:00.000Z"))
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parsed(deserializer)
    }
}
