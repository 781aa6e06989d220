//! Narrow permission rules for what the user always approves.

mod asked;
mod matching;
mod mode;
mod objection;
mod rule;
mod table;
mod user_rules;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use tooltime_core::{Agent, Id, Millis};

pub(crate) use self::asked::LeftOut;
use self::asked::{Approvals, Asked, savings};
pub(crate) use self::matching::is_edit;
pub(crate) use self::mode::Modes;
pub use self::objection::{Objection, is_inert};
use self::rule::Rule;
use crate::project::Project;
use crate::{Action, Aim, Change, Kind};

const MIN_APPROVALS: usize = 5;
const MIN_SESSIONS: usize = 3;

/// The hosts that ask for approvals.
pub(crate) const HOSTS: [Agent; 2] = [Agent::ClaudeCode, Agent::Codex];
/// The one that has rules narrow enough to propose.
const HOST: Agent = Agent::ClaudeCode;

type Rules = BTreeSet<Rule>;

pub(crate) fn changes(project: &Project<'_>, left_out: &mut LeftOut) -> Vec<Change> {
    let Approvals {
        asked,
        ruled_out,
        left_out: without_rule,
    } = Approvals::new(project, true);
    left_out.add(without_rule);
    let (refused, approved): (Vec<&Asked>, Vec<&Asked>) =
        asked.iter().partition(|asked| asked.approval.refused);
    if project.facts.holds_home {
        left_out.in_home += savings(&approved)
            .iter()
            .map(|part| part.time_ms)
            .sum::<Millis>();
        return Vec::new();
    }

    let mut changes = Vec::new();
    for rules in bundles(&approved, &ruled_out) {
        let passes = |asked: &&Asked| asked.needs.is_subset(&rules);
        let spared: Vec<&Asked> = approved.iter().copied().filter(passes).collect();
        let mut change = propose(project, &rules, &spared);
        let objection = rules
            .iter()
            .find_map(|rule| Objection::to(&rule.text(), &project.facts));
        if let Some(objection) = objection {
            *left_out.objected.entry(objection).or_default() += change.figures.time_ms;
        } else if is_habit(&spared) && project.matters(change.figures.time_ms) {
            change.figures.refused_count = refused.iter().copied().filter(passes).count() as u64;
            words::describe(&mut change, &rules, &spared);
            changes.push(change);
        }
    }
    changes
}

/// The time that the allowed rules would have saved together, and how many refused calls they let through.
pub(crate) fn replay(project: &Project<'_>, is_allowed: impl Fn(&String) -> bool) -> (Millis, u64) {
    let approvals = Approvals::new(project, false);
    let passed = approvals
        .asked
        .iter()
        .filter(|asked| asked.needs.iter().all(|rule| is_allowed(&rule.text())));
    let (refused, spared): (Vec<&Asked>, Vec<&Asked>) =
        passed.partition(|asked| asked.approval.refused);
    (
        savings(&spared).iter().map(|part| part.time_ms).sum(),
        refused.len() as u64,
    )
}

fn is_habit(approved: &[&Asked<'_>]) -> bool {
    let sessions: BTreeSet<&Id> = approved
        .iter()
        .map(|asked| &asked.trace.session_id)
        .collect();
    approved.len() >= MIN_APPROVALS && sessions.len() >= MIN_SESSIONS
}

/// The rules that the user approves by habit.
///
/// `go build ./... && go test ./...` is spared only by both rules, so a habit of that makes them one bundle.
fn bundles(approved: &[&Asked<'_>], ruled_out: &Rules) -> Vec<Rules> {
    // A rule paired with itself stands for all its uses.
    let mut by_pair: BTreeMap<[Rule; 2], Vec<&Asked>> = BTreeMap::new();
    for &asked in approved
        .iter()
        .filter(|asked| asked.needs.is_disjoint(ruled_out))
    {
        for &first in &asked.needs {
            for &second in asked.needs.range(first..) {
                by_pair.entry([first, second]).or_default().push(asked);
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
        bundles.push(joined.into_iter().flatten().chain(pair).collect());
    }
    bundles
}

fn propose(project: &Project<'_>, rules: &Rules, spared: &[&Asked<'_>]) -> Change {
    let host = HOST;
    let texts: Vec<String> = rules.iter().map(|rule| rule.text()).collect();
    // The id names the very rules, so `apply` never writes others than the user saw.
    let subject = format!("permission {host} {}", texts.join("\n"));
    let mut change = project.change(Kind::Permission, &subject, savings(spared));
    change.saves_ms = Some(change.figures.time_ms);
    change.figures.inferred_count = spared
        .iter()
        .filter(|asked| asked.approval.inferred)
        .count() as u64;
    change.set_action(Action::Allow { host, rules: texts });
    change.aim = if rules.contains(&Rule::Edits) {
        Aim::EditApprovals { host }
    } else {
        let labels: BTreeSet<&str> = spared
            .iter()
            .filter_map(|asked| Some(asked.call.label?.as_str()))
            .collect();
        Aim::CommandApprovals {
            host,
            labels: labels.into_iter().map(String::from).collect(),
        }
    };
    change
}
