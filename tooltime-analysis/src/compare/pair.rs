//! A value for each side of a comparison.

use serde::{Serialize, Serializer};

/// In JSON it is a list, with the treated side first.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pair<T> {
    /// With guidance, or after the change or the date.
    pub treated: T,
    /// Without, or before.
    pub control: T,
}

impl<T> Pair<T> {
    pub(super) fn map<'a, U>(&'a self, change: impl Fn(&'a T) -> U) -> Pair<U> {
        Pair {
            treated: change(&self.treated),
            control: change(&self.control),
        }
    }

    pub(super) fn zip<'a, B, C>(
        &'a self,
        other: &'a Pair<B>,
        join: impl Fn(&'a T, &'a B) -> C,
    ) -> Pair<C> {
        Pair {
            treated: join(&self.treated, &other.treated),
            control: join(&self.control, &other.control),
        }
    }

    pub(super) fn both(&self) -> impl Iterator<Item = &T> {
        [&self.treated, &self.control].into_iter()
    }
}

impl<T: Serialize> Serialize for Pair<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.both())
    }
}
