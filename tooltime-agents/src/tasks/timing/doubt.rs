//! A call whose host does not say when it began to run.

use tooltime_core::{Millis, Pause, PauseKind, PermissionMode, Span, TaskTrace, Timing};

use super::nature::Nature;
use super::window::{Window, last_answer};
use super::{Asking, CallFacts, Review, place_run};

/// With no sign of running, no call is believed for longer.
pub(super) const LONGEST_BELIEVED: Millis = Millis::new(3_600_000);
/// Stopping a command at its limit takes a moment.
const STOP_GRACE: Millis = Millis::new(5_000);
/// A user can raise the default limit where no transcript shows it, though seldom past this.
const HIGHEST_LIMIT: Millis = Millis::new(600_000);
/// What stands for the usual time of a call that the session has not seen before.
const FIRST_QUICK: Millis = Millis::new(5_000);
const FIRST_OPEN: Millis = Millis::new(15_000);
/// A call must pass twice its usual time by this much before the rest is unclear.
const TOLERANCE: Millis = Millis::new(3_000);
/// A shorter stay in the queue leaves a time as good as measured.
const NOTICEABLE: Millis = Millis::new(250);

#[derive(Clone, Copy)]
pub(super) struct Doubt<'a> {
    /// Its place among the trace's calls.
    pub index: usize,
    pub nature: Nature,
    pub facts: &'a CallFacts,
    /// Its usual time in this session.
    pub usual: Option<Millis>,
    /// Whether it is a subagent of whose work there is some sign.
    pub shows_work: bool,
    window: Window,
}

/// Whether a run of this length cannot have been, even with a limit that was raised unseen.
pub(super) fn is_far_past(limit: Millis, run: Millis) -> bool {
    run > limit.max(HIGHEST_LIMIT) + STOP_GRACE
}

/// How a doubtful call's time is divided, from its start to its end.
#[derive(Default)]
struct Verdict {
    approval: Option<Millis>,
    away: Millis,
    unclear: Millis,
    run: Millis,
    is_bounded: bool,
}

impl<'a> Doubt<'a> {
    pub(super) fn new(index: usize, window: Window, nature: Nature, facts: &'a CallFacts) -> Self {
        Self {
            index,
            nature,
            facts,
            usual: None,
            shows_work: false,
            window,
        }
    }

    /// The longest that it can have run.
    pub(super) fn room(&self) -> Millis {
        self.window.end - self.window.ready
    }

    /// The longest that it can have waited for approval.
    pub(super) fn room_alone(&self) -> Millis {
        self.window.end - self.window.alone
    }

    /// The time in which it cannot have been running.
    pub(super) fn impossible(&self) -> Millis {
        let room = self.room_alone();
        match (self.nature, self.facts.limit) {
            (Nature::Instant { usual, ceiling }, _) if room > ceiling => room - usual,
            (_, Some(limit)) if room > limit + STOP_GRACE => room - limit,
            _ => Millis::ZERO,
        }
    }

    /// What it is taken to have run, if it took far longer than that.
    pub(super) fn expected_run(&self) -> Option<Millis> {
        let first = match self.nature {
            Nature::Quick => FIRST_QUICK,
            Nature::Open => FIRST_OPEN,
            _ => return None,
        };
        let usual = self.usual.unwrap_or(first);
        (self.room_alone() > usual + usual + TOLERANCE).then_some(usual)
    }

    /// Settles it with nothing to go by but its own kind and limit.
    pub(super) fn judge(mut self, trace: &mut TaskTrace) {
        self.wait_for_siblings(trace);
        let is_bounded = trace.calls[self.index].timing == Timing::Bounded;
        let verdict = match self.facts.shortest_approval() {
            Some(_) if self.facts.asked == Asking::Yes && self.nature != Nature::Subagent => {
                self.asked()
            }
            Some(shortest) if !is_bounded || self.facts.asked == Asking::Likely => {
                self.perhaps_asked(shortest)
            }
            _ if is_bounded => self.at_most_an_hour(self.room()),
            _ => self.not_asked(trace),
        };
        self.apply(verdict, trace);
    }

    /// Settles it with its share of the wait that the host states for the task.
    pub(super) fn give(mut self, wait: Millis, is_guess: bool, trace: &mut TaskTrace) {
        self.wait_for_siblings(trace);
        let mut verdict = match wait {
            Millis::ZERO => self.not_asked(trace),
            _ => Verdict {
                approval: Some(wait),
                ..self.within_limit(self.room_alone() - wait)
            },
        };
        // A run that is no more than the usual time was taken from that, and not from the total.
        let is_assumed = wait > Millis::ZERO
            && self
                .expected_run()
                .is_some_and(|usual| verdict.run <= usual);
        verdict.is_bounded |= is_guess || is_assumed;
        self.apply(verdict, trace);
    }

