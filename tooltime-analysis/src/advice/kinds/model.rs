//! A lower effort or a faster model, where the user's own figures point to one.

use std::collections::BTreeMap;

use tooltime_core::format::{count, duration, fraction, percent};
use tooltime_core::{Agent, Effort, Millis, ModelName, ModelTurn, Profiles, TaskTrace, union};

use crate::Merge;
use crate::accumulate::merge_fields;
use crate::advice::log::{Log, TaskRef};
use crate::advice::project::{ProjectCase, latest_count};
use crate::advice::{Behind, Change, Kind};
use crate::distribution::{Distribution, Packed};

/// Fewer turns say little of a model's speed.
const MIN_TURNS: usize = 50;
/// Quality is worth trading only for a large part of the time.
const MIN_SHARE: f64 = 0.1;
const MIN_TIME: Millis = Millis::new(600_000);
/// Another choice is faster if its median turn takes at most this share of the time.
const FASTER: f64 = 0.75;

type Choice<'a> = (&'a ModelName, Option<Effort>);
type Shares<'a> = BTreeMap<Choice<'a>, Vec<&'a (TaskRef, TurnShare)>>;

pub(crate) type Turns = Log<(Agent, ModelName, Option<Effort>), TurnShare>;

/// One task's turns with one model and effort.
pub(crate) struct TurnShare {
    time: Millis,
    turns: Packed,
    counted: Counted,
}

/// The turns that state their tokens.
#[derive(Clone, Copy, Default)]
struct Counted {
    turn_count: u64,
    time: Millis,
    output_tokens: u64,
}

merge_fields!(Counted {
    turn_count,
    time,
    output_tokens
});

/// All the turns of one choice.
struct Tried {
    turn_count: usize,
    time: Millis,
    median_turn: Millis,
    /// Milliseconds for an output token.
    pace: Option<f64>,
}

impl Tried {
    fn of(shares: &[&(TaskRef, TurnShare)]) -> Self {
        let shares = || shares.iter().map(|(_, share)| share);
        let mut turns: Distribution = shares().flat_map(|share| share.turns.times()).collect();
        let mut counted = Counted::default();
        shares().for_each(|share| counted.merge(share.counted));
        let has_pace = counted.turn_count >= MIN_TURNS as u64 && counted.output_tokens > 0;
        Self {
            turn_count: turns.count() as usize,
            time: shares().map(|share| share.time).sum(),
            median_turn: turns.time_at(50),
            pace: has_pace.then(|| counted.time.get() as f64 / counted.output_tokens as f64),
        }
    }
}

/// The model is chosen for a host and not for a project, so each host has one change at most.
pub(crate) fn changes(projects: &[ProjectCase], active: Millis, agents: Profiles) -> Vec<Change> {
    let mut by_host = BTreeMap::<Agent, Shares<'_>>::new();
    for project in projects {
        for ((host, model, effort), shares) in project.work.turns.iter() {
            let of_host = by_host.entry(*host).or_default();
            of_host.entry((model, *effort)).or_default().extend(shares);
        }
    }
    let mut changes = Vec::new();
    for (host, shares) in by_host {
        if let Some(choice) = choice_of_today(projects, host, &shares) {
            changes.extend(change(host, agents.name(host), choice, &shares, active));
        }
    }
    changes
}

/// The choice that took the most time in the host's latest sessions.
fn choice_of_today<'a>(
    projects: &[ProjectCase],
    host: Agent,
    shares: &Shares<'a>,
) -> Option<Choice<'a>> {
    let of_projects = projects
        .iter()
        .flat_map(|project| project.work.tasks.of(&host));
    let mut tasks: Vec<TaskRef> = of_projects.map(|&(task, _)| task).collect();
    tasks.sort_unstable();
    let since = *tasks.get(tasks.len() - latest_count(tasks.iter().copied()))?;

    let mut lately = BTreeMap::<Choice<'a>, Millis>::new();
    for (&choice, shares) in shares {
        for (_, share) in shares.iter().filter(|(task, _)| *task >= since) {
            *lately.entry(choice).or_default() += share.time;
        }
    }
    let (choice, _) = lately.into_iter().max_by_key(|&(_, time)| time)?;
    Some(choice)
}

