//! Works out how much of each Tool Span the tool really ran, and how much it waited for approval.
//!
//! Transcripts stamp a call when the model writes it and again when its result is ready. In between it may
//! stand in a queue, run hooks, wait for the user and run. The evidence for each part, strongest first:
//!
//! 1. The host says when the run began or how long it took.
//! 2. The host states the task's time without its waits (`total`).
//! 3. The call cannot have run that long (`nature`).
//! 4. Nothing. What it took beyond its usual time (`usual`) is unclear.

mod doubt;
mod facts;
mod nature;
mod total;
mod usual;

use tooltime_core::{
    Call, Ending, Evidence, Label, Millis, Pause, PauseKind, Span, TaskTrace, Timing,
};

use self::doubt::Doubt;
pub(crate) use self::facts::{Asking, CallFacts};
use self::nature::{Nature, is_question, runs_alongside};
pub(crate) use self::total::Total;
pub(crate) use self::usual::UsualTimes;

/// Calls of one response are stamped together, so those that can hold a call up are near it.
const QUEUE_LENGTH: usize = 64;
/// A refusal that comes sooner was given to the call before, and took this one with it.
const QUICKEST_ANSWER: Millis = Millis::new(100);

/// The part of a Tool Span that holds its approval and its run.
#[derive(Clone, Copy)]
struct Window {
    /// When its hooks, and the calls that it had to wait for, were done.
    ready: Millis,
    /// When every call that ended before it was done. No wait is put earlier, since results are often written in order.
    alone: Millis,
    /// When the hooks after it began.
    end: Millis,
}

/// Sets the run times and approvals of a trace that has all its calls. `facts` has one entry for each.
pub(crate) fn settle(
    trace: &mut TaskTrace,
    evidence: &mut Evidence,
    facts: &[&CallFacts],
    total: Option<Total>,
    usual: &mut UsualTimes,
) {
    let parents = trace.parent_calls();

    let mut doubts = Vec::new();
    for (index, &facts) in facts.iter().enumerate() {
        let window = window(trace, index, facts);
        let began = facts.began.map(|at| at.since(trace.started_at));
        let (call, seen) = (&mut trace.calls[index], &evidence.calls[index]);
        call.process_ms = facts.process.filter(|&life| is_run_time(call, life));
        let nature = Nature::of(call, seen, facts);
        let stated = facts
            .run
            .or(call.run_ms)
            .or(began.map(|began| window.end - began));
        if call.timing == Timing::Bounded && began.is_some() {
            call.timing = Timing::Rebuilt;
        }
        let stated = stated.filter(|_| call.timing != Timing::Bounded);

        if is_question(call) || seen.ending == Ending::Cancelled {
            continue;
        } else if seen.ending == Ending::Refused {
            refuse(call, window, facts);
        } else if parents.binary_search(&call.sequence).is_ok() {
            place_run(call, stated.unwrap_or(window.end - window.ready), window);
        } else if let Some(run) = stated.filter(|_| nature != Nature::Subagent) {
            take_stated_run(call, run, window, facts);
            usual.note(call, seen, facts, run);
            trace.pauses.extend(cut_out_sleep(call, facts));
        } else {
            let mut doubt = Doubt::new(index, window, nature, facts);
            // Hosts that queue no calls keep their subagents' work in transcripts of its own.
            doubt.shows_work = nature == Nature::Subagent && (stated.is_some() || !facts.queues);
            if doubt.impossible() == Millis::ZERO {
                usual.note(call, seen, facts, doubt.room());
            }
            doubts.push(doubt);
        }
    }
    for doubt in &mut doubts {
        doubt.usual = usual.of(
            &trace.calls[doubt.index],
            &evidence.calls[doubt.index],
            doubt.nature,
        );
    }
    // A call may have stood behind the approval of one that ended before it.
    doubts.sort_by_key(|doubt| trace.calls[doubt.index].span().end());
    match total.and_then(|total| total.unexplained_wait(trace)) {
        Some(wait) => total::share_out(wait, &doubts, trace),
        None => doubts.iter().for_each(|doubt| doubt.judge(trace)),
    }
    for (call, seen) in trace.calls.iter().zip(&mut evidence.calls) {
        seen.bounded_only = call.timing == Timing::Bounded && call.process_ms.is_none();
    }
}

