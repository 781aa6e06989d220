//! Narrow permission rules for what the user always approves. Each agent's `RuleBook` says which rules there are.

mod candidates;
mod left_out;
mod mode;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use tooltime_core::{Agent, Millis, Profile, Profiles, Rule, RuleBook, union};

use self::candidates::{Candidate, Candidates, Counting, savings, total_saving};
pub(crate) use self::left_out::LeftOut;
use self::left_out::NoRule;
pub(crate) use self::mode::Modes;
use crate::advice::project::ProjectCase;
use crate::advice::{Action, Aim, Change, Kind};

const MIN_APPROVALS: usize = 5;
const MIN_SESSIONS: usize = 3;

type Rules = BTreeSet<Rule>;

pub(crate) fn changes(
    project: &ProjectCase,
    agents: Profiles,
    left_out: &mut LeftOut,
) -> Vec<Change> {
    let mut changes = Vec::new();
    for (profile, approvals) in agents.that_ask() {
        match approvals.rules {
            Ok(book) => changes.extend(changes_in(project, profile, book, left_out)),
            Err(why) => left_out.add(
                NoRule::NoneIsSafe {
                    agent: profile.name,
                    why,
                },
                approval_time(project, profile.agent),
            ),
        }
    }
    changes
}

fn approval_time(project: &ProjectCase, host: Agent) -> Millis {
    let tasks = project.work.waits.of(&host).iter();
    tasks
        .map(|(_, waits)| union(waits.approvals.iter().map(|it| it.approval.attended())))
        .sum()
}

fn changes_in(
    project: &ProjectCase,
    profile: &Profile,
    book: &dyn RuleBook,
    left_out: &mut LeftOut,
) -> Vec<Change> {
    let host = profile.agent;
    let candidates = Candidates::new(project, host, book, Counting::AskedToday);
    for (&reason, &time) in &candidates.left_out {
        left_out.add(reason, time);
    }
    let (refused, approved): (Vec<&Candidate>, Vec<&Candidate>) = candidates
        .all
        .iter()
        .partition(|it| it.asked.approval.refused);
    if project.facts.holds_home {
        left_out.add(NoRule::InHome, total_saving(&approved));
        return Vec::new();
    }

    let mut changes = Vec::new();
    for rules in bundles(&approved, &candidates.ruled_out) {
        let passes = |candidate: &&Candidate| candidate.needs.is_subset(&rules);
        let spared: Vec<&Candidate> = approved.iter().copied().filter(passes).collect();
        let mut change = propose(project, host, &rules, &spared);
        let objection = rules
            .iter()
            .find_map(|rule| book.objection(&rule.text, project.facts.of(host)));
        if let Some(objection) = objection {
            left_out.add(
                NoRule::Objected {
                    objection,
                    agent: profile.name,
                },
                change.figures.time_ms,
            );
        } else if is_habit(&spared) && project.matters(change.figures.time_ms) {
            change.figures.refused_count = refused.iter().copied().filter(passes).count() as u64;
            words::describe(&mut change, &rules, &spared);
            changes.push(change);
        }
    }
    changes
}

/// What some rules would have done together.
pub(crate) struct Replayed {
    pub saved: Millis,
    /// The refused calls that they let through.
    pub refused_count: u64,
}

pub(crate) fn replay(
    project: &ProjectCase,
    host: Agent,
    book: &dyn RuleBook,
    is_allowed: impl Fn(&Rule) -> bool,
) -> Replayed {
    let candidates = Candidates::new(project, host, book, Counting::All);
    let passed = candidates
        .all
        .iter()
        .filter(|it| it.needs.iter().all(&is_allowed));
    let (refused, spared): (Vec<&Candidate>, Vec<&Candidate>) =
        passed.partition(|it| it.asked.approval.refused);
    Replayed {
        saved: total_saving(&spared),
        refused_count: refused.len() as u64,
    }
}

fn allow_edits(rules: &Rules) -> bool {
    rules.iter().any(|rule| rule.command.is_none())
}

fn is_habit(approved: &[&Candidate<'_>]) -> bool {
    let sessions: BTreeSet<_> = approved.iter().map(|it| it.task.session).collect();
    approved.len() >= MIN_APPROVALS && sessions.len() >= MIN_SESSIONS
}

/// The rules that the user approves by habit.
///
/// `go build ./... && go test ./...` is spared only by both rules, so a habit of that makes them one bundle.
fn bundles(approved: &[&Candidate<'_>], ruled_out: &Rules) -> Vec<Rules> {
    // A rule paired with itself stands for all its uses.
    let mut by_pair: BTreeMap<[&Rule; 2], Vec<&Candidate>> = BTreeMap::new();
    for &candidate in approved.iter().filter(|it| it.needs.is_disjoint(ruled_out)) {
        for first in candidate.needs.iter() {
            for second in candidate.needs.range(first..) {
                by_pair.entry([first, second]).or_default().push(candidate);
            }
        }
    }
    let mut bundles: Vec<Rules> = Vec::new();
    for (pair, _) in by_pair
        .into_iter()
        .filter(|(_, approved)| is_habit(approved))
    {
        let (joined, apart): (Vec<Rules>, Vec<Rules>) = bundles
            .into_iter()
            .partition(|bundle| pair.iter().any(|rule| bundle.contains(rule)));
        bundles = apart;
        bundles.push(
            joined
                .into_iter()
                .flatten()
                .chain(pair.map(Rule::clone))
                .collect(),
        );
    }
    bundles
}

fn propose(project: &ProjectCase, host: Agent, rules: &Rules, spared: &[&Candidate<'_>]) -> Change {
    let texts: Vec<String> = rules.iter().map(|rule| rule.text.clone()).collect();
    // The id names the very rules, so `apply` never writes others than the user saw.
    let subject = format!("permission {host} {}", texts.join("\n"));
    let mut change = project.change(Kind::Permission, &subject, savings(spared));
    change.saves_ms = Some(change.figures.time_ms);
    change.figures.inferred_count = spared
        .iter()
        .filter(|it| it.asked.approval.inferred)
        .count() as u64;
    change.set_action(Action::Allow { host, rules: texts });
    change.aim = if allow_edits(rules) {
        Aim::EditApprovals { host }
    } else {
        let labels: BTreeSet<&str> = spared
            .iter()
            .filter_map(|it| Some(it.asked.call.label?.as_str()))
            .collect();
        Aim::CommandApprovals {
            host,
            labels: labels.into_iter().map(String::from).collect(),
        }
    };
    change
}
