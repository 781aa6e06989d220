//! Pairs a task's events into spans. Raw content ends here.

mod close;
mod event;

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use self::event::Timing;
pub use self::event::{CallEnd, Ending, Event, Task};
use crate::classify::{Classification, classify};
use crate::{Input, Key, Millis, Place, ResultKind, Span, Timestamp, output};

/// Records one task. The [crate documentation](crate) has an example.
pub struct Recorder {
    task: Task,
    place: Place,
    key: Key,
    started_at: Timestamp,
    calls: Vec<OpenCall>,
    /// The latest call with each of the host's ids. Some models use an id again.
    by_id: FxHashMap<CompactString, usize>,
    turns: Vec<Turn>,
    turn: Option<usize>,
    waits: Vec<Span>,
    open_waits: Vec<Millis>,
    steered: Vec<Millis>,
}

#[derive(Default)]
struct OpenCall {
    tool: CompactString,
    class: Option<Classification>,
    start: Millis,
    end: Option<Millis>,
    ending: Ending,
    result_kind: Option<ResultKind>,
    run: Option<Millis>,
    timing: Timing,
    parent: Option<usize>,
    continues: Option<usize>,
    turn: Option<usize>,
    /// The current turn of the subagent that runs inside this call.
    inner_turn: Option<usize>,
}

struct Turn {
    start: Millis,
    end: Option<Millis>,
    inner: bool,
}

impl Recorder {
    /// Opens a task.
    pub fn start(at: Timestamp, task: Task, place: Place, key: Key) -> Self {
        Self {
            task,
            place,
            key,
            started_at: at,
            calls: Vec::new(),
            by_id: FxHashMap::default(),
            turns: Vec::new(),
            turn: None,
            waits: Vec::new(),
            open_waits: Vec::new(),
            steered: Vec::new(),
        }
    }

    /// Notes an event of the agent itself.
    pub fn record(&mut self, at: Timestamp, event: Event<'_>) {
        self.apply(None, at.since(self.started_at), event);
    }

    /// Notes an event inside the call `parent`: an inner call, or the turn of a subagent.
    pub fn record_inside(&mut self, parent: &str, at: Timestamp, event: Event<'_>) {
        self.apply(self.by_id.get(parent).copied(), at.since(self.started_at), event);
    }

    /// Forgets the calls that are still open, where a missing end means that they never ran.
    pub fn discard_open_calls(&mut self) {
        let mut kept = 0..;
        let moved: Vec<_> = self.calls.iter().map(|call| call.end.and_then(|_| kept.next())).collect();
        self.calls.retain(|call| call.end.is_some());
        for call in &mut self.calls {
            call.parent = call.parent.and_then(|index| moved[index]);
            call.continues = call.continues.and_then(|index| moved[index]);
        }
        self.by_id.retain(|_, index| moved[*index].map(|new| *index = new).is_some());
    }

    fn apply(&mut self, parent: Option<usize>, at: Millis, event: Event<'_>) {
        let turn = match parent {
            Some(parent) => &mut self.calls[parent].inner_turn,
            None => &mut self.turn,
        };
        match event {
            Event::TurnStart => {
                *turn = Some(self.turns.len());
                self.turns.push(Turn { start: at, end: None, inner: parent.is_some() });
            }
            Event::ResponseEnd => {
                if let Some(turn) = *turn {
                    self.turns[turn].end = self.turns[turn].end.max(Some(at));
                }
            }
            Event::CallStart { id, tool } => {
                let call =
                    OpenCall { tool: tool.into(), start: at, parent, turn: *turn, ..OpenCall::default() };
                if self.open_call(id).is_none() {
                    self.by_id.insert(id.into(), self.calls.len());
                    self.calls.push(call);
                }
            }
            Event::CallInput { id, input } => self.set_input(id, input),
            Event::CallEnd(end) => self.end_call(at, end),
            Event::WaitStart => self.open_waits.push(at),
            Event::WaitEnd => self.waits.extend(self.open_waits.pop().map(|start| Span::new(start, at))),
            Event::Steered => self.steered.push(at),
        }
    }

    fn open_call(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).copied().filter(|&index| self.calls[index].end.is_none())
    }

    fn set_input(&mut self, id: &str, input: &Input<'_>) {
        if let Some(index) = self.open_call(id) {
            let call = &mut self.calls[index];
            call.class = Some(classify(&call.tool, input, &self.place, &self.key));
        }
    }

    fn end_call(&mut self, at: Millis, end: CallEnd<'_>) {
        let Some(index) = self.open_call(end.id) else { return };
        let continues = end.continues.and_then(|origin| self.by_id.get(origin).copied());
        let call = &mut self.calls[index];
        call.start = end.duration.map_or(call.start, |duration| at - duration);
        call.end = Some(at);
        call.ending = output::refine(end.ending, end.output);
        call.result_kind = Some(output::result_kind(end.ending, end.output));
        call.run = end.run;
        call.timing = end.timing;
        call.continues = continues;
    }
}
