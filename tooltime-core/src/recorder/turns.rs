//! Tells answers from retries and stalls, and says what each turn was for.

use super::Event;
use crate::{
    Call, CallEvidence, Effort, Ending, Family, Millis, ModelName, ModelTurn, Operation, Pause,
    PauseKind, Purpose, Span,
};

/// Clients give a silent request up by then, so a longer failure was a dead connection or a sleeping machine.
const LONGEST_FAILED_REQUEST: Millis = Millis::new(600_000);
/// No response is believed to take longer than this and [`SLOWEST_TOKEN_MS`] for each of its tokens.
const LONGEST_START: Millis = Millis::new(600_000);
const SLOWEST_TOKEN_MS: u64 = 200;
/// The same limit, for a response whose tokens are not known.
const LONGEST_UNCOUNTED: Millis = Millis::new(1_800_000);
/// What is left to a response after a stall is cut out of it: a start, and its tokens at a common speed.
const USUAL_START: Millis = Millis::new(10_000);
const USUAL_TOKEN_MS: u64 = 20;

/// A request while it is recorded.
#[derive(Default)]
pub(super) struct Turn {
    start: Millis,
    end: Option<Millis>,
    thinking_end: Option<Millis>,
    failed: bool,
    /// The call that it runs inside.
    pub parent: Option<usize>,
    /// The same agent's turn before it, and when its next one began.
    pub previous: Option<usize>,
    pub next_start: Option<Millis>,
    details: ModelTurn,
}

impl Turn {
    pub(super) fn new(start: Millis, parent: Option<usize>, previous: Option<usize>) -> Self {
        Self {
            start,
            parent,
            previous,
            ..Self::default()
        }
    }

    pub(super) fn note(&mut self, at: Millis, event: Event<'_>) {
        match event {
            Event::ResponseEnd => self.end = self.end.max(Some(at)),
            Event::ThinkingEnd => self.thinking_end = self.thinking_end.max(Some(at)),
            Event::RequestFailed => {
                self.failed = true;
                self.end = self.end.max(Some(at));
            }
            Event::TurnDetails(details) => {
                let turn = &mut self.details;
                turn.model = ModelName::of(details.model).or(turn.model.take());
                turn.effort = effort(details.effort).or(turn.effort);
                turn.tokens = details.tokens.or(turn.tokens);
                turn.purpose = details.purpose.or(turn.purpose);
                turn.cut_off |= details.cut_off;
            }
            _ => {}
        }
    }

    /// Gives the turn if it was answered, and adds to `pauses` whatever part of it was not the model's.
    /// A response that never ended was cut off by the next request, or else at the end of `bounds`.
    pub(super) fn close(&mut self, bounds: Span, pauses: &mut Vec<Pause>) -> Option<ModelTurn> {
        let until =
            |end: Option<Millis>| Span::new(self.start, end.unwrap_or(bounds.end())).within(bounds);
        if self.failed {
            let span = until(self.next_start.or(self.end));
            let is_dead = span.duration() > LONGEST_FAILED_REQUEST;
            pauses.push(Pause::new(
                if is_dead {
                    PauseKind::Stall
                } else {
                    PauseKind::Retry
                },
                span,
            ));
            return None;
        }
        let mut turn = ModelTurn {
            span: until(self.end.or(self.next_start)),
            ..std::mem::take(&mut self.details)
        };
        let tokens = turn.tokens.output.map(u64::from);
        let limit = tokens.map_or(LONGEST_UNCOUNTED, |count| {
            LONGEST_START + Millis::new(count * SLOWEST_TOKEN_MS)
        });
        if turn.span.duration() > limit {
            let woke =
                turn.span.end() - (USUAL_START + Millis::new(tokens.unwrap_or(0) * USUAL_TOKEN_MS));
            pauses.push(Pause::new(
                PauseKind::Stall,
                Span::new(turn.span.start(), woke),
            ));
            turn.span = Span::new(woke, turn.span.end());
            turn.inferred = true;
        } else {
            turn.thinking_ms = self
                .thinking_end
                .map(|end| end.min(turn.span.end()) - turn.span.start());
        }
        Some(turn)
    }
}

fn effort(word: &str) -> Option<Effort> {
    if word == "none" {
        Some(Effort::Off)
    } else {
        word.parse().ok()
    }
}

/// What the calls of one turn add up to.
#[derive(Clone, Copy, Default)]
pub(super) struct Asked {
    pub calls: u32,
    polls: u32,
    reads: u32,
    edits: bool,
    commands: bool,
    pub failed: bool,
}

impl Asked {
    pub(super) fn add(&mut self, call: &Call, seen: &CallEvidence) {
        let writes_file = call.family == Family::Repository && call.operation == Operation::Mutate;
        let looks = matches!(
            call.operation,
            Operation::Read | Operation::Search | Operation::Request
        );
        self.calls += 1;
        self.polls += u32::from(call.continues.is_some() || seen.wait.is_some());
        self.reads += u32::from(looks && !call.mutates);
        self.edits |= writes_file && call.label.is_none();
        self.commands |= call.label.is_some();
        self.failed |= matches!(seen.ending, Ending::Failed | Ending::TimedOut);
    }

    pub(super) fn purpose(&self, follows_failure: bool) -> Purpose {
        if self.calls == 0 {
            Purpose::Answer
        } else if self.polls == self.calls {
            Purpose::Poll
        } else if follows_failure {
            Purpose::Recover
        } else if self.edits {
            Purpose::Edit
        } else if self.reads == self.calls {
            Purpose::Read
        } else if self.commands {
            Purpose::Command
        } else {
            Purpose::Other
        }
    }
}
