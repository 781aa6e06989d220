//! Promotion, and the prompt that results.

use std::cmp::Reverse;

use serde::Serialize;
use tooltime_core::{Confidence, Millis, PolicyVersion, RuleId};
use tooltime_detect::FindingTotal;

use crate::rules::{BASELINE, HEADING};

/// The promotion thresholds and the caps on the prompt.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Tasks that a finding must affect.
    pub min_tasks: u64,
    /// Avoidable time that it must reach: run time and round trips.
    pub min_total: Millis,
    /// Characters in the whole added text.
    pub max_chars: usize,
    /// Rules in it.
    pub max_rules: usize,
    /// Whether Baseline Guidance fills what room is left.
    pub baseline: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            min_tasks: 3,
            min_total: Millis::new(30_000),
            max_chars: 500,
            max_rules: 3,
            baseline: true,
        }
    }
}

/// How far the findings of one code are from promoting their rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(
    tag = "state",
    rename_all = "kebab-case",
    rename_all_fields = "camelCase"
)]
pub enum Promotion {
    /// They meet both thresholds.
    Promoted,
    /// They fall short by this much.
    Pending {
        /// More tasks.
        tasks_needed: u64,
        /// More avoidable time.
        time_needed_ms: Millis,
    },
    /// Their confidence is medium, which never promotes.
    AdviceOnly,
}

impl Promotion {
    /// Measures a total against the thresholds.
    pub fn of(total: &FindingTotal, limits: &Limits) -> Self {
        if total.confidence != Confidence::High {
            return Self::AdviceOnly;
        }
        let tasks_needed = limits.min_tasks.saturating_sub(total.task_count);
        let time_needed_ms = limits.min_total - total.avoidable_ms;
        if tasks_needed == 0 && time_needed_ms == Millis::ZERO {
            Self::Promoted
        } else {
            Self::Pending {
                tasks_needed,
                time_needed_ms,
            }
        }
    }
}

/// The guidance that Coach Mode adds to a system prompt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Policy {
    /// Policy Version.
    pub version: PolicyVersion,
    /// The chosen rules, in the order of the text.
    pub rules: Vec<RuleId>,
    /// Those of them that findings promoted. The others are Baseline Guidance.
    pub observed: Vec<RuleId>,
    /// The text. It changes only with the set of rules, which spares the provider's prompt cache.
    pub text: String,
}

impl Policy {
    /// Chooses promoted rules by avoidable time, then Baseline Guidance. Gives `None` if that leaves no rule.
    pub fn select(totals: &[FindingTotal], limits: &Limits) -> Option<Self> {
        let promoted = |rule| {
            totals.iter().filter(move |total| {
                total.guidance_id == rule && Promotion::of(total, limits) == Promotion::Promoted
            })
        };
        let mut observed: Vec<RuleId> = RuleId::ALL
            .iter()
            .copied()
            .filter(|&rule| promoted(rule).next().is_some())
            .collect();
        observed.sort_by_key(|&rule| {
            Reverse(
                promoted(rule)
                    .map(|total| total.avoidable_ms)
                    .sum::<Millis>(),
            )
        });

        let mut rules = Vec::new();
        let mut chars = HEADING.chars().count();
        for &rule in observed
            .iter()
            .chain(if limits.baseline { BASELINE } else { &[] })
        {
            let with_rule = chars + line(rule).chars().count();
            if rules.len() < limits.max_rules
                && with_rule <= limits.max_chars
                && !rules.contains(&rule)
            {
                rules.push(rule);
                chars = with_rule;
            }
        }
        observed.retain(|rule| rules.contains(rule));
        Some(Self {
            observed,
            ..Self::of_rules(&rules)?
        })
    }

    /// The version and text of exactly these rules, none of them marked as observed. Gives `None` for no rules.
    pub fn of_rules(rules: &[RuleId]) -> Option<Self> {
        if rules.is_empty() {
            return None;
        }
        let mut rules = rules.to_vec();
        rules.sort_unstable();
        rules.dedup();
        let content: Vec<String> = rules
            .iter()
            .map(|&rule| format!("{rule}\0{}", rule.text()))
            .collect();
        let lines: String = rules.iter().map(|&rule| line(rule)).collect();
        let version = PolicyVersion::of(&content.join("\n"));
        Some(Self {
            version,
            rules,
            observed: Vec::new(),
            text: format!("{HEADING}{lines}"),
        })
    }
}

fn line(rule: RuleId) -> String {
    format!("\n- {}", rule.text())
}
