//! What is left of the model's turns once the specific topics have taken theirs. The general topics share it.

use std::collections::BTreeMap;

use tooltime_core::{Agent, Effort, Millis, ModelName, ModelTurn, Purpose};

use super::case::{Case, Part, since_latest_sessions};
use super::log::Log;
use super::noted::{NotedTask, Unclaimed};
use crate::Merge;
use crate::accumulate::merge_fields;
use crate::distribution::Packed;
use crate::pace::Pace;

/// People switch between models, so one that was used this lately is still part of their set-up.
const ROTATION: Millis = Millis::from_days(14);

/// A model that thinks for longer is working something out. Shorter thoughts come at any effort.
pub(crate) const LONG_THOUGHT: Millis = Millis::new(10_000);

pub(crate) type Turns = Log<(Agent, ModelName), TurnShare>;

/// One task's turns with one model and effort.
pub(crate) struct TurnShare {
    pub effort: Option<Effort>,
    pub all: TurnSum,
    /// The size of the context of each turn whose wait for the first token is free, in thousands of tokens.
    pub contexts: Packed,
}

/// Sums over some turns.
#[derive(Clone, Copy, Default)]
pub(crate) struct TurnSum {
    pub count: u64,
    pub time: Millis,
    /// How many of them were no poll, and so had something to think about.
    pub working_count: u64,
    /// How many thought, and for how long with the wait for the first token.
    pub thought_count: u64,
    pub thinking: Millis,
    /// What each thought took beyond [`LONG_THOUGHT`].
    pub long_thinking: Millis,
    /// The part of `thinking` that `round-trips` counts.
    pub taken_thinking: Millis,
    /// The part of `thinking` that is worked out from reasoning tokens.
    pub inferred_thinking: Millis,
    pub tokens: TokenSum,
}

/// Of the turns whose tokens are known.
#[derive(Clone, Copy, Default)]
pub(crate) struct TokenSum {
    pub turn_count: u64,
    pub output: u64,
    pub fresh: u64,
    pub cached: u64,
}

merge_fields!(TurnSum {
    count,
    time,
    working_count,
    thought_count,
    thinking,
    long_thinking,
    taken_thinking,
    inferred_thinking,
    tokens
});
merge_fields!(TokenSum {
    turn_count,
    output,
    fresh,
    cached
});

pub(super) fn note(log: &mut Turns, task: &NotedTask<'_>, unclaimed: &mut Unclaimed<'_>) {
    let mut by_choice = BTreeMap::<_, (TurnSum, Vec<u64>)>::new();
    for (index, turn) in task.own_turns() {
        let has_its_wait = unclaimed.take_wait(index);
        let time = unclaimed.take_turn(index).time;
        let Some(model) = turn.model.as_ref().filter(|_| time > Millis::ZERO) else {
            continue;
        };
        let (sum, contexts) = by_choice.entry((model, turn.effort)).or_default();
        sum.merge(TurnSum::of(
            turn,
            time,
            unclaimed.delay(index),
            has_its_wait,
        ));
        let context = turn.tokens.context().filter(|_| has_its_wait);
        contexts.extend(context.map(|tokens| u64::from(tokens / 1_000)));
    }
    for ((model, effort), (all, contexts)) in by_choice {
        let share = TurnShare {
            effort,
            all,
            contexts: Packed::of(contexts),
        };
        log.add((task.trace.host, model.clone()), task.id, share);
    }
}

