//! What two sides may differ by only because they were used at different times.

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
    let of_days: f64 = sides.both().map(|side| variance_of_days(side)).sum();
    let least = of_days * separation(&sides).powi(2);
    Spread {
        variance: measured.max(least),
        degrees: DEGREES,
    }
}

/// Good and bad days cancel out, the more of them a side is spread over.
fn variance_of_days(sessions: &[Session]) -> f64 {
    let day = |session: &Session| (session.start / Millis::from_days(1).get() as f64).floor();
    let days = sessions.chunk_by(|a, b| day(a) == day(b));
    let shares = days.map(|day| day.len() as f64 / sessions.len() as f64);
    shares.map(|share| (share * SPREAD_OF_A_DAY).powi(2)).sum()
}

/// 1 if every treated session began after all of the control's, and 0 if the two are evenly mixed.
fn separation(Pair { treated, control }: &Pair<Vec<Session>>) -> f64 {
    let lead = |session: &Session| {
        let earlier = control.partition_point(|it| it.start < session.start);
        let later = control.len() - control.partition_point(|it| it.start <= session.start);
        (earlier as f64 - later as f64) / control.len() as f64
    };
    treated.iter().map(lead).sum::<f64>() / treated.len() as f64
}
