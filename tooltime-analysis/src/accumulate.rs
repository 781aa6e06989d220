//! Adding tasks up without keeping them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{BuildHasher, Hash};

use tooltime_core::{Causes, Millis, TaskRecord};
use tooltime_detect::FindingTotals;

/// Takes tasks one at a time. Each thread fills one, and they are merged at the end, so the answer must not depend
/// on the order of the tasks or on how they were shared out.
pub trait Accumulator: Merge + Send {
    /// Counts a task.
    fn add(&mut self, record: &TaskRecord);

    /// The same, for a task that nothing else needs.
    fn take(&mut self, record: TaskRecord) {
        self.add(&record);
    }
}

/// A sum of which two can be joined.
pub trait Merge {
    /// Makes this the sum of both.
    fn merge(&mut self, other: Self);
}

/// Implements [`Merge`] field by field. A field that is left out is a compile error, unless `ignoring` names it.
macro_rules! merge_fields {
    ($type:ident { $($field:ident),+ $(,)? } $(ignoring { $($ignored:ident),+ })?) => {
        impl $crate::Merge for $type {
            fn merge(&mut self, other: Self) {
                let Self { $($field,)+ $($($ignored: _,)+)? } = other;
                $($crate::Merge::merge(&mut self.$field, $field);)+
            }
        }
    };
}
pub(crate) use merge_fields;

/// Keeps every task, for the outputs that show each.
impl Accumulator for Vec<TaskRecord> {
    fn add(&mut self, record: &TaskRecord) {
        self.push(record.clone());
    }

    fn take(&mut self, record: TaskRecord) {
        self.push(record);
    }
}

/// Keeps nothing, for a caller that only counts.
impl Accumulator for () {
    fn add(&mut self, _: &TaskRecord) {}
}

impl Merge for () {
    fn merge(&mut self, (): Self) {}
}

impl<A: Accumulator> Accumulator for Option<A> {
    fn add(&mut self, record: &TaskRecord) {
        if let Some(accumulator) = self {
            accumulator.add(record);
        }
    }
}

impl<A: Accumulator, B: Accumulator> Accumulator for (A, B) {
    fn add(&mut self, record: &TaskRecord) {
        self.0.add(record);
        self.1.add(record);
    }

    fn take(&mut self, record: TaskRecord) {
        self.0.add(&record);
        self.1.take(record);
    }
}

impl<A: Merge, B: Merge> Merge for (A, B) {
    fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
        self.1.merge(other.1);
    }
}

impl Merge for u64 {
    fn merge(&mut self, other: Self) {
        *self = self.saturating_add(other);
    }
}

impl Merge for Millis {
    fn merge(&mut self, other: Self) {
        *self += other;
    }
}

impl Merge for Causes {
    fn merge(&mut self, other: Self) {
        *self += other;
    }
}

impl Merge for FindingTotals {
    fn merge(&mut self, other: Self) {
        self.extend(other.into_ranked());
    }
}

/// What is not known adds nothing, and a sum of nothing but that stays unknown.
impl<T: Merge> Merge for Option<T> {
    fn merge(&mut self, other: Self) {
        match (self, other) {
            (Some(sum), Some(other)) => sum.merge(other),
            (unknown @ None, other) => *unknown = other,
            (Some(_), None) => {}
        }
    }
}

impl<T> Merge for Vec<T> {
    fn merge(&mut self, mut other: Self) {
        // The threads' lists are joined at the end, so room to grow would only be wasted.
        self.reserve_exact(other.len());
        self.append(&mut other);
    }
}

impl<T: Ord> Merge for BTreeSet<T> {
    fn merge(&mut self, other: Self) {
        self.extend(other);
    }
}

impl<K: Ord, V: Merge + Default> Merge for BTreeMap<K, V> {
    fn merge(&mut self, other: Self) {
        for (key, value) in other {
            self.entry(key).or_default().merge(value);
        }
    }
}

impl<K: Eq + Hash, V: Merge + Default, S: BuildHasher> Merge for HashMap<K, V, S> {
    fn merge(&mut self, other: Self) {
        for (key, value) in other {
            self.entry(key).or_default().merge(value);
        }
    }
}