impl TurnSum {
    /// `time` is what is left of it after `delay`, and `has_its_wait` says whether `round-trips` has left its wait.
    pub(crate) fn of(turn: &ModelTurn, time: Millis, delay: Millis, has_its_wait: bool) -> Self {
        // Some hosts stamp no thinking, and count its tokens.
        let by_tokens = || {
            let (reasoning, output) = turn.tokens.reasoning.zip(turn.tokens.output)?;
            Some(time.times(f64::from(reasoning) / f64::from(output.max(1))))
        };
        let is_working = turn.purpose != Some(Purpose::Poll);
        let stamped = turn.thinking_ms.map(|thinking| thinking - delay);
        let thinking = stamped.or_else(by_tokens).filter(|_| is_working);
        let thinking = thinking.unwrap_or_default().min(time);
        Self {
            count: 1,
            time,
            working_count: is_working.into(),
            thought_count: (thinking > Millis::ZERO).into(),
            thinking,
            long_thinking: thinking - LONG_THOUGHT,
            taken_thinking: if has_its_wait { Millis::ZERO } else { thinking },
            inferred_thinking: turn.thinking_ms.map_or(thinking, |_| Millis::ZERO),
            tokens: TokenSum::of(turn),
        }
    }

    pub(crate) fn over<'a>(parts: impl IntoIterator<Item = &'a Part<'a, TurnShare>>) -> Self {
        let mut sum = Self::default();
        parts.into_iter().for_each(|it| sum.merge(it.share.all));
        sum
    }

    /// The thinking by itself, without the wait for the first token where the pace tells that.
    pub(crate) fn thinking_alone(&self, pace: Option<&Pace>) -> Millis {
        let waits = pace.and_then(|pace| self.tokens.wait_at(pace));
        let share = self.thought_count as f64 / self.tokens.turn_count.max(1) as f64;
        self.thinking - waits.unwrap_or_default().times(share)
    }
}

impl TokenSum {
    pub(crate) fn of(turn: &ModelTurn) -> Self {
        let counts = turn.tokens.output.zip(turn.tokens.fresh);
        counts.map_or_else(Self::default, |(output, fresh)| Self {
            turn_count: 1,
            output: output.into(),
            fresh: fresh.into(),
            cached: turn.tokens.cached.unwrap_or(0).into(),
        })
    }

    /// How long these turns take at a pace.
    pub(crate) fn time_at(&self, pace: &Pace) -> Millis {
        pace.time(self.turn_count, self.output, self.fresh, self.cached)
    }

    /// How long they wait for their first tokens.
    pub(crate) fn wait_at(&self, pace: &Pace) -> Option<Millis> {
        pace.wait(self.turn_count, self.fresh, self.cached)
    }
}

/// One model's turns in one host.
pub(crate) struct UsedModel<'a> {
    pub host: Agent,
    pub name: &'a ModelName,
    /// In order of start.
    pub parts: Vec<Part<'a, TurnShare>>,
    pub pace: Option<&'a Pace>,
    /// Whether it is still part of the user's set-up.
    pub is_in_use: bool,
}

impl Case<'_> {
    pub(crate) fn models(&self) -> Vec<UsedModel<'_>> {
        let pooled = self.pooled(|work| &work.turns).into_iter();
        let models = pooled.map(|(&(host, ref name), parts)| UsedModel {
            host,
            name,
            pace: self.pace(host, name),
            is_in_use: parts
                .last()
                .is_some_and(|last| self.is_in_rotation(host, last)),
            parts,
        });
        models.collect()
    }

    /// Whether a model that last worked in this task is still part of the user's set-up.
    pub(crate) fn is_in_rotation<Share>(&self, host: Agent, last: &Part<'_, Share>) -> bool {
        self.is_lately(host, last.task)
            || self.last_start(host).since(last.task.started_at) <= ROTATION
    }
}

impl UsedModel<'_> {
    /// The effort that took the most time in its latest sessions.
    pub(crate) fn effort_of_today(&self) -> Option<Effort> {
        let since = since_latest_sessions(self.parts.iter().map(|part| part.task));
        let mut times = BTreeMap::<Option<Effort>, Millis>::new();
        for part in self.parts.iter().filter(|part| Some(part.task) >= since) {
            *times.entry(part.share.effort).or_default() += part.share.all.time;
        }
        times.into_iter().max_by_key(|&(_, time)| time)?.0
    }
}
