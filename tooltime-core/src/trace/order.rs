//! Numbers calls and turns in order of start, and keeps the links between them.

use crate::{Millis, TaskTrace};

impl TaskTrace {
    pub(super) fn renumber(&mut self, new: impl Fn(u32) -> u32) {
        for call in &mut self.calls {
            call.sequence = new(call.sequence);
            call.parent = call
                .parent
                .map(&new)
                .filter(|&parent| parent < call.sequence);
            call.continues = call
                .continues
                .map(&new)
                .filter(|&origin| origin < call.sequence);
        }
        for turn in &mut self.model_turns {
            turn.parent = turn.parent.map(&new);
        }
        for finding in &mut self.findings {
            finding
                .call_sequences
                .iter_mut()
                .for_each(|sequence| *sequence = new(*sequence));
            finding.call_sequences.sort_unstable();
        }
    }

    /// Numbers the calls in order of start, and gives the new number of each in the order that they had.
    pub(crate) fn sort_calls(&mut self) -> Vec<u32> {
        let ranks = ranks(self.calls.iter().map(|call| call.start_offset_ms));
        let sequences: Vec<u32> = ranks.into_iter().map(|rank| rank + 1).collect();
        self.renumber(|sequence| sequences[sequence as usize - 1]);
        self.calls.sort_by_key(|call| call.sequence);
        sequences
    }

    pub(crate) fn sort_turns(&mut self) {
        if self.model_turns.is_sorted_by_key(|turn| turn.span.start()) {
            return;
        }
        let ranks = ranks(self.model_turns.iter().map(|turn| turn.span.start()));
        self.calls
            .iter_mut()
            .for_each(|call| call.turn = call.turn.map(|turn| ranks[turn as usize]));
        self.model_turns.sort_by_key(|turn| turn.span.start());
    }
}

/// The place that each instant would have after a stable sort, from 0.
fn ranks(starts: impl Iterator<Item = Millis>) -> Vec<u32> {
    let mut order: Vec<(Millis, usize)> = starts.zip(0..).collect();
    order.sort_unstable();
    let mut ranks = vec![0; order.len()];
    for (rank, (_, index)) in (0..).zip(order) {
        ranks[index] = rank;
    }
    ranks
}
