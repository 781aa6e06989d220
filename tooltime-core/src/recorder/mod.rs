//! Pairs a task's events into spans. Raw content ends here.

mod close;
mod event;
mod task;
mod turns;

use compact_str::CompactString;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use self::event::{CallEnd, Ending, Event, TurnDetails};
pub use self::task::Task;
use self::turns::Turn;
use crate::classify::{Classification, classify};
use crate::{
    Input, Key, Label, Millis, Pause, PauseKind, PermissionMode, Place, ResultKind, Span,
    Timestamp, Timing, output,
};

/// Room for this many spares most tasks the growing of their lists.
const USUAL_CALLS: usize = 14;

/// Records one task. The [crate documentation](crate) has an example.
pub struct Recorder {
    task: Task,
    place: Place,
    key: Key,
    started_at: Timestamp,
    /// In order of arrival. Links between calls and turns are indices into these two lists.
    calls: Vec<OpenCall>,
    turns: Vec<Turn>,
    /// The latest call with each of the host's ids. Some models use an id again.
    by_id: FxHashMap<CompactString, usize>,
    /// The agent's own current turn.
    turn: Option<usize>,
    waits: Vec<Span>,
    open_waits: Vec<Millis>,
    pauses: Vec<Pause>,
    compacting_since: Option<Millis>,
    steered: Vec<Millis>,
    permission_mode: Option<PermissionMode>,
}

#[derive(Default)]
struct OpenCall {
    tool: CompactString,
    class: Option<Classification>,
    start: Millis,
    end: Option<Millis>,
    ending: Ending,
    result_kind: Option<ResultKind>,
    missed_its_text: bool,
    run: Option<Millis>,
    timing: Option<Timing>,
    parent: Option<usize>,
    continues: Option<usize>,
    turn: Option<usize>,
    /// The current turn of the subagent that runs inside this call.
    inner_turn: Option<usize>,
    is_discarded: bool,
}

impl Recorder {
    /// Opens a task.
    pub fn start(at: Timestamp, task: Task, place: Place, key: Key) -> Self {
        Self {
            task,
            place,
            key,
            started_at: at,
            calls: Vec::with_capacity(USUAL_CALLS),
            turns: Vec::with_capacity(USUAL_CALLS),
            by_id: FxHashMap::with_capacity_and_hasher(USUAL_CALLS, FxBuildHasher),
            turn: None,
            waits: Vec::new(),
            open_waits: Vec::new(),
            pauses: Vec::new(),
            compacting_since: None,
            steered: Vec::new(),
            permission_mode: None,
        }
    }

    /// Notes an event of the agent itself.
    pub fn record(&mut self, at: Timestamp, event: Event<'_>) {
        self.apply(None, at.since(self.started_at), event);
    }

    /// Notes an event inside the call `parent`: an inner call, or the turn of a subagent.
    pub fn record_inside(&mut self, parent: &str, at: Timestamp, event: Event<'_>) {
        self.apply(
            self.by_id.get(parent).copied(),
            at.since(self.started_at),
            event,
        );
    }

    /// The label of the latest call with this id, once its input is known.
    pub fn label(&self, id: &str) -> Option<Label> {
        self.calls[*self.by_id.get(id)?].class?.label
    }

    /// The commands that are still open, each with its place in the order of arrival and its start.
    pub fn open_commands(&self) -> impl Iterator<Item = (usize, Label, Timestamp)> {
        let open = self
            .calls
            .iter()
            .enumerate()
            .filter(|(_, call)| call.end.is_none());
        open.filter_map(|(place, call)| {
            Some((place, call.class?.label?, self.started_at + call.start))
        })
    }

    /// Forgets the calls that are still open, where a missing end leaves their time unknown.
    /// The trace keeps only their number.
    pub fn discard_open_calls(&mut self) {
        for call in &mut self.calls {
            call.is_discarded = call.end.is_none();
        }
        self.by_id
            .retain(|_, index| !self.calls[*index].is_discarded);
    }

    fn apply(&mut self, parent: Option<usize>, at: Millis, event: Event<'_>) {
        match event {
            Event::TurnStart => self.start_turn(parent, at),
            Event::ResponseEnd
            | Event::ThinkingEnd
            | Event::RequestFailed
            | Event::TurnDetails(_) => {
                if let Some(turn) = *self.current_turn(parent) {
                    self.turns[turn].note(at, event);
                }
            }
            Event::CallStart { id, tool } => self.start_call(parent, at, id, tool),
            Event::CallInput { id, input } => self.set_input(id, input),
            Event::CallEnd(end) => self.end_call(at, end),
            Event::WaitStart => self.open_waits.push(at),
            Event::WaitEnd => self
                .waits
                .extend(self.open_waits.pop().map(|start| Span::new(start, at))),
            Event::Steered => self.steered.push(at),
            Event::CompactionStart => self.compacting_since = Some(at),
            Event::CompactionEnd => self.end_compaction(at),
            Event::HookEnd { event, duration } => {
                self.pauses
                    .push(Pause::hook(event, Span::new(at - duration, at)));
            }
            Event::Permissions(mode) => self.permission_mode = Some(mode),
        }
    }

    fn current_turn(&mut self, parent: Option<usize>) -> &mut Option<usize> {
        match parent {
            Some(parent) => &mut self.calls[parent].inner_turn,
            None => &mut self.turn,
        }
    }

    fn start_turn(&mut self, parent: Option<usize>, at: Millis) {
        let index = self.turns.len();
        let previous = self.current_turn(parent).replace(index);
        if let Some(previous) = previous {
            self.turns[previous].next_start = Some(at);
        }
        self.turns.push(Turn::new(at, parent, previous));
    }

    fn end_compaction(&mut self, at: Millis) {
        if let Some(start) = self.compacting_since.take() {
            self.pauses
                .push(Pause::new(PauseKind::Compaction, Span::new(start, at)));
        }
    }

    fn open_call(&self, id: &str) -> Option<usize> {
        self.by_id
            .get(id)
            .copied()
            .filter(|&index| self.calls[index].end.is_none())
    }

    fn start_call(&mut self, parent: Option<usize>, at: Millis, id: &str, tool: &str) {
        if self.open_call(id).is_none() {
            let turn = *self.current_turn(parent);
            self.by_id.insert(id.into(), self.calls.len());
            self.calls.push(OpenCall {
                tool: tool.into(),
                start: at,
                parent,
                turn,
                ..OpenCall::default()
            });
        }
    }

    fn set_input(&mut self, id: &str, input: &Input<'_>) {
        if let Some(index) = self.open_call(id) {
            let call = &mut self.calls[index];
            call.class = Some(classify(&call.tool, input, &self.place, &self.key));
        }
    }

    fn end_call(&mut self, at: Millis, end: CallEnd<'_>) {
        let Some(index) = self.open_call(end.id) else {
            return;
        };
        let continues = end
            .continues
            .and_then(|origin| self.by_id.get(origin).copied());
        let call = &mut self.calls[index];
        if let Some(duration) = end.duration {
            call.start = at - duration;
        }
        call.end = Some(at);
        call.ending = output::refine(end.ending, end.output);
        call.result_kind = Some(output::result_kind(end.ending, end.output));
        call.missed_its_text = call.ending == Ending::Failed && output::tells_of_a_miss(end.output);
        call.run = end.run;
        call.timing = Some(end.timing);
        call.continues = continues;
    }
}
