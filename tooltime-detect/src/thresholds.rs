//! When a call's time is worth a finding.

use tooltime_core::Millis;

/// When a call is slow, and when it is expensive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thresholds {
    pub(crate) slow: Millis,
    pub(crate) expensive: Millis,
}

impl Thresholds {
    /// A call is slow from `slow`, and expensive from that or two seconds, whichever is less.
    pub fn new(slow: Millis) -> Self {
        Self {
            slow,
            expensive: slow.min(Millis::new(2_000)),
        }
    }

    /// A call is long from twice the time of a slow one.
    pub(crate) fn long(self) -> Millis {
        self.slow + self.slow
    }
}

impl Default for Thresholds {
    fn default() -> Self {
        Self::new(Millis::new(5_000))
    }
}