    /// A call beside one that waited for approval was held up with it, or asked about next.
    fn wait_for_siblings(&mut self, trace: &TaskTrace) {
        if self.nature != Nature::Subagent {
            self.window.ready =
                self.window
                    .ready
                    .max(last_answer(trace, self.index, self.facts, self.window.end));
        }
    }

    /// The host says that the user was asked, and not for how long.
    fn asked(&self) -> Verdict {
        let room = self.room_alone();
        if let Nature::Instant { usual, .. } = self.nature {
            return Verdict {
                approval: Some(room - usual),
                run: usual.min(room),
                ..Verdict::default()
            };
        }
        let approval = self.impossible().max(room - LONGEST_BELIEVED);
        let run = self
            .expected_run()
            .and(self.usual)
            .unwrap_or_default()
            .min(room - approval);
        Verdict {
            approval: Some(approval),
            unclear: room - approval - run,
            run,
            ..Verdict::default()
        }
    }

    fn perhaps_asked(&self, shortest_approval: Millis) -> Verdict {
        let room = self.room_alone();
        let wait = self.impossible().max(room - self.longest_believed());
        let approval = Some(wait).filter(|&wait| wait >= shortest_approval);
        let rest = if wait > Millis::ZERO {
            room - wait
        } else {
            self.room()
        };
        if let Nature::Instant { ceiling, .. } = self.nature {
            let run = if rest > ceiling { room } else { rest };
            return Verdict {
                approval,
                run,
                ..Verdict::default()
            };
        }
        let asks = matches!(
            self.facts.mode,
            Some(PermissionMode::Ask | PermissionMode::AcceptEdits | PermissionMode::Plan)
        );
        // Where not even the mode is known, only a wait or the session's own figures raise a doubt.
        let has_grounds = asks
            || approval.is_some()
            || self.facts.mode.is_none()
                && (self.usual.is_some() || self.facts.asked == Asking::Likely);
        match self.expected_run().filter(|_| has_grounds) {
            Some(expected) => {
                let run = expected.min(rest);
                Verdict {
                    approval,
                    unclear: rest - run,
                    run,
                    is_bounded: self.usual.is_none(),
                    ..Verdict::default()
                }
            }
            None => Verdict {
                approval,
                ..self.at_most_an_hour(rest)
            },
        }
    }

    /// Nobody was asked, so it ran unless it cannot have. A shell can block on a mere read, as on a pipe.
    fn not_asked(&self, trace: &TaskTrace) -> Verdict {
        let call = &trace.calls[self.index];
        let room = self.room();
        let was_reviewed = self.facts.review != Review::No;
        let can_block = call.label.is_some() && !self.facts.ran_briefly && !was_reviewed;
        match self.nature {
            Nature::Instant { usual, ceiling } if room > ceiling && !can_block => {
                let run = if self.room_alone() > ceiling {
                    usual
                } else {
                    self.room_alone()
                };
                Verdict {
                    run,
                    ..Verdict::default()
                }
            }
            _ => self.within_limit(room),
        }
    }

    fn longest_believed(&self) -> Millis {
        if self.shows_work {
            self.room()
        } else {
            LONGEST_BELIEVED
        }
    }

    fn within_limit(&self, room: Millis) -> Verdict {
        match self.facts.limit {
            Some(limit) if is_far_past(limit, room) => Verdict {
                away: room - limit,
                run: limit,
                is_bounded: true,
                ..Verdict::default()
            },
            Some(limit) if self.facts.is_limit_its_own && room > limit + STOP_GRACE => Verdict {
                run: limit,
                is_bounded: true,
                ..Verdict::default()
            },
            _ => self.at_most_an_hour(room),
        }
    }

    fn at_most_an_hour(&self, room: Millis) -> Verdict {
        let run = room.min(self.longest_believed());
        Verdict {
            away: room - run,
            run,
            is_bounded: run < room,
            ..Verdict::default()
        }
    }

    fn apply(&self, verdict: Verdict, trace: &mut TaskTrace) {
        let call = &mut trace.calls[self.index];
        let stated = call.run_ms.unwrap_or(verdict.run);
        place_run(call, verdict.run.min(stated), self.window);
        call.unclear_ms = verdict.unclear;
        let alone = self.window.alone;
        call.approval = verdict
            .approval
            .map(|wait| self.facts.approval(Span::new(alone, alone + wait)));
        if verdict.is_bounded {
            call.timing = Timing::Bounded;
        } else if call.timing == Timing::Measured
            && self.window.end - call.start_offset_ms - verdict.run >= NOTICEABLE
        {
            call.timing = Timing::Rebuilt;
        }
        if verdict.away > Millis::ZERO {
            let back = self.window.end - verdict.run;
            // Nobody is away from a question that nobody was asked.
            let kind = match self.facts.shortest_approval() {
                Some(_) => PauseKind::Away,
                None => PauseKind::Stall,
            };
            trace
                .pauses
                .push(Pause::new(kind, Span::new(back - verdict.away, back)));
        }
    }
}
