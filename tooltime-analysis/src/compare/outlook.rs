//! What more work can do for a before and after that has no verdict. Only the later side can grow.

use serde::Serialize;

use super::DETECTABLE;
use super::welch::Difference;

/// A `change` is a share of the earlier value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "state", rename_all = "kebab-case")]
pub(super) enum Outlook {
    /// No interval can ever be had, since it needs this many sessions on each side.
    TooFewBefore { minimum: u64 },
    /// This many more sessions give a first interval, which may still be wide.
    TooEarly { sessions: u64 },
    /// About this many more sessions would show a change of this size.
    NeedsMore { sessions: u64, change: f64 },
    /// Sessions vary so much that a change of this size stays hidden among all that can count.
    OutOfReach { change: f64 },
    /// There is work enough, and any change is smaller than this.
    NoChange { change: f64 },
}

impl Outlook {
    /// The later side has `room` for so many more sessions. `small` is the least change worth finding, on the
    /// scale of the difference.
    pub(super) fn new(
        difference: &Difference,
        room: usize,
        small: f64,
        as_share: impl Fn(f64) -> f64,
    ) -> Self {
        let (after, before) = (difference.sides.treated, difference.sides.control);
        let minimum = difference.min_sample;
        if before.size < minimum {
            return Self::TooFewBefore {
                minimum: minimum as u64,
            };
        }
        let Some([low, high]) = difference.interval else {
            return Self::TooEarly {
                sessions: (minimum - after.size) as u64,
            };
        };
        if low.abs().max(high.abs()) <= small {
            return Self::NoChange {
                change: super::SMALL_CHANGE,
            };
        }
        let sought = difference.effect().unwrap_or_default().abs().max(small);
        let change = as_share(sought);

        let variance_left =
            (sought / DETECTABLE).powi(2) - before.variance_of_mean() - difference.drift.variance;
        let more = (after.variance_of_mean() / variance_left - 1.0) * after.size as f64;
        if variance_left <= 0.0 || room == 0 || more > room as f64 {
            return Self::OutOfReach { change };
        }
        Self::NeedsMore {
            sessions: more.ceil().max(1.0) as u64,
            change,
        }
    }

    pub(super) fn sessions_needed(self) -> Option<u64> {
        match self {
            Self::TooEarly { sessions } | Self::NeedsMore { sessions, .. } => Some(sessions),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::pair::Pair;
    use crate::compare::welch::difference;

    /// Both sides go between -1 and 1, so the variance is near 1 and there is no effect.
    fn outlook(after: usize, before: usize) -> Outlook {
        let sample = |size: usize| [-1.0, 1.0].repeat(size / 2);
        Outlook::new(
            &difference(
                &Pair {
                    treated: sample(after),
                    control: sample(before),
                },
                5,
            ),
            500,
            0.28,
            |change| change,
        )
    }

    #[test]
    fn more_sessions_are_asked_for_only_where_they_can_help() {
        // A change of 0.28 needs a variance of 0.01. The earlier side takes 1/201 of it, or 1/49.
        assert_eq!(
            outlook(10, 202),
            Outlook::NeedsMore {
                sessions: 212,
                change: 0.28
            }
        );
        assert_eq!(outlook(10, 50), Outlook::OutOfReach { change: 0.28 });
        assert_eq!(outlook(10, 110), Outlook::OutOfReach { change: 0.28 });
        assert_eq!(outlook(400, 400), Outlook::NoChange { change: 0.2 });
    }
}
