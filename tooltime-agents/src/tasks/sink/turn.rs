//! A whole turn at once, for hosts that record it when it is over.

use tooltime_core::{Event, Millis, Outcome, Timestamp, Tokens, TurnDetails};

use super::Sink;

/// A failed request and the pause after it take this long. A shorter delay is the host's own work.
const QUICKEST_RETRY: Millis = Millis::new(1_000);

/// When a request left for the model.
#[derive(Clone, Copy)]
pub(crate) enum Request {
    At(Timestamp),
    /// Only the attempt that was answered is recorded. Others lie between the two instants.
    LastAttempt {
        due: Timestamp,
        sent: Timestamp,
    },
    /// The host does not say, and it was no earlier than this.
    After(Timestamp),
}

/// When a request was over.
#[derive(Clone, Copy)]
pub(crate) enum TurnEnd {
    Response(Timestamp),
    Failure(Timestamp),
}

impl Sink<'_> {
    /// Says how a response leaves its task. With no outcome, more is to come.
    pub(crate) fn set_outcome_or_carry_on(&mut self, outcome: Option<Outcome>) {
        match outcome {
            Some(outcome) => self.set_outcome(outcome),
            None => self.carry_on(),
        }
    }

    /// Gives tokens that belong to no turn to the latest task that did any work.
    pub(crate) fn add_other_tokens(&mut self, tokens: Tokens) {
        let mut drafts = self.current.iter_mut().chain(&mut self.previous);
        if let Some(draft) = drafts.find(|draft| !draft.is_empty()) {
            draft.other_tokens += tokens;
        }
    }

    /// The calls that start from now on are this turn's.
    pub(crate) fn turn(&mut self, request: Request, end: TurnEnd, details: TurnDetails<'_>) {
        let sent = match request {
            Request::At(sent) => sent,
            Request::LastAttempt { due, sent } => {
                if sent.since(due) >= QUICKEST_RETRY {
                    self.record(None, due, Event::TurnStart);
                    self.record(None, sent, Event::RequestFailed);
                }
                sent
            }
            Request::After(earliest) => {
                if let Some(task) = self.task() {
                    task.has_bounded_turns = true;
                }
                earliest
            }
        };
        self.record(None, sent, Event::TurnStart);
        self.record(None, sent, details.into());
        match end {
            TurnEnd::Response(at) => self.record(None, at, Event::ResponseEnd),
            TurnEnd::Failure(at) => self.record(None, at, Event::RequestFailed),
        }
    }
}
