//! What many rows have in common is written once, and the rows hold its index.

use std::collections::BTreeMap;

/// Distinct items.
pub(super) struct Catalogue<T>(BTreeMap<T, usize>);

impl<T> Default for Catalogue<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Ord> Catalogue<T> {
    /// The item's index. A new one is added.
    pub(super) fn index(&mut self, item: T) -> usize {
        let next = self.0.len();
        *self.0.entry(item).or_insert(next)
    }

    /// The items, each at its index.
    pub(super) fn into_list(self) -> Vec<T> {
        let mut items = Vec::from_iter(self.0);
        items.sort_unstable_by_key(|&(_, index)| index);
        items.into_iter().map(|(item, _)| item).collect()
    }
}
