//! Works out a trace's totals from its calls, turns and pauses.

use super::causes::attended;
use crate::{Causes, Cover, Millis, Pause, PauseKind, Span, TaskTrace, union};

/// A host's own work never keeps it silent for longer.
const LONGEST_HOST_WORK: Millis = Millis::new(600_000);

/// Where several things went on at once, the time goes to the first of these.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Claim {
    Approval,
    Question,
    Away,
    Run,
    Unclear,
    Stall,
    Hook,
    Compaction,
    Retry,
    /// It holds nobody up while the model is at work, so it gives way to that.
    Review,
    /// A subagent or a script, between its inner calls.
    OuterRun,
    Model,
}

const CLAIM_COUNT: usize = Claim::Model as usize + 1;

impl TaskTrace {
    /// Sets the times and the causes anew. It must have all its calls.
    pub fn add_up(&mut self) {
        self.pauses
            .retain(|pause| pause.span.duration() > Millis::ZERO);
        let (causes, silences) = share_out(self.task_wall_ms, &self.claims());
        self.pauses.extend(
            silences
                .into_iter()
                .map(|span| Pause::new(PauseKind::Stall, span)),
        );
        self.pauses.sort_by_key(|pause| pause.span);
        self.causes = Some(causes);

        self.tool_call_ms = self.calls.iter().map(|call| call.duration_ms).sum();
        self.tool_wall_ms = union(self.calls.iter().map(|call| call.span()));
    }

    /// Each run of a hook, with its part of the cause `hookMs`. For the rest of it, something else held the task up too.
    pub fn hook_charges(&self) -> Vec<(&Pause, Millis)> {
        let is_hook = |pause: &&Pause| pause.kind == PauseKind::Hook;
        let hooks: Vec<&Pause> = self.pauses.iter().filter(is_hook).collect();
        if hooks.is_empty() {
            return Vec::new();
        }
        let mut claims = self.claims();
        claims.retain(|&(claim, _)| claim < Claim::Hook);
        let stronger = Cover::of(claims.into_iter().map(|(_, span)| span));

        // A capped trace has lost some of the stronger claims, and its cause still knows of them.
        let mut left = self.causes.unwrap_or_default().hook_ms;
        let mut reached = Millis::ZERO;
        let mut charges = Vec::with_capacity(hooks.len());
        for hook in hooks {
            let new_part = Span::new(hook.span.start().max(reached), hook.span.end());
            let time = stronger.time_outside(new_part).min(left);
            left = left - time;
            reached = new_part.end();
            charges.push((hook, time));
        }
        charges
    }

    fn claims(&self) -> Vec<(Claim, Span)> {
        let parents = self.parent_calls();

        let mut claims = Vec::with_capacity(self.calls.len() + self.model_turns.len());
        for call in &self.calls {
            // What a subagent does while nobody waits for it holds nobody up.
            let bounds = call
                .parent
                .and_then(|parent| self.call(parent))
                .unwrap_or(call)
                .span();
            let is_outer = parents.binary_search(&call.sequence).is_ok();
            claims.push((
                if is_outer {
                    Claim::OuterRun
                } else {
                    Claim::Run
                },
                call.run_span().within(bounds),
            ));
            if call.unclear_ms > Millis::ZERO {
                claims.push((Claim::Unclear, call.unclear_span().within(bounds)));
            }
            if let Some(approval) = call.approval {
                claims.extend([
                    (Claim::Approval, approval.attended()),
                    (Claim::Away, approval.span),
                ]);
            }
        }
        for &Pause { kind, span, .. } in &self.pauses {
            match kind {
                PauseKind::Question => {
                    claims.extend([(Claim::Question, attended(span)), (Claim::Away, span)])
                }
                PauseKind::Away => claims.push((Claim::Away, span)),
                PauseKind::Hook => claims.push((Claim::Hook, span)),
                PauseKind::Retry => claims.push((Claim::Retry, span)),
                PauseKind::Compaction => claims.push((Claim::Compaction, span)),
                PauseKind::Stall => claims.push((Claim::Stall, span)),
                PauseKind::Review => claims.push((Claim::Review, span)),
            }
        }
        claims.extend(self.own_turns().map(|turn| (Claim::Model, turn.span)));
        claims
    }
}

/// Gives each millisecond to its strongest claim. Also returns the silences too long to be the host's work.
fn share_out(task_wall: Millis, claims: &[(Claim, Span)]) -> (Causes, Vec<Span>) {
    let whole = Span::new(Millis::ZERO, task_wall);
    let mut edges: Vec<(Millis, Claim, i32)> = Vec::with_capacity(2 * claims.len() + 1);
    for &(claim, span) in claims {
        let span = span.within(whole);
        edges.extend([(span.start(), claim, 1), (span.end(), claim, -1)]);
    }
    // This one changes nothing, and carries the sweep to the end of the task.
    edges.push((task_wall, Claim::Model, 0));
    edges.sort_unstable_by_key(|&(at, ..)| at);

    let mut open = [0; CLAIM_COUNT];
    let mut won = [Millis::ZERO; CLAIM_COUNT];
    let mut silences = Vec::new();
    let mut host_ms = Millis::ZERO;
    let mut reached = Millis::ZERO;
    for (at, claim, change) in edges {
        let stretch = Span::new(reached, at);
        let mut claiming = open;
        if open[Claim::Model as usize] > 0 {
            claiming[Claim::Review as usize] = 0;
        }
        match claiming.iter().position(|&count| count > 0) {
            Some(strongest) => won[strongest] += stretch.duration(),
            None if stretch.duration() > LONGEST_HOST_WORK => {
                won[Claim::Stall as usize] += stretch.duration();
                silences.push(stretch);
            }
            None => host_ms += stretch.duration(),
        }
        open[claim as usize] += change;
        reached = at;
    }
    let time = |claim: Claim| won[claim as usize];
    let causes = Causes {
        approval_ms: time(Claim::Approval),
        question_ms: time(Claim::Question),
        away_ms: time(Claim::Away),
        tool_ms: time(Claim::Run) + time(Claim::OuterRun),
        unclear_ms: time(Claim::Unclear),
        model_ms: time(Claim::Model),
        hook_ms: time(Claim::Hook),
        retry_ms: time(Claim::Retry),
        compaction_ms: time(Claim::Compaction),
        stall_ms: time(Claim::Stall),
        host_ms: host_ms + time(Claim::Review),
        review_ms: time(Claim::Review),
    };
    (causes, silences)
}
