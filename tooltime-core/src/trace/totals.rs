//! Works out a trace's totals from its calls, turns and pauses.

use super::sweep::Claim;
use crate::{Causes, Cover, Millis, Pause, PauseKind, Span, TaskTrace, union};

impl TaskTrace {
    /// Sets the times and the causes anew. It must have all its calls.
    pub fn add_up(&mut self) {
        self.pauses
            .retain(|pause| pause.span.duration() > Millis::ZERO);
        let mut causes = Causes::default();
        for slice in self.slices() {
            causes.add(&slice);
            if slice.claim == Claim::Stall && slice.owner.is_none() {
                self.pauses.push(Pause::new(PauseKind::Stall, slice.span));
            }
        }
        self.pauses.sort_by_key(|pause| pause.span);
        self.causes = Some(causes);

        self.tool_call_ms = self.calls.iter().map(|call| call.duration_ms).sum();
        self.tool_wall_ms = union(self.calls.iter().map(|call| call.span()));
    }

    /// Each run of a hook, with its part of the cause `hookMs`. For the rest of it, something else held the task up too.
    pub fn hook_charges(&self) -> Vec<(&Pause, Millis)> {
        let is_hook = |pause: &&Pause| pause.kind == PauseKind::Hook;
        let hooks: Vec<&Pause> = self.pauses.iter().filter(is_hook).collect();
        if hooks.is_empty() {
            return Vec::new();
        }
        let mut claims = self.claims();
        claims.retain(|claimed| claimed.claim < Claim::Hook);
        let stronger = Cover::of(claims.into_iter().map(|claimed| claimed.span));

        // A capped trace has lost some of the stronger claims, and its cause still knows of them.
        let mut left = self.causes.unwrap_or_default().hook_ms;
        let mut reached = Millis::ZERO;
        let mut charges = Vec::with_capacity(hooks.len());
        for hook in hooks {
            let new_part = Span::new(hook.span.start().max(reached), hook.span.end());
            let time = stronger.time_outside(new_part).min(left);
            left = left - time;
            reached = new_part.end();
            charges.push((hook, time));
        }
        charges
    }
}
