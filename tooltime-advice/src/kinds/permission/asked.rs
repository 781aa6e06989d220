//! The approvals of one project, with the rules that would have spared each.

use std::collections::{BTreeMap, BTreeSet};

use tooltime_core::{Approval, Call, Millis, PauseKind, Span, TaskTrace, union};

use super::matching::{Matcher, Needs, is_edit};
use super::mode::Modes;
use super::objection::Objection;
use super::rule::Rule;
use super::{HOST, HOSTS};
use crate::Behind;
use crate::project::Project;
use crate::spans::time_outside;

/// A call that the user was asked about, and that rules of the table would let through.
pub(super) struct Asked<'a> {
    pub trace: &'a TaskTrace,
    pub call: &'a Call,
    pub approval: Approval,
    pub needs: Needs,
}

#[derive(Default)]
pub(super) struct Approvals<'a> {
    /// In order of task and call, the refused ones included.
    pub asked: Vec<Asked<'a>>,
    pub ruled_out: BTreeSet<Rule>,
    pub left_out: LeftOut,
}

/// Approval time that is no saving, by reason.
#[derive(Default)]
pub(crate) struct LeftOut {
    pub in_left_mode: Millis,
    pub already_allowed: Millis,
    pub without_command: Millis,
    pub outside_table: Millis,
    pub in_home: Millis,
    pub in_other_host: Millis,
    pub objected: BTreeMap<Objection, Millis>,
}

impl<'a> Approvals<'a> {
    /// With `only_todays_mode`, it leaves out what the mode of today would not ask.
    pub(super) fn new(project: &Project<'a>, only_todays_mode: bool) -> Self {
        let mut all = Self::default();
        all.left_out.in_other_host = waits_in_other_hosts(project);
        let (matcher, modes) = (
            Matcher {
                facts: &project.facts.claude_code,
            },
            Modes::new(project, HOST),
        );
        for task in project.tasks.iter().filter(|task| task.trace.host == HOST) {
            let [
                mut in_left_mode,
                mut allowed,
                mut without_command,
                mut outside_table,
            ] = [const { Vec::new() }; 4];
            for call in &task.trace.calls {
                let Some(approval) = call.approval else {
                    continue;
                };
                if approval.refused {
                    all.ruled_out.extend(matcher.ruled_out_by(task, call));
                }
                let wait = approval.attended();
                if only_todays_mode && !modes.asks_about(call) {
                    in_left_mode.push(wait);
                    continue;
                }
                let lacks_command =
                    call.label.is_some() && !is_edit(call) && task.command(call).is_none();
                match matcher.needs(task, call) {
                    None if lacks_command => without_command.push(wait),
                    Some(needs) if needs.is_empty() => allowed.push(wait),
                    Some(needs) if !modes.was_exception(task.trace, call) => {
                        all.asked.push(Asked {
                            trace: task.trace,
                            call,
                            approval,
                            needs,
                        });
                    }
                    _ => outside_table.push(wait),
                }
            }
            all.left_out.add(LeftOut {
                in_left_mode: union(in_left_mode),
                already_allowed: union(allowed),
                without_command: union(without_command),
                outside_table: union(outside_table),
                ..LeftOut::default()
            });
        }
        all
    }
}

impl LeftOut {
    pub(crate) fn add(&mut self, other: Self) {
        self.in_left_mode += other.in_left_mode;
        self.already_allowed += other.already_allowed;
        self.without_command += other.without_command;
        self.outside_table += other.outside_table;
        self.in_home += other.in_home;
        self.in_other_host += other.in_other_host;
        for (objection, time) in other.objected {
            *self.objected.entry(objection).or_default() += time;
        }
    }
}

fn waits_in_other_hosts(project: &Project<'_>) -> Millis {
    let traces = project
        .traces()
        .filter(|trace| trace.host != HOST && HOSTS.contains(&trace.host));
    traces
        .map(|trace| {
            union(
                trace
                    .calls
                    .iter()
                    .filter_map(|call| Some(call.approval?.attended())),
            )
        })
        .sum()
}

/// What sparing these approvals saves in each task. Time in which another wait was open too is not saved.
pub(super) fn savings(spared: &[&Asked<'_>]) -> Vec<Behind> {
    let of_task = |spared: &[&Asked<'_>]| {
        let trace = spared[0].trace;
        let sequences: Vec<u32> = spared.iter().map(|asked| asked.call.sequence).collect();
        let other_calls = trace
            .calls
            .iter()
            .filter(|call| sequences.binary_search(&call.sequence).is_err());
        let mut other_waits: Vec<Span> = other_calls
            .filter_map(|call| Some(call.approval?.span))
            .collect();
        let questions = trace
            .pauses
            .iter()
            .filter(|pause| pause.kind == PauseKind::Question);
        other_waits.extend(questions.map(|pause| pause.span));
        let time = time_outside(
            spared.iter().map(|asked| asked.approval.attended()),
            &other_waits,
        );
        Behind::new(trace, sequences, time)
    };
    spared
        .chunk_by(|a, b| std::ptr::eq(a.trace, b.trace))
        .map(of_task)
        .collect()
}
