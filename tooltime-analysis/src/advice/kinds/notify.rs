//! The host's own notification, for agents that sat blocked.

use tooltime_core::format::{count, duration};
use tooltime_core::{Approvals, Millis, Profile, Profiles, Span, attended};

use super::permission::Modes;
use crate::advice::project::ProjectCase;
use crate::advice::spans::time_outside;
use crate::advice::waits::{Asked, Waits};
use crate::advice::{Behind, Change, Kind};
use crate::distribution::median;

const MIN_WAITS: usize = 3;

/// Notifications are set for a host and not for a project, so each host has one change at most.
pub(crate) fn changes(projects: &[ProjectCase], agents: Profiles) -> Vec<Change> {
    agents
        .that_ask()
        .filter_map(|(profile, approvals)| change(projects, profile, approvals))
        .collect()
}

fn change(projects: &[ProjectCase], profile: &Profile, approvals: &Approvals) -> Option<Change> {
    let host = profile.agent;
    let (mut behind, mut lengths) = (Vec::new(), Vec::<Millis>::new());
    for project in projects {
        if project.facts.of(host).notifies {
            continue;
        }
        let modes = Modes::new(project, host);
        for (task, waits) in project.work.waits.of(&host) {
            let (calls, waits) = missed_waits(waits, &modes);
            if waits.is_empty() {
                continue;
            }
            let attended: Vec<Span> = waits.iter().copied().map(attended).collect();
            behind.push(Behind::new(
                *task,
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
    change.title = format!("Have {} notify you when it is blocked", profile.name);
    change.evidence = format!(
        "It waited over 10 minutes for your answer {}, with a median of {}. Past those 10 minutes, it sat for {} in all.",
        count(change.figures.count, "time"),
        duration(median(lengths)),
        duration(change.figures.time_ms),
    );
    change.gives_up =
        "It interrupts you, and wins nothing while you are not at the machine.".into();
    change.how = Some(approvals.how_to_notify.into());
    Some(change)
}

/// The approvals and questions that the user was away for, and the calls of those approvals.
fn missed_waits(waits: &Waits, modes: &Modes) -> (Vec<u32>, Vec<Span>) {
    let is_missed = |wait: &Span| attended(*wait) != *wait;
    let (mut calls, mut missed) = (Vec::new(), Vec::new());
    for &Asked {
        sequence,
        call,
        approval,
        ..
    } in &waits.approvals
    {
        if modes.asks_about(call) && is_missed(&approval.span) {
            calls.push(sequence);
            missed.push(approval.span);
        }
    }
    missed.extend(waits.questions.iter().copied().filter(is_missed));
    (calls, missed)
}
