//! A fork's copy of its original. The Agent SDK stamps the last copied line with the time of the fork.

use tooltime_core::{Millis, Timestamp};

use crate::lines::json::Json;
use crate::tasks::sink::Sink;

/// Nobody forks a session this soon after its last line.
const SAME_MOMENT: Millis = Millis::new(1_000);

/// The latest copied line, while no line of the fork's own has followed.
#[derive(Default)]
pub(super) struct Copied(Option<LastLine>);

struct LastLine {
    at: Timestamp,
    /// Where the open task ended without it.
    end_before: Timestamp,
}

impl Copied {
    /// Takes each line before it is read. If the copy turns out to end in a false stamp, takes that off its task.
    pub(super) fn note(&mut self, line: Json<'_>, sink: &mut Sink<'_>) {
        let is_copied = line.get("forkedFrom").exists();
        if !is_copied && self.0.is_none() {
            return;
        }
        let Some(at) = line.get("timestamp").instant() else {
            return;
        };
        if is_copied {
            self.0 = sink
                .last_work()
                .map(|end_before| LastLine { at, end_before });
        } else if let Some(last) = self
            .0
            .take()
            .filter(|last| at.since(last.at) <= SAME_MOMENT)
            && let Some(task) = sink.task()
        {
            task.end = last.end_before.max(task.start);
        }
    }
}
