//! The average over the strata. Each gives a difference of mean log times, and counts for more the more work both
//! sides have in it.

use std::collections::BTreeMap;

use tooltime_core::Id;

use crate::compare::pair::Pair;

/// One stratum: each session's weighted times, on each side.
pub(super) type Weighted<'a> = Pair<BTreeMap<&'a Id, Sum>>;

pub(super) fn totals(stratum: &Weighted<'_>) -> Pair<Sum> {
    stratum.map(|sessions| {
        let mut total = Sum::default();
        sessions.values().for_each(|&sum| total.add(1.0, sum));
        total
    })
}

/// A weighted sum of log times.
#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    pub weight: f64,
    pub logs: f64,
}

impl Sum {
    pub(super) fn add(&mut self, times: f64, other: Self) {
        self.weight += times * other.weight;
        self.logs += times * other.logs;
    }

    /// Taking all of a sum away can leave a rounding error, which is no weight.
    pub(super) fn mean(self) -> Option<f64> {
        (self.weight > 1e-10).then(|| self.logs / self.weight)
    }
}

/// The strata's means, added up with the same weights on both sides.
#[derive(Clone, Copy, Default)]
pub(super) struct Mix(Pair<Sum>);

impl Mix {
    /// A stratum is only as good as its thinner side.
    pub(super) fn weight_of(stratum: Pair<Sum>) -> f64 {
        let Pair { treated, control } = stratum;
        treated.weight * control.weight / (treated.weight + control.weight)
    }

    /// A `sign` of -1 takes the stratum out again.
    pub(super) fn add(&mut self, sign: f64, stratum: Pair<Sum>) {
        if let Some(means) = Self(stratum).means() {
            let weight = sign * Self::weight_of(stratum);
            let once = means.map(|&logs| Sum { weight: 1.0, logs });
            self.0.treated.add(weight, once.treated);
            self.0.control.add(weight, once.control);
        }
    }

    pub(super) fn means(self) -> Option<Pair<f64>> {
        Some(Pair {
            treated: self.0.treated.mean()?,
            control: self.0.control.mean()?,
        })
    }

    pub(super) fn effect(self) -> Option<f64> {
        self.means().map(|means| means.treated - means.control)
    }
}
