//! Gives each millisecond of a task to one thing: a call, a turn or a pause.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::causes::attended;
use crate::{Call, Causes, Cover, Millis, Pause, PauseKind, Span, TaskTrace};

/// A host's own work never keeps it silent for longer.
const LONGEST_HOST_WORK: Millis = Millis::new(600_000);

/// What went on. Where several things did at once, the time goes to the first of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "most are named as their causes are")]
pub enum Claim {
    Approval,
    Question,
    Away,
    /// A tool ran.
    Run,
    Unclear,
    Stall,
    Hook,
    Compaction,
    Retry,
    Review,
    /// A subagent's model was at work.
    InnerTurn,
    /// A subagent or a script, between its inner calls and turns.
    OuterRun,
    Model,
    /// Nothing else went on.
    Host,
}

/// A call, a turn or a pause, by its place in the trace's list of those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Owner {
    Call(usize),
    Turn(usize),
    Pause(usize),
}

/// A stretch of a task that went to one thing.
#[derive(Clone, Copy, Debug)]
pub struct Slice {
    /// When it was.
    pub span: Span,
    /// What went on.
    pub claim: Claim,
    /// Of things that went on side by side, the one that ended last. Silence has none.
    pub owner: Option<Owner>,
    /// Whether nothing else held the task up, so that the task would be shorter without it.
    pub is_alone: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Claimed {
    pub claim: Claim,
    pub span: Span,
    owner: Owner,
}

impl TaskTrace {
    /// The whole task, in order. They add up to its causes, unless it is capped or from release 1.0.
    pub fn slices(&self) -> Vec<Slice> {
        let claims = self.claims();
        let mut edges = Vec::with_capacity(2 * claims.len() + 1);
        for (index, claimed) in claims.iter().enumerate() {
            edges.extend([(claimed.span.start(), index), (claimed.span.end(), index)]);
        }
        // Calls and turns each come nearly in order, and this sort only has to merge such runs.
        edges.sort();

        let mut slices = Vec::with_capacity(edges.len() + 1);
        // The strongest is on top. One that has ended stays in until it comes to the top.
        let mut open = BinaryHeap::new();
        let (mut holding_up, mut reached) = (0, Millis::ZERO);
        for (at, index) in edges {
            if at > reached {
                while open.peek().is_some_and(|&(_, end, _)| end <= reached) {
                    open.pop();
                }
                let span = Span::new(reached, at);
                slices.push(match open.peek() {
                    Some(&(Reverse(claim), _, Reverse(owner))) => Slice {
                        span,
                        claim,
                        owner: Some(owner),
                        is_alone: holding_up <= 1,
                    },
                    None => Slice::of_silence(span),
                });
                reached = at;
            }
            let Claimed { claim, span, owner } = claims[index];
            let holds_up = usize::from(claim != Claim::OuterRun);
            if at == span.start() {
                open.push((Reverse(claim), span.end(), Reverse(owner)));
                holding_up += holds_up;
            } else {
                holding_up -= holds_up;
            }
        }
        if reached < self.task_wall_ms {
            slices.push(Slice::of_silence(Span::new(reached, self.task_wall_ms)));
        }
        slices
    }

