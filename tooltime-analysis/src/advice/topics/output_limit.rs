//! Responses that the limit on output cut off.

use tooltime_core::format::{count, duration, tokens};
use tooltime_core::{Agent, Lever, Millis};

use super::Explanation;
use crate::advice::case::{Case, Part};
use crate::advice::log::Log;
use crate::advice::noted::{NotedTask, Unclaimed};
use crate::advice::{Behind, Change, Estimate, Kind};

pub(super) const EXPLANATION: Explanation = Explanation {
    sees: "Two or more responses ended at the limit on output, and took 1% of the host's active time.",
    lever: "A limit twice as high. If the model was still thinking, a lower effort helps too.",
    figure: "An estimate: half to all of the time of the responses that were cut off before they made a call, since \
        those have to start again.",
    stays_silent: "For a long response that ended by itself.",
};

const MIN_TURNS: usize = 2;
const MIN_SHARE: f64 = 0.01;
/// A turn whose thinking took this share of it never got to its answer.
const ALL_THOUGHT: f64 = 0.95;

pub(crate) type CutOffTurns = Log<Agent, CutOffTurn>;

pub(crate) struct CutOffTurn {
    time: Millis,
    output: Option<u32>,
    was_thinking: bool,
    made_a_call: bool,
}

pub(super) fn note(log: &mut CutOffTurns, task: &NotedTask<'_>, unclaimed: &mut Unclaimed<'_>) {
    for (index, turn) in task.trace.model_turns.iter().enumerate() {
        if turn.cut_off {
            let share = CutOffTurn {
                time: unclaimed.take_turn(index).time,
                output: turn.tokens.output,
                was_thinking: turn.thinking_ms >= Some(turn.span.duration().times(ALL_THOUGHT)),
                made_a_call: turn.call_count > 0,
            };
            log.add(task.trace.host, task.id, share);
        }
    }
}

pub(super) fn changes(case: &Case<'_>) -> Vec<Change> {
    let hosts = case.pooled(|work| &work.notes.output_limit).into_iter();
    hosts
        .filter_map(|(&host, turns)| change(case, host, &turns))
        .collect()
}

fn change(case: &Case<'_>, host: Agent, turns: &[Part<'_, CutOffTurn>]) -> Option<Change> {
    let limit = turns.iter().filter_map(|turn| turn.share.output).max();
    let behind = turns
        .iter()
        .map(|it| Behind::new(it.task, [], it.share.time));
    let subject = format!("output-limit {host}");
    let mut change = Change::new(Kind::Setting, &subject, behind.collect());
    let time = change.figures.time_ms;
    if turns.len() < MIN_TURNS || !case.is_large(time, MIN_SHARE, case.active_in(host)) {
        return None;
    }
    change.figures.count = turns.len() as u64;
    change.title = format!("Let {} write longer responses", case.name(host));
    change.evidence = format!(
        "{} were cut off at {}, after {} in all.",
        count(change.figures.count, "response"),
        limit.map_or("the limit".into(), |it| format!(
            "{} tokens",
            tokens(it.into())
        )),
        duration(time),
    );
    let thinking = turns.iter().filter(|turn| turn.share.was_thinking).count();
    if thinking > 0 {
        change.evidence +=
            &format!(" In {thinking} the model was still thinking, so a lower effort helps too.");
    }
    let lost = turns.iter().filter(|turn| !turn.share.made_a_call);
    change.estimate = Estimate::up_to(
        lost.map(|turn| turn.share.time).sum(),
        "Half to all of the responses that were cut off before they made a call, and had to start again.",
    );
    case.trade(
        &mut change,
        host,
        "Money: a response can grow twice as long. It leaves less room for context.",
    );
    change.how = Some("Raise the limit on output tokens, or lower the effort.".into());
    match limit {
        Some(limit) => {
            // The last response may pass the limit by a few tokens, or stop short of it.
            let tokens = (limit.saturating_add(500) / 1_000)
                .max(1)
                .saturating_mul(2_000);
            change.tell_apart_by(tokens.into());
            case.with_lever(change, host, Lever::OutputLimit { tokens }, turns)
        }
        None => Some(change),
    }
}
