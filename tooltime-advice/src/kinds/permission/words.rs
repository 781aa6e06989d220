//! A permission change in words.

use std::collections::BTreeSet;

use tooltime_core::Millis;

use super::Rules;
use super::asked::{Asked, LeftOut};
use super::rule::Rule;
use super::table::EDITS_LET_THROUGH;
use crate::spans::median;
use crate::{Change, Figures};
use tooltime_core::format::{count, duration, list, number};

pub(super) fn describe(change: &mut Change, rules: &Rules, spared: &[&Asked<'_>]) {
    change.title = title(rules);
    change.evidence = evidence(&change.figures, spared);
    change.gives_up = gives_up(rules);
}

fn title(rules: &Rules) -> String {
    if rules.contains(&Rule::Edits) {
        return "Stop approving edits".into();
    }
    format!(
        "Stop approving {}",
        list(rules.iter().map(|rule| format!("`{}`", rule.words())))
    )
}

fn evidence(figures: &Figures, spared: &[&Asked<'_>]) -> String {
    let refused = match figures.refused_count {
        0 => "you refused none".into(),
        refused => format!(
            "you refused {}, which the rule would have let through",
            number(refused)
        ),
    };
    let waits = spared.iter().map(|asked| asked.approval.span.duration());
    let mut text = format!(
        "{} in {}; {refused}. The median wait was {}",
        count(figures.count, "approval"),
        count(figures.session_count, "session"),
        duration(median(waits)),
    );
    let long = spared
        .iter()
        .filter(|asked| asked.approval.attended() != asked.approval.span)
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
    let sentence = |rule: &Rule| match rule {
        Rule::Edits => EDITS_LET_THROUGH,
        Rule::Command(row, _) => row.does.lets_through(),
    };
    let sentences: BTreeSet<&str> = rules.iter().map(sentence).collect();
    Vec::from_iter(sentences).join(" ")
}

impl LeftOut {
    /// Says why approvals that a report shows have no change. It passes over amounts below `least`.
    pub(crate) fn notes(&self, least: Millis) -> Vec<String> {
        let reasons = [
            (
                self.outside_table,
                "were for calls that no safe rule covers, such as scripts, commits and reads outside the project",
            ),
            (
                self.in_left_mode,
                "came from a permission mode that you have since left",
            ),
            (
                self.in_home,
                "were in your home directory or above it, where a rule would reach every project",
            ),
            (self.already_allowed, "were for calls that need none today"),
            (
                self.without_command,
                "are known only from stored traces, which keep no command to match",
            ),
            (
                self.in_other_host,
                "were in Codex, where a rule would lift the sandbox",
            ),
        ];
        let plain = reasons
            .into_iter()
            .map(|(time, reason)| (time, reason.to_owned()));
        let objected = self
            .objected
            .iter()
            .map(|(objection, &time)| (time, format!("get no rule: it {objection}")));
        let large = objected.chain(plain).filter(|&(time, _)| time >= least);
        large
            .map(|(time, reason)| format!("{} of approvals {reason}.", duration(time)))
            .collect()
    }
}
