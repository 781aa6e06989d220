//! Active time by what it was for.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use tooltime_core::{Causes, Claim, Millis, Origin, Owner, Slice, TaskTrace};

use crate::accumulate::merge_fields;
use crate::activity::{Activities, Activity, subagent_of};

/// One activity. The rows add up to active time, and their causes to the report's.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ActivityRow {
    pub activity: Activity,
    pub active_ms: Millis,
    pub causes: Causes,
    pub review_ms: Millis,
    /// The part of `active_ms` that was a subagent's, waited for or not.
    pub subagent_ms: Millis,
    /// The part of the cause `toolMs` in which a subagent's model was at work.
    pub subagent_model_ms: Millis,
}

#[derive(Default)]
pub(super) struct ActivitySums {
    by_activity: BTreeMap<Activity, ActivitySum>,
}

#[derive(Default)]
struct ActivitySum {
    causes: Causes,
    /// Of tasks that have no causes.
    unexplained_ms: Millis,
    subagent_ms: Millis,
    subagent_model_ms: Millis,
}

merge_fields!(ActivitySums { by_activity });
merge_fields!(ActivitySum {
    causes,
    unexplained_ms,
    subagent_ms,
    subagent_model_ms
});

impl ActivitySums {
    pub(super) fn add(&mut self, trace: &TaskTrace) {
        let activities = Activities::of(trace);
        let mut left = trace.causes.map(active_part);
        let mut previous = activities.turns.first().copied().unwrap_or(Activity::Other);
        for slice in trace.slices() {
            let activity = activity_of(&slice, trace, &activities).unwrap_or(previous);
            previous = activity;
            let sum = self.by_activity.entry(activity).or_default();
            let time = match &mut left {
                Some(left) => sum.take(&slice, left),
                None => sum.add_unexplained(&slice),
            };
            if is_a_subagents(&slice, trace) {
                sum.subagent_ms += time;
            }
            if slice.claim == Claim::InnerTurn {
                sum.subagent_model_ms += time;
            }
        }
        // A capped trace has lost the calls that the rest was for.
        if let Some(left) = left.filter(|left| *left != Causes::default()) {
            self.by_activity.entry(Activity::Other).or_default().causes += left;
        }
    }

    /// The most time first.
    pub(super) fn rows(self) -> Vec<ActivityRow> {
        let row = |(activity, sum): (Activity, ActivitySum)| ActivityRow {
            activity,
            active_ms: sum.causes.split().total() + sum.unexplained_ms,
            causes: sum.causes,
            review_ms: sum.causes.review_ms,
            subagent_ms: sum.subagent_ms,
            subagent_model_ms: sum.subagent_model_ms,
        };
        let mut rows: Vec<ActivityRow> = self.by_activity.into_iter().map(row).collect();
        rows.retain(|row| row.active_ms > Millis::ZERO);
        rows.sort_by_key(|row| Reverse(row.active_ms));
        rows
    }
}

impl ActivitySum {
    /// Takes a slice out of what is left of its task's causes, and gives the time that it got.
    fn take(&mut self, slice: &Slice, left: &mut Causes) -> Millis {
        // Where the cap has cut calls, it only looks as if the host had the time.
        let time = left.take(slice);
        self.causes.add_time(slice.claim, time);
        time
    }

    fn add_unexplained(&mut self, slice: &Slice) -> Millis {
        self.unexplained_ms += slice.span.duration();
        slice.span.duration()
    }
}

fn active_part(causes: Causes) -> Causes {
    Causes {
        away_ms: Millis::ZERO,
        stall_ms: Millis::ZERO,
        ..causes
    }
}

/// `None` for time that goes with whatever came before it, such as the host's own or a Stop hook's.
fn activity_of(slice: &Slice, trace: &TaskTrace, activities: &Activities) -> Option<Activity> {
    match (slice.owner, slice.claim) {
        (Some(Owner::Call(index)), _) => Some(activities.calls[index]),
        (Some(Owner::Turn(index)), _) => Some(activities.turns[index]),
        (_, Claim::Retry) => Some(Activity::Recovering),
        (_, Claim::Question) => Some(Activity::Planning),
        (_, Claim::Compaction) => Some(Activity::Other),
        // Such a trace does not say when the model was at work.
        (None, _) if trace.model_turns.is_empty() => Some(Activity::Other),
        _ => {
            // A review or a hook goes with the call that it holds up.
            let at = slice.span.start();
            let started = trace
                .calls
                .partition_point(|call| call.start_offset_ms <= at);
            let latest = started.checked_sub(1)?;
            (at < trace.calls[latest].span().end()).then(|| activities.calls[latest])
        }
    }
}

fn is_a_subagents(slice: &Slice, trace: &TaskTrace) -> bool {
    let is_of_subagent = |index: usize| {
        let call = &trace.calls[index];
        let caller = call.parent.and_then(|parent| trace.call(parent));
        subagent_of(trace, call).is_some()
            || caller.is_some_and(|caller| Activity::of_call(caller) == Activity::Delegating)
    };
    match slice.owner {
        _ if trace.origin == Origin::Background || slice.claim == Claim::InnerTurn => true,
        Some(Owner::Call(index)) => is_of_subagent(index),
        _ => false,
    }
}
