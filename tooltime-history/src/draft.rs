//! One task while it is being read.

use std::hash::{DefaultHasher, Hash, Hasher};

use compact_str::{CompactString, ToCompactString};
use rustc_hash::FxHashSet;
use tooltime_core::{CallEnd, Ending, Event, Input, Millis, Outcome, Recorder, Timestamp};
use tooltime_detect::detect;

use crate::{HistoryTask, Options};

const MAX_COMMAND_BYTES: usize = 2_000;

/// Names a call or a record, and is equal for its copies in other files.
pub(crate) type Mark = u64;

pub(crate) fn mark(identity: impl Hash) -> Mark {
    let mut hasher = DefaultHasher::new();
    identity.hash(&mut hasher);
    hasher.finish()
}

/// A call that has started. Hosts use their own ids more than once, so the recorder gets these instead.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct CallRef {
    /// Which of the file's tasks it belongs to.
    pub task: usize,
    index: usize,
    pub start: Timestamp,
}

impl CallRef {
    fn id(self) -> CompactString {
        self.index.to_compact_string()
    }
}

pub(crate) struct NewCall<'a> {
    /// The same in every copy of the transcript, and different for each call.
    pub mark: Mark,
    pub tool: &'a str,
    pub input: &'a Input<'a>,
    pub parent: Option<CallRef>,
}

pub(crate) struct CallResult<'a> {
    pub at: Timestamp,
    pub ending: Ending,
    pub output: Option<&'a str>,
    pub run: Option<Millis>,
    pub timing: Timing,
    pub continues: Option<CallRef>,
}

impl<'a> CallResult<'a> {
    pub(crate) fn new(at: Timestamp, ending: Ending, output: Option<&'a str>) -> Self {
        Self { at, ending, output, run: None, timing: Timing::Stamped, continues: None }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Timing {
    Stamped,
    /// The span really began at this instant.
    Rebuilt(Timestamp),
    /// The tool ran for no more than the span.
    UpperBound,
}

/// A task, and what tells it from its copies.
pub(crate) struct Finished {
    pub task: HistoryTask,
    /// Its place among the tasks that its file opened.
    pub serial: usize,
    /// The records that opened it and its subagents.
    pub openers: Vec<Mark>,
    pub calls: Vec<Mark>,
    /// Whether its file says that it comes from another session.
    pub is_copy: bool,
}

pub(crate) struct Draft {
    recorder: Recorder,
    pub serial: usize,
    pub start: Timestamp,
    /// The latest sign of work.
    pub end: Timestamp,
    pub outcome: Outcome,
    pub is_copy: bool,
    pub openers: Vec<Mark>,
    pub project: Option<String>,
    calls: Vec<Started>,
    marks: FxHashSet<Mark>,
}

struct Started {
    mark: Mark,
    offset: Millis,
    has_result: bool,
    command: Option<Box<str>>,
}

impl Draft {
    pub(crate) fn new(recorder: Recorder, serial: usize, start: Timestamp) -> Self {
        Self {
            recorder,
            serial,
            start,
            end: start,
            // Until an answer says otherwise.
            outcome: Outcome::Aborted,
            is_copy: false,
            openers: Vec::new(),
            project: None,
            calls: Vec::new(),
            marks: FxHashSet::default(),
        }
    }

    /// Whether nothing has followed what opened it.
    pub(crate) fn is_empty(&self) -> bool {
        self.end == self.start && self.calls.is_empty()
    }

    pub(crate) fn extend(&mut self, to: Timestamp) {
        self.end = self.end.max(to);
    }

    pub(crate) fn record(&mut self, parent: Option<CallRef>, at: Timestamp, event: Event<'_>) {
        match parent.filter(|parent| parent.task == self.serial) {
            Some(parent) => self.recorder.record_inside(&parent.id(), at, event),
            None => self.recorder.record(at, event),
        }
    }

    /// Gives `None` for a call that the task already has.
    pub(crate) fn start_call(
        &mut self,
        at: Timestamp,
        new: &NewCall<'_>,
        options: &Options,
    ) -> Option<CallRef> {
        if !self.marks.insert(new.mark) {
            return None;
        }
        let call = CallRef { task: self.serial, index: self.calls.len(), start: at };
        let id = &call.id();
        self.record(new.parent, at, Event::CallStart { id, tool: new.tool });
        self.record(None, at, Event::CallInput { id, input: new.input });
        self.extend(at);
        let keep = options.keep_commands && matches!(new.tool, "bash" | "powershell");
        let command = keep.then(|| new.input.text("command")).flatten().map(|command| shorten(&command));
        self.calls.push(Started { mark: new.mark, offset: at.since(self.start), has_result: false, command });
        Some(call)
    }

    pub(crate) fn end_call(&mut self, call: CallRef, result: &CallResult<'_>) {
        let started = &mut self.calls[call.index];
        if std::mem::replace(&mut started.has_result, true) {
            return;
        }
        let (id, at) = (call.id(), result.at);
        let origin = result.continues.filter(|origin| origin.task == self.serial).map(CallRef::id);
        let mut end = CallEnd::new(&id, result.ending).ran_for(result.run);
        if let Some(output) = result.output {
            end = end.output(output);
        }
        if let Some(origin) = &origin {
            end = end.continuing(origin);
        }
        end = match result.timing {
            Timing::Stamped => end,
            Timing::UpperBound => end.upper_bound(),
            Timing::Rebuilt(start) => {
                started.offset = start.min(at).since(self.start);
                end.rebuilt(at.since(start))
            }
        };
        self.recorder.record(at, end.into());
    }

    pub(crate) fn finish(mut self, options: &Options) -> Finished {
        self.recorder.discard_open_calls();
        let (mut trace, evidence) = self.recorder.finish(self.end, self.outcome);
        detect(&mut trace, &evidence, options.thresholds);

        self.calls.retain(|call| call.has_result);
        // The order in which the recorder numbers them.
        self.calls.sort_by_key(|call| call.offset);
        let calls = self.calls.iter().map(|call| call.mark).collect();
        let numbered = trace.calls.iter().zip(self.calls);
        let commands = numbered.filter_map(|(call, started)| Some((call.sequence, started.command?.into())));
        let commands = commands.collect();
        let task = HistoryTask { trace, project: self.project, commands };
        Finished { task, serial: self.serial, openers: self.openers, calls, is_copy: self.is_copy }
    }
}

fn shorten(command: &str) -> Box<str> {
    if command.len() <= MAX_COMMAND_BYTES {
        return command.into();
    }
    let end = (0..=MAX_COMMAND_BYTES - '…'.len_utf8()).rfind(|&end| command.is_char_boundary(end));
    [&command[..end.unwrap_or(0)], "…"].concat().into()
}
