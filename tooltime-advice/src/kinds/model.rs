//! A lower effort or a faster model, where the user's own figures point to one.

use std::collections::BTreeMap;

use tooltime_core::{Agent, Effort, Millis, ModelName, ModelTurn, TaskTrace, union};

use crate::project::{Project, latest};
use crate::spans::median;
use crate::{Behind, Change, Kind};
use tooltime_core::format::{count, duration, fraction, host_name, percent};

/// Fewer turns say little of a model's speed.
const MIN_TURNS: usize = 50;
/// Quality is worth trading only for a large part of the time.
const MIN_SHARE: f64 = 0.1;
const MIN_TIME: Millis = Millis::new(600_000);
/// Another choice is faster if its median turn takes at most this share of the time.
const FASTER: f64 = 0.75;

type Choice<'a> = (&'a ModelName, Option<Effort>);

#[derive(Default)]
struct Usage<'a> {
    turns: Vec<&'a ModelTurn>,
    behind: Vec<Behind>,
}

impl Usage<'_> {
    fn time(&self) -> Millis {
        self.behind.iter().map(|part| part.time_ms).sum()
    }

    fn median_turn(&self) -> Millis {
        median(self.turns.iter().map(|turn| turn.span.duration()))
    }

    /// Milliseconds for an output token, over the turns that state their tokens.
    fn pace(&self) -> Option<f64> {
        let counted = self
            .turns
            .iter()
            .filter_map(|turn| Some((turn.span.duration(), turn.tokens.output?)));
        let (times, tokens): (Vec<Millis>, Vec<u32>) = counted.unzip();
        let all_tokens: f64 = tokens.iter().copied().map(f64::from).sum();
        let time: Millis = times.into_iter().sum();
        (tokens.len() >= MIN_TURNS && all_tokens > 0.0).then(|| time.get() as f64 / all_tokens)
    }
}

/// The model is chosen for a host and not for a project, so each host has one change at most.
pub(crate) fn changes(projects: &[Project<'_>], active: Millis) -> Vec<Change> {
    let mut traces: Vec<&TaskTrace> = projects.iter().flat_map(Project::traces).collect();
    traces.sort_by_key(|trace| trace.started_at);
    Agent::ALL
        .iter()
        .filter_map(|&host| change(&traces, host, active))
        .collect()
}

fn change(traces: &[&TaskTrace], host: Agent, active: Millis) -> Option<Change> {
    let mut all = usage(traces.iter().copied().filter(|trace| trace.host == host));
    all.retain(|_, usage| usage.turns.len() >= MIN_TURNS);
    let lately = usage(latest(traces.iter().copied(), host));
    let (choice, _) = lately.into_iter().max_by_key(|(_, usage)| usage.time())?;
    let used = all.remove(&choice)?;
    let (time, typical) = (used.time(), used.median_turn());
    if time < MIN_TIME || fraction(time, active) < MIN_SHARE {
        return None;
    }

    let (model, effort) = choice;
    let is_lower_effort =
        |other: &Choice| other.0 == model && other.1.is_some() && other.1 < effort;
    // Another model's turns may be short only because its tasks were easy, so it must write faster too.
    let writes_faster = |usage: &Usage| {
        usage
            .pace()
            .zip(used.pace())
            .is_some_and(|(its, now)| its <= FASTER * now)
    };
    let faster = all
        .iter()
        .filter(|(other, usage)| {
            is_lower_effort(other) || (other.0 != model && writes_faster(usage))
        })
        .filter(|(_, usage)| fraction(usage.median_turn(), typical) <= FASTER)
        .max_by_key(|(other, usage)| (is_lower_effort(other), usage.turns.len()));
    let title = match faster {
        Some((&other, _)) => format!(
            "Try {} for routine work in {}",
            name(other),
            host_name(host)
        ),
        None if effort >= Some(Effort::High) => {
            format!("Try a lower effort for routine work in {}", host_name(host))
        }
        None => return None,
    };
    let mut evidence = format!(
        "{} took {}, {} of active time: {} with a median of {}.",
        name(choice),
        duration(time),
        percent(time, active),
        count(used.turns.len() as u64, "turn"),
        duration(typical),
    );
    if let Some((&other, usage)) = faster {
        evidence += &format!(
            " Your {} with {} had a median of {}, on other tasks.",
            count(usage.turns.len() as u64, "turn"),
            name(other),
            duration(usage.median_turn()),
        );
    }

    let mut change = Change::new(
        Kind::Model,
        None,
        &format!("model {host} {}", name(choice)),
        used.behind,
    );
    change.figures.count = used.turns.len() as u64;
    change.title = title;
    change.evidence = evidence;
    change.gives_up = "Quality: the answers may be worse, and may take more turns.".into();
    change.how = Some("Switch for a week, then run `tooltime compare --at DATE`.".into());
    Some(change)
}

/// A subagent's turns are other work, and the user does not choose their model.
fn usage<'a>(traces: impl IntoIterator<Item = &'a TaskTrace>) -> BTreeMap<Choice<'a>, Usage<'a>> {
    let mut all: BTreeMap<Choice, Usage> = BTreeMap::new();
    for trace in traces {
        let mut of_task: BTreeMap<Choice, Vec<&ModelTurn>> = BTreeMap::new();
        for turn in trace
            .model_turns
            .iter()
            .filter(|turn| turn.parent.is_none() && !turn.inferred)
        {
            if let Some(model) = &turn.model {
                of_task.entry((model, turn.effort)).or_default().push(turn);
            }
        }
        for (choice, turns) in of_task {
            let usage = all.entry(choice).or_default();
            usage.behind.push(Behind::new(
                trace,
                Vec::new(),
                union(turns.iter().map(|turn| turn.span)),
            ));
            usage.turns.extend(turns);
        }
    }
    all
}

fn name((model, effort): Choice<'_>) -> String {
    match effort {
        Some(effort) => format!("{model} at {effort} effort"),
        None => model.to_string(),
    }
}
