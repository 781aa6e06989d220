//! Commands that take much time, or have become slower.

use std::collections::{BTreeMap, HashMap};

use jiff::tz::TimeZone;
use tooltime_core::format::{count, day, duration, fraction, percent};
use tooltime_core::{
    Call, Family, FoldedCall, Label, Millis, Operation, TaskTrace, Timestamp, Timing, union,
};

use crate::advice::log::{Log, SessionRef, TaskRef};
use crate::advice::project::ProjectCase;
use crate::advice::{Behind, Change, Kind};
use crate::distribution::{Distribution, median};

const MIN_RUNS: usize = 5;
/// A quicker command is not worth tuning, and a smaller growth is not worth a search for its cause.
const SLOW: Millis = Millis::new(5_000);
/// A command takes much time from both of these.
const MUCH_TIME: Millis = Millis::new(120_000);
const MUCH_SHARE: f64 = 0.03;
/// Runs of one session resemble each other, so growth needs this many sessions before it and after.
const MIN_SESSIONS: usize = 4;
/// So many dates are tried for the start of a growth.
const DATES_TRIED: usize = 64;

/// Labels with one of these words are builds.
const BUILD_WORDS: &[&str] = &[
    "build",
    "make",
    "compile",
    "package",
    "tsc",
    "gradle",
    "mvn",
    "bazel",
    "ninja",
    "cmake",
    "xcodebuild",
];
/// These are slow when the repository's hooks are.
const HOOKED: &[&str] = &["git commit", "git push"];

/// The commands whose speed is the project's to change, by label.
pub(crate) type Commands = Log<&'static str, CommandShare>;

/// One task's runs of a command.
pub(crate) struct CommandShare {
    /// The time in which the agent waited for them, and not their life in the background.
    waited: Millis,
    runs: Box<[Run]>,
}

struct Run {
    sequence: u32,
    time: Millis,
    /// How much of that the agent waited for it.
    waited: Millis,
    is_inferred: bool,
    /// Whether it passed, and is of a kind that does the same work each time.
    is_comparable: bool,
}

struct Growth {
    since: Timestamp,
    before: Millis,
    after: Millis,
}

pub(crate) fn changes(project: &ProjectCase, zone: &TimeZone) -> Vec<Change> {
    let mut changes = Vec::new();
    for (&label, shares) in project.work.commands.iter() {
        let runs: Vec<&Run> = shares.iter().flat_map(|(_, share)| &share.runs).collect();
        let subject = format!("command {label}");
        let mut change =
            project.change(Kind::Command, &subject, shares.iter().map(behind).collect());
        let (time, run_count) = (change.figures.time_ms, runs.len() as u64);
        if runs.len() < MIN_RUNS || !project.matters(time) {
            continue;
        }
        let takes_much = time >= MUCH_TIME
            && fraction(time, project.active) >= MUCH_SHARE
            && time.get() / run_count >= SLOW.get();
        if let Some(Growth {
            since,
            before,
            after,
        }) = growth(shares)
        {
            let (before, after, since) = (duration(before), duration(after), day(since, zone));
            change.title = format!("`{label}` has grown from {before} to {after} since {since}");
            change.how = Some(format!(
                "Look at what changed around {since}: a slow test, or a cache that misses."
            ));
        } else if takes_much {
            change.title = format!("Speed up `{label}`");
            let how = if HOOKED.contains(&label) {
                "Most likely it runs a git hook. Have that check only what changed."
            } else {
                "`tooltime --show-commands` lists the slowest runs."
            };
            change.how = Some(how.into());
        } else {
            continue;
        }
        change.figures.count = run_count;
        change.figures.inferred_count = runs.iter().filter(|run| run.is_inferred).count() as u64;
        let longest =
            |time: fn(&Run) -> Millis| runs.iter().copied().map(time).max().unwrap_or_default();
        let (longest_wait, longest_life) = (longest(|run| run.waited), longest(|run| run.time));
        change.evidence = format!(
            "{} took {}, {} of the project's active time. The median run took {}, and the longest {}.",
            count(run_count, "run"),
            duration(time),
            percent(time, project.active),
            duration(median(runs.iter().map(|run| run.waited))),
            duration(longest_wait),
        );
        if longest_life > longest_wait {
            let life = duration(longest_life);
            change.evidence +=
                &format!(" With the time in the background, the longest took {life}.");
        }
        if change.figures.inferred_count > 0 {
            change.evidence +=
                &format!(" Inferred: {} of the times.", change.figures.inferred_count);
        }
        change.gives_up = "Your own time to make it faster.".into();
        changes.push(change);
    }
    changes
}

