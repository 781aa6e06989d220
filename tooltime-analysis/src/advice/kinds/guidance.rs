//! Guidance Rules for the file of instructions that an agent reads.

use std::collections::{BTreeMap, BTreeSet};

use tooltime_core::format::{count, duration};
use tooltime_core::{
    Agent, Call, Confidence, FindingCode, Label, Millis, Profiles, RuleId, Span, TaskTrace, Timing,
};
use tooltime_detect::{avoidable_time, explain};
use tooltime_guidance::Limits;

use crate::advice::log::{Log, TaskRef};
use crate::advice::project::ProjectCase;
use crate::advice::spans::{idle_spans, innermost_calls, time_outside};
use crate::advice::{Action, Aim, Behind, Change, Kind};
use crate::distribution::median;

/// The findings of high confidence, by the rule that answers them.
pub(crate) type Findings = Log<(RuleId, Agent), FindingShare>;

/// One task's findings that one rule answers.
pub(crate) struct FindingShare {
    codes: Box<[FindingCode]>,
    calls: Box<[u32]>,
    inferred_count: u64,
    time: Millis,
    /// For the rule about tests, how long each run took.
    suite_runs: Box<[(Label, Millis)]>,
}

/// The findings that one rule answers, in the hosts that do not have it yet.
#[derive(Default)]
pub(crate) struct Answered {
    codes: BTreeMap<FindingCode, u64>,
    hosts: BTreeSet<Agent>,
    inferred_count: u64,
    suite_runs: Vec<(Label, Millis)>,
    pub behind: Vec<Behind>,
}

pub(crate) fn changes(project: &ProjectCase, agents: Profiles) -> Vec<Change> {
    let mut changes = Vec::new();
    for (rule, answered) in answered(project) {
        let Answered {
            codes,
            hosts,
            inferred_count,
            suite_runs,
            behind,
        } = answered;
        let hosts = agents.in_order(hosts);
        let mut subject = format!("guidance {rule}");
        // What was applied for one host stays on record under its own id.
        let mut guided_hosts = project.facts.guidance.keys();
        if guided_hosts.any(|&host| project.facts.guides(host, rule.text())) {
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
        lines.extend(suite_note(&suite_runs));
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
        change.figures.inferred_count = inferred_count;
        change.saves_ms = Some(figures.time_ms);
        change.aim = Aim::Findings { rule };
        change.set_action(Action::Guide { hosts, lines });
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
fn suite_note(runs: &[(Label, Millis)]) -> Option<String> {
    let mut by_label: BTreeMap<&str, Vec<Millis>> = BTreeMap::new();
    for &(label, time) in runs {
        by_label.entry(label.as_str()).or_default().push(time);
    }
    let (label, times) = by_label.into_iter().max_by_key(|(_, times)| times.len())?;
    Some(format!(
        "The full suite (`{label}`) takes about {} here.",
        duration(median(times))
    ))
}

pub(crate) fn note(findings: &mut Findings, task: TaskRef, trace: &TaskTrace) {
    // A call that two findings refer to counts for the first.
    let mut taken = BTreeSet::new();
    let mut by_rule = BTreeMap::<RuleId, (Vec<FindingCode>, BTreeSet<u32>)>::new();
    for finding in &trace.findings {
        let rule = finding.code.rule();
        // A rule that the task had has not helped.
        if finding.confidence != Confidence::High || trace.injected_rule_ids.contains(&rule) {
            continue;
        }
        let (codes, sequences) = by_rule.entry(rule).or_default();
        codes.push(finding.code);
        for &sequence in &finding.call_sequences {
            if taken.insert(sequence) {
                sequences.insert(sequence);
            }
        }
    }
    for (rule, (codes, sequences)) in by_rule {
        let calls = || {
            sequences
                .iter()
                .filter_map(|&sequence| trace.call(sequence))
        };
        let test_runs = calls().filter(|_| rule == RuleId::TargetedValidation);
        let share = FindingShare {
            codes: codes.into(),
            calls: sequences.iter().copied().collect(),
            inferred_count: calls().filter(|call| call.is_inferred()).count() as u64,
            time: time_alone(trace, &sequences).min(time_of_rule(trace, rule)),
            suite_runs: test_runs.filter_map(timed_run).collect(),
        };
        findings.add((rule, trace.host), task, share);
    }
}

fn timed_run(call: &Call) -> Option<(Label, Millis)> {
    let label = call.label.filter(|&label| label != Label::OTHER)?;
    let is_timed = call.timing != Timing::Bounded && call.continues.is_none();
    is_timed.then_some((label, call.process_ms.unwrap_or(call.run_time())))
}

pub(crate) fn answered(project: &ProjectCase) -> BTreeMap<RuleId, Answered> {
    let mut all: BTreeMap<RuleId, Answered> = BTreeMap::new();
    for (&(rule, host), shares) in project.work.findings.iter() {
        if project.facts.guides(host, rule.text()) {
            continue;
        }
        let answered = all.entry(rule).or_default();
        for (task, share) in shares {
            for &code in &share.codes {
                *answered.codes.entry(code).or_default() += 1;
            }
            if !share.calls.is_empty() {
                answered.hosts.insert(host);
                answered.inferred_count += share.inferred_count;
                answered.suite_runs.extend(&share.suite_runs);
                answered
                    .behind
                    .push(Behind::new(*task, share.calls.clone(), share.time));
            }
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