/// Whether the life of a call's process is the time of a command. A server lives until it is stopped, and an unknown
/// program that lives for over an hour is taken to be one.
pub(crate) fn is_run_time(call: &Call, life: Millis) -> bool {
    let is_unknown = call.label.is_none_or(|label| label == Label::OTHER);
    let is_server =
        call.label.is_some_and(Label::is_server) || is_unknown && life > doubt::LONGEST_BELIEVED;
    !is_server
}

fn window(trace: &TaskTrace, index: usize, facts: &CallFacts) -> Window {
    let call = &trace.calls[index];
    let span = call.span();
    let end = (span.end() - facts.hooks_after).max(span.start());
    let start = facts.not_before.map_or(span.start(), |at| {
        at.since(trace.started_at).max(span.start())
    });
    let mut ready = start;
    let mut alone = start.max(last_answer(trace, index, end));
    for other in siblings(trace, index)
        .filter(|other| (other.span().end(), other.sequence) < (span.end(), call.sequence))
    {
        alone = alone.max(other.span().end());
        let is_ahead =
            other.sequence < call.sequence && !(runs_alongside(other) && runs_alongside(call));
        if facts.queues && is_ahead {
            ready = ready.max(other.span().end());
        }
    }
    Window {
        ready: ready.min(end),
        alone: alone.min(end),
        end,
    }
}

/// The other calls of the same agent or script that can have been open beside this one.
fn siblings(trace: &TaskTrace, index: usize) -> impl Iterator<Item = &Call> {
    let call = &trace.calls[index];
    let earlier = trace.calls[..index].iter().rev().take(QUEUE_LENGTH);
    let later = trace.calls[index + 1..].iter().take(QUEUE_LENGTH);
    let later = later.take_while(|other| other.start_offset_ms < call.span().end());
    earlier
        .chain(later)
        .filter(|other| other.parent == call.parent)
}

/// When the user last answered for a sibling, up to `until`. They answer one question at a time.
fn last_answer(trace: &TaskTrace, index: usize, until: Millis) -> Millis {
    let answers = siblings(trace, index)
        .filter_map(|other| other.approval)
        .map(|approval| approval.span.end());
    answers.filter(|&at| at <= until).max().unwrap_or_default()
}

fn refuse(call: &mut Call, window: Window, facts: &CallFacts) {
    call.run_ms = Some(Millis::ZERO);
    let wait = Span::new(window.alone, window.end);
    if wait.duration() >= QUICKEST_ANSWER || facts.asked == Asking::Yes {
        let mut approval = facts.approval(wait);
        approval.refused = true;
        call.approval = Some(approval);
    }
}

fn take_stated_run(call: &mut Call, run: Millis, window: Window, facts: &CallFacts) {
    place_run(call, run, window);
    let run_start = call.run_span().start();
    let wait = Span::new(window.alone.min(run_start), run_start);
    if facts
        .shortest_approval()
        .is_some_and(|shortest| wait.duration() >= shortest)
    {
        call.approval = Some(facts.approval(wait));
        if facts.asked != Asking::Yes {
            call.timing = Timing::Rebuilt;
        }
    }
}

/// A call that is known to have begun, and went on far past its limit, ran on a machine that slept.
fn cut_out_sleep(call: &mut Call, facts: &CallFacts) -> Option<Pause> {
    let run = call.run_span();
    let limit = facts
        .limit
        .filter(|&limit| doubt::is_far_past(limit, run.duration()))?;
    call.run_ms = Some(limit);
    call.run_offset_ms = Some(run.start());
    call.timing = Timing::Bounded;
    Some(Pause::new(
        PauseKind::Stall,
        Span::new(run.start() + limit, run.end()),
    ))
}

/// Puts a run of this length at the end of the window.
fn place_run(call: &mut Call, run: Millis, window: Window) {
    let run = run.min(window.end - call.start_offset_ms);
    if call.run_ms.is_some() || run < call.duration_ms {
        call.run_ms = Some(run);
    }
    if window.end < call.span().end() {
        call.run_offset_ms = Some(window.end - run);
    }
}
