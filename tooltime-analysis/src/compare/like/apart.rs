//! What two sides may differ by only because they were used at different times.

use std::collections::BTreeMap;

use tooltime_core::Millis;

use crate::compare::drift::{self, Session};
use crate::compare::pair::Pair;
use crate::compare::welch::Spread;

/// The sessions of one day share the provider's load, and the drift of a short history cannot show by how much that
/// differs. So a day is taken to be off by about this share.
const SPREAD_OF_A_DAY: f64 = 0.1;
/// The measured drift rests on a comparison or two. Left at their degrees of freedom, it would hide even a doubling.
const DEGREES: f64 = 10.0;

/// A session's value is how far it lies from the means of its side. Sides that were used in turn get next to nothing.
pub(super) fn drift_between(mut sides: Pair<Vec<Session>>) -> Spread {
    for side in [&mut sides.treated, &mut sides.control] {
        side.sort_by(|a, b| a.start.total_cmp(&b.start));
    }
    let middles = sides.map(|side| side.iter().map(|it| it.start).sum::<f64>() / side.len() as f64);
    if middles.treated < middles.control {
        std::mem::swap(&mut sides.treated, &mut sides.control);
    }
    let measured = drift::between(&sides, &sides).variance;
    Spread {
        variance: measured.max(variance_of_days(&sides)),
        degrees: DEGREES,
    }
}

/// A good or bad day counts by how much more of one side than of the other fell on it.
fn variance_of_days(sides: &Pair<Vec<Session>>) -> f64 {
    let mut surplus = BTreeMap::<i64, f64>::new();
    for (side, sign) in [(&sides.treated, 1.0), (&sides.control, -1.0)] {
        for session in side {
            let day = session.start / Millis::from_days(1).get() as f64;
            *surplus.entry(day as i64).or_default() += sign / side.len() as f64;
        }
    }
    surplus
        .values()
        .map(|share| (share * SPREAD_OF_A_DAY).powi(2))
        .sum()
}
