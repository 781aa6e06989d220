//! Hooks that the agent waits for.

use std::collections::BTreeMap;

use tooltime_core::format::{count, duration};
use tooltime_core::{Agent, Call, HookEvent, Millis, Profiles, Span, TaskTrace};

use crate::advice::log::{Log, TaskRef};
use crate::advice::project::ProjectCase;
use crate::advice::spans::{idle_spans, innermost_calls, time_outside};
use crate::advice::{Aim, Behind, Change, Kind};
use crate::distribution::{Packed, median};

const MIN_RUNS: usize = 5;

pub(crate) type Hooks = Log<(Agent, HookEvent), HookShare>;

/// One task's runs of the hooks of one event.
pub(crate) struct HookShare {
    /// The time in which nothing else held the task up, since only that is saved.
    pub time_alone: Millis,
    runs: Packed,
}

pub(crate) fn changes(project: &ProjectCase, agents: Profiles) -> Vec<Change> {
    let mut changes = Vec::new();
    for (&(host, event), shares) in project.work.hooks.iter() {
        let lately = project.latest(host).first().map(|&(task, _)| task);
        let still_runs = shares.last().map(|&(task, _)| task) >= lately;
        let runs: Vec<Millis> = shares
            .iter()
            .flat_map(|(_, share)| share.runs.times())
            .collect();
        let behind = shares
            .iter()
            .map(|(task, share)| Behind::new(*task, [], share.time_alone));
        let mut change = project.change(
            Kind::Hook,
            &format!("hook {host} {event}"),
            behind.collect(),
        );
        let time = change.figures.time_ms;
        if !still_runs || runs.len() < MIN_RUNS || !project.matters(time) {
            continue;
        }
        change.figures.count = runs.len() as u64;
        change.saves_ms = Some(time);
        change.aim = Aim::Hooks { host, event };
        change.title = match event {
            HookEvent::Other => "Stop waiting for your other hooks".into(),
            _ => format!("Stop waiting for your {event} hooks"),
        };
        change.evidence = format!(
            "{} waited for them {} in {}. The median run took {}.",
            agents.name(host),
            count(change.figures.count, "time"),
            count(change.figures.session_count, "session"),
            duration(median(runs)),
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

pub(crate) fn note(hooks: &mut Hooks, task: TaskRef, trace: &TaskTrace) {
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
        let share = HookShare {
            time_alone: time_outside(spans.iter().copied(), &taken),
            runs: Packed::of_times(spans.iter().map(|span| span.duration())),
        };
        hooks.add((trace.host, event), task, share);
        taken.extend(spans);
    }
}
