//! A stretch of the calendar.

use tooltime_core::Timestamp;

/// From one instant to another, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    /// Its start.
    pub first: Timestamp,
    /// Its end.
    pub last: Timestamp,
}

impl Period {
    /// One instant.
    pub fn at(instant: Timestamp) -> Self {
        Self {
            first: instant,
            last: instant,
        }
    }

    /// The shortest period that holds both.
    pub fn join(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        let both = a.zip(b).map(|(a, b)| Self {
            first: a.first.min(b.first),
            last: a.last.max(b.last),
        });
        both.or(a).or(b)
    }
}
