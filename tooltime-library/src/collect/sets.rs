//! Numbers from zero up, in sets that can be joined.

/// For each number, a lower one of the same set. The lowest has itself.
pub(super) struct Sets(Vec<usize>);

impl Sets {
    /// Each number in a set of its own.
    pub(super) fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    /// The lowest number of its set.
    pub(super) fn find(&mut self, mut number: usize) -> usize {
        while self.0[number] != number {
            // This halves the way for the next search.
            self.0[number] = self.0[self.0[number]];
            number = self.0[number];
        }
        number
    }

    pub(super) fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b);
    }
}
