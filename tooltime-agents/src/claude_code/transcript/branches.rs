//! Two terminals can resume one session, and then write to its file in turn.
//!
//! A prompt that comes during a task, and follows on from a line before that task, is the other terminal's. Its
//! lines are set aside, and read once the task is over.

use std::mem::take;

use rustc_hash::FxHashSet;
use tooltime_core::Millis;

use super::{Claude, blocks};
use crate::lines::IDLE_GAP;
use crate::lines::json::{Index, Json};
use crate::tasks::draft::{Mark, mark};
use crate::tasks::sink::Sink;

/// A task that is silent for so long while the other goes on has been killed.
const LONGEST_SILENCE: Millis = Millis::new(3_600_000);
/// Bounds the memory for the lines that are set aside.
const MAX_BYTES: usize = 16 << 20;

#[derive(Default)]
pub(super) struct Branch {
    lines: Vec<String>,
    bytes: usize,
    ids: FxHashSet<Mark>,
    /// Whether the latest line was one of these. A line whose parent is unknown goes with the one before it.
    had_last_line: bool,
}

impl Claude {
    /// Reads a line now, or sets it aside.
    pub(super) fn route(&mut self, line: Json<'_>, sink: &mut Sink<'_>) {
        if self.branch.lines.is_empty() {
            return match self.begins_branch(line, sink) {
                true => self.branch.add(line),
                false => self.take(line, sink),
            };
        }
        let is_of_branch = self.is_of_branch(line);
        self.branch.had_last_line = is_of_branch;
        let is_at_work = !self.settled && sink.has_work();
        if is_of_branch {
            self.branch.add(line);
            let silence = if is_at_work {
                LONGEST_SILENCE
            } else {
                IDLE_GAP
            };
            let at = line.get("timestamp").instant();
            if at.is_some_and(|at| !sink.worked_within(silence, at))
                || self.branch.bytes > MAX_BYTES
            {
                self.read_branch(sink);
            }
        } else if !is_at_work && is_prompt(line) {
            self.read_branch(sink);
            self.route(line, sink);
        } else {
            self.take(line, sink);
        }
    }

    /// At the end of the file the first terminal may still be at work, so the second one's tasks do not end its task.
    pub(super) fn read_last_branch(&mut self, sink: &mut Sink<'_>) {
        if !self.branch.lines.is_empty() {
            self.leave_task(sink);
            sink.close();
            self.read_branch(sink);
        }
    }

    /// Ends the open task, and reads what was set aside.
    fn read_branch(&mut self, sink: &mut Sink<'_>) {
        let lines = take(&mut self.branch).lines;
        // No later reading can begin at one of these lines, since the other terminal's lie among them.
        let offset = sink.offset.take();
        self.settled = true;
        let mut index = Index::default();
        for line in &lines {
            self.take(index.parse(line), sink);
        }
        sink.offset = offset;
    }

    fn begins_branch(&self, line: Json<'_>, sink: &Sink<'_>) -> bool {
        if self.settled || sink.last_work().is_none() || !is_prompt(line) {
            return false;
        }
        let parent = line.get("parentUuid").word();
        let is_new = !self.seen.contains_key(&mark(line.get("uuid").word()));
        let is_from_before_task = match self.seen.get(&mark(parent)) {
            Some(&place) => place < self.opener_place,
            // A reading from a bookmark has not seen the lines before that.
            None => sink.resumed_at.is_some() && !parent.is_empty(),
        };
        is_new && is_from_before_task
    }

    fn is_of_branch(&self, line: Json<'_>) -> bool {
        let parent = line
            .get("parentUuid")
            .or(line.get("logicalParentUuid"))
            .word();
        if !parent.is_empty() {
            let parent = mark(parent);
            let is_of_open_task = self.seen.contains_key(&parent);
            // A line can be written ahead of its parent.
            return self.branch.ids.contains(&parent)
                || self.branch.had_last_line && !is_of_open_task;
        }
        match line.get("toolUseId").word() {
            "" => self.branch.had_last_line,
            call => self.branch.had_last_line && self.calls.get(call).is_none(),
        }
    }
}

impl Branch {
    fn add(&mut self, line: Json<'_>) {
        self.ids.insert(mark(line.get("uuid").word()));
        self.bytes += line.raw().len();
        self.lines.push(line.literal().into());
        self.had_last_line = true;
    }
}

fn is_prompt(line: Json<'_>) -> bool {
    line.get("type").word() == "user"
        && !line.get("isSidechain").is_true()
        && blocks(line, "tool_result").next().is_none()
}
