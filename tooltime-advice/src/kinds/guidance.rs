//! Guidance Rules for AGENTS.md or CLAUDE.md.

use std::collections::{BTreeMap, BTreeSet};

use tooltime_core::{
    Agent, Call, Confidence, FindingCode, Label, Millis, RuleId, Span, TaskTrace, Timing,
};
use tooltime_detect::{avoidable_time, explain};
use tooltime_guidance::Limits;

use crate::project::Project;
use crate::spans::{idle_spans, innermost_calls, median, time_outside};
use crate::{Action, Aim, Behind, Change, Kind};
use tooltime_core::format::{count, duration};

/// The findings that one rule answers.
#[derive(Default)]
pub(crate) struct Answered<'a> {
    codes: BTreeMap<FindingCode, u64>,
    hosts: BTreeSet<Agent>,
    calls: Vec<&'a Call>,
    pub behind: Vec<Behind>,
}

pub(crate) fn changes(project: &Project<'_>) -> Vec<Change> {
    let mut changes = Vec::new();
    for (rule, answered) in answered(project) {
        let Answered {
            codes,
            hosts,
            calls,
            behind,
        } = answered;
        let mut subject = format!("guidance {rule}");
        // What was applied for one host stays on record under its own id.
        if Agent::ALL
            .iter()
            .any(|&host| project.facts.guides(host, rule.text()))
        {
            subject.extend(hosts.iter().map(|host| format!(" {host}")));
        }
        let mut change = project.change(Kind::Guidance, &subject, behind);
        let figures = change.figures;
        if figures.task_count < Limits::default().min_tasks || !project.matters(figures.time_ms) {
            continue;
        }
        let Some((&commonest, _)) = codes.iter().max_by_key(|&(_, findings)| findings) else {
            continue;
        };
        let mut lines = vec![rule.text().to_owned()];
        if rule == RuleId::TargetedValidation {
            lines.extend(suite_note(&calls));
        }
        change.title = format!("Tell the agent to {}", plea(rule));
        change.evidence = format!(
            "{} That was seen for {} in {}.",
            explain(commonest).happened,
            count(figures.count, "call"),
            count(figures.task_count, "task"),
        );
        change.gives_up =
            "Every session reads a line more. The saving is the most that it can give, since a \
                           model follows guidance only in part."
                .into();
        change.figures.inferred_count =
            calls.iter().filter(|call| call.is_inferred()).count() as u64;
        change.saves_ms = Some(figures.time_ms);
        change.aim = Aim::Findings { rule };
        change.set_action(Action::Guide {
            hosts: hosts.into_iter().collect(),
            lines,
        });
        changes.push(change);
    }
    changes
}

fn plea(rule: RuleId) -> &'static str {
    match rule {
        RuleId::SourceRouting => "go to the source that you name",
        RuleId::TargetFirst => "search the likely folder first",
        RuleId::ReassessAfterEmpty => "rethink an empty search",
        RuleId::BatchReads => "read files together",
        RuleId::AvoidRepeat => "reuse results",
        RuleId::KeepOutput => "keep a slow command's output",
        RuleId::TargetedValidation => "run only the affected tests",
        RuleId::BoundLongCommands => "keep endless commands in the background",
        RuleId::WaitOnce => "wait in one call",
        RuleId::ReadBeforeEdit => "read a file before it edits it",
        RuleId::BatchNotes => "update its notes beside other calls",
    }
}

/// A model cannot know what the suite costs. The label is from a fixed table, so no command enters the file.
fn suite_note(runs: &[&Call]) -> Option<String> {
    let timed = runs
        .iter()
        .filter(|call| call.timing != Timing::Bounded && call.continues.is_none());
    let mut by_label: BTreeMap<&str, Vec<Millis>> = BTreeMap::new();
    for call in timed {
        if let Some(label) = call.label.filter(|&label| label != Label::OTHER) {
            by_label
                .entry(label.as_str())
                .or_default()
                .push(call.process_ms.unwrap_or(call.run_time()));
        }
    }
    let (label, times) = by_label.into_iter().max_by_key(|(_, times)| times.len())?;
    Some(format!(
        "The full suite (`{label}`) takes about {} here.",
        duration(median(times))
    ))
}

pub(crate) fn answered<'a>(project: &Project<'a>) -> BTreeMap<RuleId, Answered<'a>> {
    let mut all: BTreeMap<RuleId, Answered> = BTreeMap::new();
    for trace in project.traces() {
        // A call that two findings refer to counts for the first.
        let mut taken = BTreeSet::new();
        let mut by_rule: BTreeMap<RuleId, BTreeSet<u32>> = BTreeMap::new();
        for finding in trace
            .findings
            .iter()
            .filter(|finding| finding.confidence == Confidence::High)
        {
            let rule = finding.code.rule();
            // The task had this rule and it did not help, or its host has the rule by now.
            if trace.injected_rule_ids.contains(&rule)
                || project.facts.guides(trace.host, rule.text())
            {
                continue;
            }
            *all.entry(rule)
                .or_default()
                .codes
                .entry(finding.code)
                .or_default() += 1;
            let fresh = finding
                .call_sequences
                .iter()
                .filter(|&&sequence| taken.insert(sequence));
            by_rule.entry(rule).or_default().extend(fresh);
        }
        for (rule, sequences) in by_rule
            .into_iter()
            .filter(|(_, sequences)| !sequences.is_empty())
        {
            let answered = all.entry(rule).or_default();
            answered.hosts.insert(trace.host);
            answered.calls.extend(
                sequences
                    .iter()
                    .filter_map(|&sequence| trace.call(sequence)),
            );
            let time = time_alone(trace, &sequences).min(time_of_rule(trace, rule));
            answered
                .behind
                .push(Behind::new(trace, sequences.into_iter().collect(), time));
        }
    }
    all
}

/// What the findings that a rule answers are worth. Polling costs only its last round, since the work ran meanwhile.
pub(crate) fn time_of_rule(trace: &TaskTrace, rule: RuleId) -> Millis {
    let sure = trace
        .findings
        .iter()
        .filter(|finding| finding.confidence == Confidence::High);
    sure.filter(|finding| finding.code.rule() == rule)
        .map(|finding| avoidable_time(trace, finding))
        .sum()
}

/// The run time of these calls and the turns that made only them, while nothing else held the task up.
fn time_alone(trace: &TaskTrace, sequences: &BTreeSet<u32>) -> Millis {
    let (mut avoided, mut needed): (Vec<Span>, Vec<Span>) = (Vec::new(), idle_spans(trace));
    for call in innermost_calls(trace) {
        let is_avoided = sequences.contains(&call.sequence) && call.timing != Timing::Bounded;
        if is_avoided {
            &mut avoided
        } else {
            &mut needed
        }
        .push(call.run_span());
    }
    let mut made_only_these: BTreeMap<u32, bool> = BTreeMap::new();
    for call in &trace.calls {
        if let Some(turn) = call.turn {
            *made_only_these.entry(turn).or_insert(true) &= sequences.contains(&call.sequence);
        }
    }
    for (index, turn) in (0..).zip(&trace.model_turns) {
        if made_only_these.get(&index) == Some(&true) {
            &mut avoided
        } else {
            &mut needed
        }
        .push(turn.span);
    }
    needed.extend(trace.pauses.iter().map(|pause| pause.span));
    time_outside(avoided, &needed)
}