fn change(
    host: Agent,
    host_name: &str,
    choice: Choice<'_>,
    shares: &Shares<'_>,
    active: Millis,
) -> Option<Change> {
    let mut all: BTreeMap<Choice<'_>, Tried> = shares
        .iter()
        .map(|(&choice, shares)| (choice, Tried::of(shares)))
        .collect();
    all.retain(|_, tried| tried.turn_count >= MIN_TURNS);
    let used = all.remove(&choice)?;
    let (time, typical) = (used.time, used.median_turn);
    if time < MIN_TIME || fraction(time, active) < MIN_SHARE {
        return None;
    }

    let (model, effort) = choice;
    let is_lower_effort =
        |other: &Choice| other.0 == model && other.1.is_some() && other.1 < effort;
    // Another model's turns may be short only because its tasks were easy, so it must write faster too.
    let writes_faster = |tried: &Tried| {
        tried
            .pace
            .zip(used.pace)
            .is_some_and(|(its, now)| its <= FASTER * now)
    };
    let faster = all
        .iter()
        .filter(|(other, tried)| {
            is_lower_effort(other) || (other.0 != model && writes_faster(tried))
        })
        .filter(|(_, tried)| fraction(tried.median_turn, typical) <= FASTER)
        .max_by_key(|(other, tried)| (is_lower_effort(other), tried.turn_count));
    let title = match faster {
        Some((&other, _)) => format!("Try {} for routine work in {host_name}", name(other)),
        None if effort >= Some(Effort::High) => {
            format!("Try a lower effort for routine work in {host_name}")
        }
        None => return None,
    };
    let mut evidence = format!(
        "{} took {}, {} of active time: {} with a median of {}.",
        name(choice),
        duration(time),
        percent(time, active),
        count(used.turn_count as u64, "turn"),
        duration(typical),
    );
    if let Some((&other, tried)) = faster {
        evidence += &format!(
            " Your {} with {} had a median of {}, on other tasks.",
            count(tried.turn_count as u64, "turn"),
            name(other),
            duration(tried.median_turn),
        );
    }

    let behind = shares[&choice]
        .iter()
        .map(|(task, share)| Behind::new(*task, [], share.time));
    let mut change = Change::new(
        Kind::Model,
        None,
        &format!("model {host} {}", name(choice)),
        behind.collect(),
    );
    change.figures.count = used.turn_count as u64;
    change.title = title;
    change.evidence = evidence;
    change.gives_up = "Quality: the answers may be worse, and may take more turns.".into();
    change.how = Some("Switch for a week, then run `tooltime compare --at DATE`.".into());
    Some(change)
}

/// A subagent's turns are other work, and the user does not choose their model.
pub(crate) fn note(log: &mut Turns, task: TaskRef, trace: &TaskTrace) {
    let mut by_choice: BTreeMap<Choice<'_>, Vec<&ModelTurn>> = BTreeMap::new();
    for turn in trace.own_turns().filter(|turn| !turn.inferred) {
        if let Some(model) = &turn.model {
            by_choice
                .entry((model, turn.effort))
                .or_default()
                .push(turn);
        }
    }
    for ((model, effort), turns) in by_choice {
        let mut counted = Counted::default();
        for turn in &turns {
            if let Some(output) = turn.tokens.output {
                counted.merge(Counted {
                    turn_count: 1,
                    time: turn.span.duration(),
                    output_tokens: output.into(),
                });
            }
        }
        let share = TurnShare {
            time: union(turns.iter().map(|turn| turn.span)),
            turns: Packed::of_times(turns.iter().map(|turn| turn.span.duration())),
            counted,
        };
        log.add((trace.host, model.clone(), effort), task, share);
    }
}

fn name((model, effort): Choice<'_>) -> String {
    match effort {
        Some(effort) => format!("{model} at {effort} effort"),
        None => model.to_string(),
    }
}
