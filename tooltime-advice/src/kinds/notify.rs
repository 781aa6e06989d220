//! The host's own notification, for agents that sat blocked.

use tooltime_core::{Agent, Millis, PauseKind, Span, TaskTrace, attended};

use super::permission::{HOSTS, Modes};
use crate::project::Project;
use crate::spans::{median, time_outside};
use crate::{Behind, Change, Kind};
use tooltime_core::format::{count, duration, host_name};

const MIN_WAITS: usize = 3;

/// Notifications are set for a host and not for a project, so each host has one change at most.
pub(crate) fn changes(projects: &[Project<'_>]) -> Vec<Change> {
    HOSTS
        .into_iter()
        .filter_map(|host| change(projects, host))
        .collect()
}

fn change(projects: &[Project<'_>], host: Agent) -> Option<Change> {
    let (mut behind, mut lengths) = (Vec::new(), Vec::<Millis>::new());
    for project in projects {
        if project.facts.of(host).is_some_and(|facts| facts.notifies) {
            continue;
        }
        let modes = Modes::new(project, host);
        for trace in project.traces().filter(|trace| trace.host == host) {
            let (calls, waits) = missed_waits(trace, &modes);
            if waits.is_empty() {
                continue;
            }
            let attended: Vec<Span> = waits.iter().copied().map(attended).collect();
            behind.push(Behind::new(
                trace,
                calls,
                time_outside(waits.iter().copied(), &attended),
            ));
            lengths.extend(waits.iter().map(|wait| wait.duration()));
        }
    }
    if behind.len() < MIN_WAITS {
        return None;
    }
    let mut change = Change::new(Kind::Notify, None, &format!("notify {host}"), behind);
    change.figures.count = lengths.len() as u64;
    change.title = format!("Have {} notify you when it is blocked", host_name(host));
    change.evidence = format!(
        "It waited over 10 minutes for your answer {}, with a median of {}. Past those 10 minutes, it sat for {} in all.",
        count(change.figures.count, "time"),
        duration(median(lengths)),
        duration(change.figures.time_ms),
    );
    change.gives_up =
        "It interrupts you, and wins nothing while you are not at the machine.".into();
    change.how = Some(how(host).into());
    Some(change)
}

fn how(host: Agent) -> &'static str {
    match host {
        Agent::Codex => "Set notifications = true under [tui] in Codex's config.toml.",
        _ => "Choose a notification channel in /config, or add a Notification hook.",
    }
}

/// The approvals and questions that the user was away for, and the calls of those approvals.
fn missed_waits(trace: &TaskTrace, modes: &Modes<'_>) -> (Vec<u32>, Vec<Span>) {
    let is_missed = |wait: Span| attended(wait) != wait;
    let (mut calls, mut waits) = (Vec::new(), Vec::new());
    for call in trace.calls.iter().filter(|call| modes.asks_about(call)) {
        if let Some(approval) = call.approval.filter(|approval| is_missed(approval.span)) {
            calls.push(call.sequence);
            waits.push(approval.span);
        }
    }
    let questions = trace
        .pauses
        .iter()
        .filter(|pause| pause.kind == PauseKind::Question);
    waits.extend(
        questions
            .map(|pause| pause.span)
            .filter(|&wait| is_missed(wait)),
    );
    (calls, waits)
}
