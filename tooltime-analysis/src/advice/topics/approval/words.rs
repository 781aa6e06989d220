//! A permission change in words.

use std::collections::BTreeSet;

use tooltime_core::format::{count, duration, list, number};

use super::Rules;
use super::candidates::Candidate;
use crate::advice::{Change, Grounds};
use crate::distribution::median;

pub(super) fn describe(change: &mut Change, rules: &Rules, spared: &[&Candidate<'_>]) {
    change.title = title(rules);
    change.evidence = evidence(&change.figures, spared);
    change.gives_up = gives_up(rules);
}

fn title(rules: &Rules) -> String {
    if super::allow_edits(rules) {
        return "Stop approving edits".into();
    }
    format!(
        "Stop approving {}",
        list(rules.iter().map(|rule| format!("`{}`", rule.words())))
    )
}

fn evidence(figures: &Grounds, spared: &[&Candidate<'_>]) -> String {
    let refused = match figures.refused_count {
        0 => "you refused none".into(),
        refused => format!(
            "you refused {}, which the rule would have let through",
            number(refused)
        ),
    };
    let waits = spared.iter().map(|it| it.asked.approval.span.duration());
    let mut text = format!(
        "{} in {}; {refused}. The median wait was {}",
        count(figures.count, "approval"),
        count(figures.session_count, "session"),
        duration(median(waits)),
    );
    let long = spared
        .iter()
        .filter(|it| it.asked.approval.attended() != it.asked.approval.span)
        .count();
    if long > 0 {
        text += &format!(
            ", and {} over 10 minutes counted as 10",
            count(long as u64, "wait")
        );
    }
    text.push('.');
    match figures.inferred_count {
        0 => {}
        all if all == figures.count => text += " The waits are inferred.",
        some => text += &format!(" Inferred: {} of the waits.", number(some)),
    }
    text
}

fn gives_up(rules: &Rules) -> String {
    let sentences: BTreeSet<&str> = rules.iter().map(|rule| rule.lets_through).collect();
    Vec::from_iter(sentences).join(" ")
}
