//! Whether two traces with no id in common are of one task: an envelope has none, and a fork gives new ones.

use tooltime_agents::runs_as_extension;
use tooltime_core::{Agent, Call, Millis, TaskRecord, TaskTrace, Timestamp};

/// How far a transcript's timestamps may lie from those that were taken live.
pub(crate) const DRIFT: Millis = Millis::new(500);
/// A live recording counts steady time, which stands still while the machine sleeps. A transcript's does not.
const SHORTEST_SUSPEND: Millis = Millis::new(60_000);

/// The positions of the records that may be of the same task, among records in order of start.
pub(super) fn copies<'a>(
    records: &'a [TaskRecord],
    task: &'a TaskRecord,
) -> impl Iterator<Item = usize> + 'a {
    let start: Timestamp = task.trace.started_at;
    let first = records.partition_point(|record| record.trace.started_at + DRIFT < start);
    let near = (first..records.len())
        .take_while(move |&index| records[index].trace.started_at <= start + DRIFT);
    near.filter(move |&index| are_alike(&records[index], task))
}

fn are_alike(a: &TaskRecord, b: &TaskRecord) -> bool {
    let host = |record: &TaskRecord| Some(record.trace.host).filter(|&host| host != Agent::OTHER);

    let are_of_one_transcript = a.trace.session_id == b.trace.session_id
        && host(a).is_some_and(|it| !runs_as_extension(it));
    !are_of_one_transcript
        && agree(host(a), host(b))
        && agree(a.project.as_ref(), b.project.as_ref())
        && agree(a.tag.as_ref(), b.tag.as_ref())
        && did_the_same(&a.trace, &b.trace)
}

/// What one side does not know is no difference.
fn agree<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
    a.zip(b).is_none_or(|(a, b)| a == b)
}

pub(crate) fn did_the_same(a: &TaskTrace, b: &TaskTrace) -> bool {
    if a.call_count() != b.call_count() {
        return false;
    }
    let gap = distance(a.task_wall_ms, b.task_wall_ms);
    let pairs = a.calls.iter().zip(&b.calls);
    let (all, alike) = (
        pairs.len(),
        pairs.filter(|(a, b)| is_same_call(a, b, gap)).count(),
    );
    if a.completed_at
        .since(b.completed_at)
        .max(b.completed_at.since(a.completed_at))
        <= DRIFT
    {
        // Another release may class a command otherwise, and a transcript may only bound a call's time.
        2 * alike >= all
    } else {
        gap >= SHORTEST_SUSPEND && all > 0 && alike == all
    }
}

fn is_same_call(a: &Call, b: &Call, suspend: Millis) -> bool {
    let apart = distance(a.start_offset_ms, b.start_offset_ms);
    (&a.tool_name, a.family, a.operation, a.is_error)
        == (&b.tool_name, b.family, b.operation, b.is_error)
        && agree(a.label, b.label)
        && (apart <= DRIFT || distance(apart, suspend) <= DRIFT)
}

fn distance(a: Millis, b: Millis) -> Millis {
    a.max(b) - a.min(b)
}