    /// None is empty, and all lie inside the task.
    pub(super) fn claims(&self) -> Vec<Claimed> {
        let whole = Span::new(Millis::ZERO, self.task_wall_ms);
        let mut claims = Vec::with_capacity(self.calls.len() + self.model_turns.len());
        let mut add = |claim, span: Span, owner| {
            let span = span.within(whole);
            if span.duration() > Millis::ZERO {
                claims.push(Claimed { claim, span, owner });
            }
        };

        let parents = self.parent_calls();
        for (index, call) in self.calls.iter().enumerate() {
            let (owner, bounds) = (Owner::Call(index), self.bounds_of(call));
            let run = match parents.binary_search(&call.sequence) {
                Ok(_) => Claim::OuterRun,
                Err(_) => Claim::Run,
            };
            add(run, call.run_span().within(bounds), owner);
            add(Claim::Unclear, call.unclear_span().within(bounds), owner);
            if let Some(approval) = call.approval {
                add(Claim::Approval, approval.attended(), owner);
                add(Claim::Away, unattended(approval.span), owner);
            }
        }
        let mut model_at_work = None;
        for (index, &Pause { kind, span, .. }) in self.pauses.iter().enumerate() {
            let owner = Owner::Pause(index);
            match kind {
                PauseKind::Question => {
                    add(Claim::Question, attended(span), owner);
                    add(Claim::Away, unattended(span), owner);
                }
                PauseKind::Away => add(Claim::Away, span, owner),
                PauseKind::Hook => add(Claim::Hook, span, owner),
                PauseKind::Retry => add(Claim::Retry, span, owner),
                PauseKind::Compaction => add(Claim::Compaction, span, owner),
                PauseKind::Stall => add(Claim::Stall, span, owner),
                // It holds nobody up while the model is at work.
                PauseKind::Review => {
                    let turns = self.own_turns().map(|turn| turn.span);
                    let cover = model_at_work.get_or_insert_with(|| Cover::of(turns));
                    for gap in cover.gaps_in(span) {
                        add(Claim::Review, gap, owner);
                    }
                }
            }
        }
        for (index, turn) in self.model_turns.iter().enumerate() {
            let owner = Owner::Turn(index);
            match turn.parent.map(|parent| self.call(parent)) {
                None => add(Claim::Model, turn.span, owner),
                Some(Some(caller)) => {
                    let waited = caller.run_span().within(self.bounds_of(caller));
                    add(Claim::InnerTurn, turn.span.within(waited), owner);
                }
                Some(None) => {}
            }
        }
        claims
    }

    /// What a subagent does while nobody waits for it holds nobody up.
    fn bounds_of(&self, call: &Call) -> Span {
        let parent = call.parent.and_then(|parent| self.call(parent));
        parent.unwrap_or(call).span()
    }
}

fn unattended(wait: Span) -> Span {
    Span::new(attended(wait).end(), wait.end())
}

impl Slice {
    fn of_silence(span: Span) -> Self {
        let is_stall = span.duration() > LONGEST_HOST_WORK;
        Self {
            span,
            claim: if is_stall { Claim::Stall } else { Claim::Host },
            owner: None,
            is_alone: true,
        }
    }

    /// Whether it is part of active time.
    pub fn is_active(&self) -> bool {
        !matches!(self.claim, Claim::Away | Claim::Stall)
    }
}

impl Causes {
    /// Adds a slice's time to its cause.
    pub fn add(&mut self, slice: &Slice) {
        self.add_time(slice.claim, slice.span.duration());
    }

    /// Adds time to the cause of a claim.
    pub fn add_time(&mut self, claim: Claim, time: Millis) {
        *self.cause_mut(claim) += time;
        if claim == Claim::Review {
            self.review_ms += time;
        }
    }

    /// Takes a slice's time out of its cause, or as much as that has. Returns how much it was.
    pub fn take(&mut self, slice: &Slice) -> Millis {
        // Review is a part of the host's time, and neither may take the other's.
        let left = match slice.claim {
            Claim::Review => self.review_ms.min(self.host_ms),
            Claim::Host => self.host_ms - self.review_ms,
            claim => *self.cause_mut(claim),
        };
        let time = slice.span.duration().min(left);
        let cause = self.cause_mut(slice.claim);
        *cause = *cause - time;
        if slice.claim == Claim::Review {
            self.review_ms = self.review_ms - time;
        }
        time
    }

    fn cause_mut(&mut self, claim: Claim) -> &mut Millis {
        match claim {
            Claim::Approval => &mut self.approval_ms,
            Claim::Question => &mut self.question_ms,
            Claim::Away => &mut self.away_ms,
            Claim::Run | Claim::InnerTurn | Claim::OuterRun => &mut self.tool_ms,
            Claim::Unclear => &mut self.unclear_ms,
            Claim::Stall => &mut self.stall_ms,
            Claim::Hook => &mut self.hook_ms,
            Claim::Compaction => &mut self.compaction_ms,
            Claim::Retry => &mut self.retry_ms,
            Claim::Model => &mut self.model_ms,
            Claim::Review | Claim::Host => &mut self.host_ms,
        }
    }
}
