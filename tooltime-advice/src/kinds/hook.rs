//! Hooks that the agent waits for.

use std::collections::BTreeMap;

use tooltime_core::{Agent, Call, HookEvent, Millis, Span, TaskTrace};

use crate::project::Project;
use crate::spans::{idle_spans, innermost_calls, median, time_outside};
use crate::{Aim, Behind, Change, Kind};
use tooltime_core::format::{count, duration, host_name};

const MIN_RUNS: usize = 5;

#[derive(Default)]
pub(crate) struct Runs {
    times: Vec<Millis>,
    pub behind: Vec<Behind>,
}

pub(crate) fn changes(project: &Project<'_>) -> Vec<Change> {
    let mut changes = Vec::new();
    for ((host, event), runs) in runs(project) {
        let mut pauses = project
            .latest(host)
            .into_iter()
            .flat_map(|trace| &trace.pauses);
        let still_runs = pauses.any(|pause| pause.hook == Some(event));
        let mut change = project.change(Kind::Hook, &format!("hook {host} {event}"), runs.behind);
        let time = change.figures.time_ms;
        if !still_runs || runs.times.len() < MIN_RUNS || !project.matters(time) {
            continue;
        }
        change.figures.count = runs.times.len() as u64;
        change.saves_ms = Some(time);
        change.aim = Aim::Hooks { host, event };
        change.title = match event {
            HookEvent::Other => "Stop waiting for your other hooks".into(),
            _ => format!("Stop waiting for your {event} hooks"),
        };
        change.evidence = format!(
            "{} waited for them {} in {}. The median run took {}.",
            host_name(host),
            count(change.figures.count, "time"),
            count(change.figures.session_count, "session"),
            duration(median(runs.times)),
        );
        change.gives_up =
            "A hook in the background cannot block the agent, and is ended with the session."
                .into();
        change.how = Some(how(event).into());
        changes.push(change);
    }
    changes
}

fn how(event: HookEvent) -> &'static str {
    match event {
        HookEvent::PreToolUse | HookEvent::PermissionRequest => {
            "If a hook guards calls, narrow its matcher or make it faster. If it only logs, set \"async\": true on it."
        }
        _ => {
            "Set \"async\": true on a hook whose answer the agent does not need, or make it faster."
        }
    }
}

pub(crate) fn runs(project: &Project<'_>) -> BTreeMap<(Agent, HookEvent), Runs> {
    let mut all = BTreeMap::new();
    for trace in project.traces() {
        add_runs(trace, &mut all);
    }
    all
}

/// Counts only the time in which nothing else held the task up, since only that is saved.
fn add_runs(trace: &TaskTrace, all: &mut BTreeMap<(Agent, HookEvent), Runs>) {
    let mut by_event: BTreeMap<HookEvent, Vec<Span>> = BTreeMap::new();
    for pause in &trace.pauses {
        if let Some(event) = pause.hook {
            by_event.entry(event).or_default().push(pause.span);
        }
    }
    if by_event.is_empty() {
        return;
    }
    let mut taken = idle_spans(trace);
    taken.extend(innermost_calls(trace).map(Call::run_span));
    for (event, spans) in by_event {
        let runs = all.entry((trace.host, event)).or_default();
        runs.times.extend(spans.iter().map(|span| span.duration()));
        runs.behind.push(Behind::new(
            trace,
            Vec::new(),
            time_outside(spans.iter().copied(), &taken),
        ));
        taken.extend(spans);
    }
}
