//! Where in a task the time of a change lies, so that a waterfall can mark it.

use tooltime_core::{
    Call, HookEvent, Millis, ModelName, ModelTurn, Owner, PauseKind, TaskRecord, TaskTrace,
};

use super::noted::NotedTask;
use super::topics::Notes;
use super::topics::cache_miss::is_cold;
use super::{Behind, Change, Kind};
use crate::activity::subagent_of;
use crate::figures::Holder;

/// The topics whose changes shorten the model's time.
const ABOUT_THE_MODEL: &[&str] = &[
    "output-limit",
    "subagent-model",
    "cache-miss",
    "connection",
    "round-trips",
    "context",
    "effort",
    "model",
];

/// What has a change's time.
#[derive(Clone, Debug)]
pub(crate) enum Site {
    /// What its topic took from the task. If it names calls, only those and the turns that asked for them.
    Taken,
    /// The waits for permission for its calls.
    Approvals,
    Hooks(HookEvent),
    Retries,
    /// The commands that ran.
    Commands,
    /// The agent's own first turn.
    FirstTurn,
    /// Its own turns that missed the cache.
    ColdTurns,
    TurnsOf(ModelName),
    /// One model's thinking, and the subagents that may hold some.
    Thinking(ModelName),
    /// The turns with a context of more tokens than this.
    ContextsOver(u64),
    /// The subagents on these models.
    Subagents(Vec<ModelName>),
}

type Weighed = Vec<(Owner, Millis)>;

impl Change {
    /// Whether it would shorten the model's time.
    pub fn is_about_the_model(&self) -> bool {
        ABOUT_THE_MODEL.contains(&self.topic)
    }

    /// What has a task's part in it, each with a weight to share that time out by.
    pub fn holders(&self, record: &TaskRecord, part: &Behind) -> Vec<(Holder, Millis)> {
        let trace = &record.trace;
        if self.kind == Kind::Notify {
            return vec![(Holder::Away, part.time_ms)];
        }
        let is_named = |call: &Call| part.calls.contains(&call.sequence);
        let mut holders = match &self.site {
            Site::Taken => self.taken(record, part),
            Site::Approvals => calls(trace, |call| {
                let approval = call.approval.filter(|_| is_named(call))?;
                Some(approval.attended().duration())
            }),
            Site::Hooks(event) => pauses(trace, PauseKind::Hook, Some(*event)),
            Site::Retries => pauses(trace, PauseKind::Retry, None),
            Site::Commands => calls(trace, |call| call.label.map(|_| Millis::new(1))),
            Site::TurnsOf(model) => turns(trace, |turn| {
                (turn.parent.is_none() && is_of(turn, model)).then(|| turn.span.duration())
            }),
            Site::FirstTurn => {
                let mut own = turns(trace, |turn| {
                    turn.parent.is_none().then(|| turn.span.duration())
                });
                own.truncate(1);
                own
            }
            Site::ColdTurns => {
                let mut previous = None;
                turns(trace, |turn| {
                    let turn = Some(turn).filter(|it| it.parent.is_none())?;
                    let earlier = previous.replace(turn).unwrap_or(turn);
                    is_cold(turn, earlier).then(|| turn.span.duration())
                })
            }
            Site::Thinking(model) => thinking(trace, model),
            Site::ContextsOver(size) => turns(trace, |turn| {
                let context = u64::from(turn.tokens.context()?);
                (turn.parent.is_none() && context > *size).then(|| Millis::new(context))
            }),
            Site::Subagents(models) => {
                let is_on = |model: &Option<ModelName>| model.iter().any(|it| models.contains(it));
                let mut taken = self.taken(record, part);
                taken.retain(|&(owner, _)| match owner {
                    Owner::Call(index) => subagent_of(trace, &trace.calls[index])
                        .is_some_and(|it| it.model.is_none() || is_on(&it.model)),
                    Owner::Turn(index) => is_on(&trace.model_turns[index].model),
                    Owner::Pause(_) => false,
                });
                taken
            }
        };
        // Some topics take nothing, and only look at what another has noted.
        if holders.is_empty() {
            holders = calls(trace, |call| is_named(call).then(|| call.run_time()));
        }
        let held = |(owner, weight)| (Holder::Own(owner), weight);
        holders.into_iter().map(held).collect()
    }

    fn taken(&self, record: &TaskRecord, part: &Behind) -> Weighed {
        let trace = &record.trace;
        let [before, after] = Notes::around(self.noted_by, &NotedTask::new(record));
        let mut taken = after.taken_since(&before);
        if part.calls.is_empty() {
            return taken;
        }
        let mut named = Vec::new();
        for run in trace.folded_calls() {
            let calls = || run.polls.iter().copied().chain([run.call]);
            if calls().any(|call| part.calls.contains(&call.sequence)) {
                for call in calls() {
                    named.extend(trace.position(call.sequence).map(Owner::Call));
                    named.extend(trace.turn_of(call).map(|(index, _)| Owner::Turn(index)));
                }
            }
        }
        named.sort_unstable();
        taken.retain(|(owner, _)| named.binary_search(owner).is_ok());
        taken
    }
}

fn is_of(turn: &ModelTurn, model: &ModelName) -> bool {
    turn.model.as_ref() == Some(model)
}

/// Where no turn has a stamp, the thinking follows from tokens, or from the time of subagents that left no record.
fn thinking(trace: &TaskTrace, model: &ModelName) -> Weighed {
    let mut holders = turns(trace, |turn| {
        let by_tokens = turn.tokens.reasoning.filter(|&count| count > 0);
        let thinking = turn.thinking_ms.or(by_tokens.map(|_| turn.span.duration()));
        thinking.filter(|_| is_of(turn, model))
    });
    let parents = trace.parent_calls();
    holders.extend(calls(trace, |call| {
        let subagent = subagent_of(trace, call)?;
        let is_unrecorded = parents.binary_search(&call.sequence).is_err();
        let may_be_on_it = subagent.model.as_ref().is_none_or(|it| it == model);
        (is_unrecorded && may_be_on_it).then(|| call.run_time())
    }));
    holders
}

fn calls(trace: &TaskTrace, weight: impl Fn(&Call) -> Option<Millis>) -> Weighed {
    let weighed = |(index, call)| Some((Owner::Call(index), weight(call)?));
    trace.calls.iter().enumerate().filter_map(weighed).collect()
}

fn turns<'a>(
    trace: &'a TaskTrace,
    mut weight: impl FnMut(&'a ModelTurn) -> Option<Millis>,
) -> Weighed {
    let weighed = |(index, turn)| Some((Owner::Turn(index), weight(turn)?));
    let all = trace.model_turns.iter().enumerate();
    all.filter_map(weighed).collect()
}

fn pauses(trace: &TaskTrace, kind: PauseKind, hook: Option<HookEvent>) -> Weighed {
    let all = trace.pauses.iter().enumerate();
    all.filter(|(_, pause)| (pause.kind, pause.hook) == (kind, hook))
        .map(|(index, pause)| (Owner::Pause(index), pause.span.duration()))
        .collect()
}