fn is_build(label: Label) -> bool {
    label
        .stem()
        .split(' ')
        .any(|word| BUILD_WORDS.contains(&word))
}

/// Leaves out what is not the project's to change: a sleep, a service or another agent.
pub(crate) fn note(commands: &mut Commands, task: TaskRef, trace: &TaskTrace) {
    let mut by_label = BTreeMap::<&str, Vec<FoldedCall<'_>>>::new();
    for folded in trace.folded_calls() {
        let Some(label) = folded.call.label.filter(|&label| label != Label::OTHER) else {
            continue;
        };
        let is_tunable = folded.call.family == Family::Test
            || is_build(label)
            || HOOKED.contains(&label.as_str());
        if is_tunable && !folded.is_bounded() {
            by_label.entry(label.as_str()).or_default().push(folded);
        }
    }
    for (label, runs) in by_label {
        let share = CommandShare {
            waited: waited(&runs),
            runs: runs.iter().map(Run::of).collect(),
        };
        commands.add(label, task, share);
    }
}

/// An upper bound is no time that anybody is known to have waited.
fn waited<'a>(runs: impl IntoIterator<Item = &'a FoldedCall<'a>>) -> Millis {
    let calls = runs
        .into_iter()
        .flat_map(|run| run.polls.iter().copied().chain([run.call]));
    union(
        calls
            .filter(|call| call.timing != Timing::Bounded)
            .map(Call::run_span),
    )
}

impl Run {
    fn of(folded: &FoldedCall<'_>) -> Self {
        let (call, label) = (folded.call, folded.call.label.unwrap_or(Label::OTHER));
        let is_whole_job =
            matches!(call.operation, Operation::TestFull | Operation::Analyze) || is_build(label);
        let is_same_work = is_whole_job && !label.is_shared();
        Self {
            sequence: call.sequence,
            time: folded.run_ms,
            waited: waited([folded]),
            is_inferred: call.is_inferred(),
            is_comparable: is_same_work && !folded.failed(),
        }
    }
}

fn behind((task, share): &(TaskRef, CommandShare)) -> Behind {
    Behind::new(
        *task,
        share.runs.iter().map(|run| run.sequence),
        share.waited,
    )
}

/// The date since which a whole suite, a check or a build takes twice as long, in nearly every session.
fn growth(shares: &[(TaskRef, CommandShare)]) -> Option<Growth> {
    let sessions = typical_times(shares);
    let times = |sessions: &[(Timestamp, Millis)]| {
        sessions.iter().map(|&(_, time)| time).collect::<Vec<_>>()
    };
    let log_mean = |times: &[Millis]| {
        times
            .iter()
            .map(|time| (time.get().max(1) as f64).ln())
            .sum::<f64>()
            / times.len() as f64
    };
    let splits = MIN_SESSIONS..=sessions.len().checked_sub(MIN_SESSIONS)?;
    // The usual score for one step in a series: its height, weighted by how much lies on each side.
    let score = |&split: &usize| {
        let (before, after) = (times(&sessions[..split]), times(&sessions[split..]));
        (log_mean(&after) - log_mean(&before)) * ((before.len() * after.len()) as f64).sqrt()
    };
    let split = splits
        .step_by(sessions.len().div_ceil(DATES_TRIED))
        .max_by(|a, b| score(a).total_cmp(&score(b)))?;

    let (earlier, later) = (times(&sessions[..split]), times(&sessions[split..]));
    let (before, after) = (median(earlier.clone()), median(later.clone()));
    let slowest_before = earlier.into_iter().max().unwrap_or_default();
    let stands_apart =
        Distribution::from_iter(later).time_at(10) > slowest_before.min(before + before);
    let has_grown = stands_apart && after >= before + before && after - before >= SLOW;
    has_grown.then_some(Growth {
        since: sessions[split].0,
        before,
        after,
    })
}

/// Each session's start and median time, of the runs that do the same work each time.
fn typical_times(shares: &[(TaskRef, CommandShare)]) -> Vec<(Timestamp, Millis)> {
    let mut by_session: HashMap<SessionRef, (Timestamp, Vec<Millis>)> = HashMap::new();
    for (task, share) in shares {
        for run in share.runs.iter().filter(|run| run.is_comparable) {
            let session = by_session
                .entry(task.session)
                .or_insert((task.started_at, Vec::new()));
            session.1.push(run.time);
        }
    }
    let mut sessions: Vec<_> = by_session
        .into_values()
        .map(|(start, times)| (start, median(times)))
        .collect();
    sessions.sort_unstable();
    sessions
}
