//! How much the user's own work changes by itself, from one stretch of sessions to the next.
//!
//! The level of the work is taken to wander as a random walk does, so that the variance between two stretches grows
//! with the time between them. The rate is measured at other dates, before the one in question and after it.

use super::pair::Pair;
use super::welch::{Spread, Summary};

/// A stretch of fewer sessions has no spread.
const SHORTEST_STRETCH: usize = 2;
/// Stretches that begin closer than this part of their length say the same again.
const STEPS_IN_A_STRETCH: usize = 16;
/// Even a single comparison is taken to have this many degrees of freedom. With fewer, no change could ever show.
const FEWEST_DEGREES: f64 = 2.0;
/// What hours differ by says little of weeks, so a rate is carried at most this many times as far as it was measured.
const FURTHEST_REACH: f64 = 3.0;

#[derive(Clone, Copy)]
pub(super) struct Session {
    /// When it began, in milliseconds.
    pub start: f64,
    pub value: f64,
}

/// What drift adds to the variance of the difference between the two sides.
///
/// `histories` have all sessions on each side of the moment, in order of start.
pub(super) fn between(sides: &Pair<Vec<Session>>, histories: &Pair<Vec<Session>>) -> Spread {
    let (mut excess, mut distance, mut degrees) = (0.0, 0.0, 0.0);
    let mut weight = 0.0;
    for (side, history) in sides.both().zip(histories.both()) {
        let length = side.len().min(history.len() / 2).max(SHORTEST_STRETCH);
        let step = length.div_ceil(STEPS_IN_A_STRETCH);
        for neighbours in history.windows(2 * length).step_by(step) {
            let (earlier, later) = neighbours.split_at(length);
            excess += step as f64 * beyond_chance(earlier, later);
            distance += step as f64 * time_between(earlier, later);
            weight += step as f64;
            degrees += step as f64 / length as f64;
        }
    }
    if excess <= 0.0 || distance <= 0.0 || sides.both().any(Vec::is_empty) {
        return Spread::NONE;
    }
    let reach = time_between(&sides.control, &sides.treated) / (distance / weight);
    Spread {
        variance: excess / weight * reach.min(FURTHEST_REACH),
        degrees: degrees.max(FEWEST_DEGREES),
    }
}

/// The square of the difference of their means, less what the spread of their sessions explains.
fn beyond_chance(earlier: &[Session], later: &[Session]) -> f64 {
    let [earlier, later] = [earlier, later].map(|sessions| {
        Summary::of(&Vec::from_iter(
            sessions.iter().map(|session| session.value),
        ))
    });
    let difference = later.mean.unwrap_or_default() - earlier.mean.unwrap_or_default();
    difference.powi(2) - earlier.variance_of_mean() - later.variance_of_mean()
}

/// From the middle of one to the middle of the other.
fn time_between(earlier: &[Session], later: &[Session]) -> f64 {
    let middle = |sessions: &[Session]| {
        sessions.iter().map(|session| session.start).sum::<f64>() / sessions.len() as f64
    };
    middle(later) - middle(earlier)
}
