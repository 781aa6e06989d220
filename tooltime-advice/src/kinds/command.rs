//! Commands that take much time, or have become slower.

use std::collections::{BTreeMap, HashMap};

use jiff::tz::TimeZone;
use tooltime_core::{
    Call, Family, Id, Label, Millis, Operation, TaskTrace, Timestamp, Timing, union,
};

use crate::project::Project;
use crate::spans::{median, quantile};
use crate::{Behind, Change, Kind};
use tooltime_core::format::{count, day, duration, fraction, percent};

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

struct Run<'a> {
    trace: &'a TaskTrace,
    call: &'a Call,
    polls: Vec<&'a Call>,
    time: Millis,
    failed: bool,
}

struct Growth {
    since: Timestamp,
    before: Millis,
    after: Millis,
}

pub(crate) fn changes(project: &Project<'_>, zone: &TimeZone) -> Vec<Change> {
    let mut changes = Vec::new();
    for (label, runs) in runs_by_label(project) {
        let mut change = project.change(Kind::Command, &format!("command {label}"), behind(&runs));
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
        }) = growth(&runs)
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
        change.figures.inferred_count =
            runs.iter().filter(|run| run.call.is_inferred()).count() as u64;
        change.evidence = format!(
            "{} took {}, {} of the project's active time. The median run took {}, and the longest {}.",
            count(run_count, "run"),
            duration(time),
            percent(time, project.active),
            duration(median(runs.iter().map(|run| run.time))),
            duration(runs.iter().map(|run| run.time).max().unwrap_or_default()),
        );
        if change.figures.inferred_count > 0 {
            change.evidence +=
                &format!(" Inferred: {} of the times.", change.figures.inferred_count);
        }
        change.gives_up = "Your own time to make it faster.".into();
        changes.push(change);
    }
    changes
}

fn is_build(label: &str) -> bool {
    label.split(' ').any(|word| BUILD_WORDS.contains(&word))
}

/// The commands whose speed is the project's to change, and not a sleep, a service or another agent.
fn runs_by_label<'a>(project: &Project<'a>) -> BTreeMap<&'static str, Vec<Run<'a>>> {
    let mut by_label: BTreeMap<&str, Vec<Run>> = BTreeMap::new();
    for trace in project.traces() {
        for folded in trace.folded_calls() {
            let call = folded.call;
            let Some(label) = call.label.filter(|&label| label != Label::OTHER) else {
                continue;
            };
            let is_tunable = call.family == Family::Test
                || is_build(label.as_str())
                || HOOKED.contains(&label.as_str());
            if folded.is_bounded() || !is_tunable {
                continue;
            }
            let run = Run {
                trace,
                call,
                time: folded.run_ms,
                failed: folded.failed(),
                polls: folded.polls,
            };
            by_label.entry(label.as_str()).or_default().push(run);
        }
    }
    by_label
}

/// Only the time in which the agent waited for a command counts, and not its life in the background.
fn behind(runs: &[Run<'_>]) -> Vec<Behind> {
    let of_task = |runs: &[Run<'_>]| {
        let calls = runs
            .iter()
            .flat_map(|run| run.polls.iter().copied().chain([run.call]));
        let timed = calls.filter(|call| call.timing != Timing::Bounded);
        let time = union(timed.map(Call::run_span));
        Behind::new(
            runs[0].trace,
            runs.iter().map(|run| run.call.sequence).collect(),
            time,
        )
    };
    runs.chunk_by(|a, b| std::ptr::eq(a.trace, b.trace))
        .map(of_task)
        .collect()
}

/// The date since which a whole suite, a check or a build takes twice as long, in nearly every session.
fn growth(runs: &[Run<'_>]) -> Option<Growth> {
    let sessions = typical_times(runs);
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
    let stands_apart = quantile(later, 0.1) > quantile(earlier, 1.0).min(before + before);
    let has_grown = stands_apart && after >= before + before && after - before >= SLOW;
    has_grown.then_some(Growth {
        since: sessions[split].0,
        before,
        after,
    })
}

/// Each session's start and median time, of the runs that do the same work each time.
fn typical_times(runs: &[Run<'_>]) -> Vec<(Timestamp, Millis)> {
    let mut by_session: HashMap<&Id, (Timestamp, Vec<Millis>)> = HashMap::new();
    for run in runs {
        let is_same_work = matches!(run.call.operation, Operation::TestFull | Operation::Analyze)
            || run.call.label.is_some_and(|label| is_build(label.as_str()));
        if is_same_work && !run.failed {
            let session = by_session
                .entry(&run.trace.session_id)
                .or_insert((run.trace.started_at, Vec::new()));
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
