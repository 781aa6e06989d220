//! Findings, their distance from promotion, and the rules.

use tooltime_analysis::Coaching;
use tooltime_core::Millis;
use tooltime_core::format::{count, duration};
use tooltime_guidance::Promotion;

use super::report::finding;
use super::{ALERT, BOLD, Page, Screen};
use crate::View;

const EVIDENCE: &str = "Findings are evidence, not proof.";

/// The findings and rules for a terminal.
pub fn coaching_text(coaching: &Coaching<'_>, view: &View, screen: Screen) -> String {
    let report = coaching.report;
    let mut page = Page::new(screen, &format!("Tooltime findings: {}", view.scope));
    if report.totals.task_count == 0 {
        page.paragraph(0, &format!("No tasks. {}", view.why_empty));
    } else if coaching.findings.is_empty() {
        page.paragraph(
            0,
            &format!("No Efficiency Findings in {}.", report.counts()),
        );
    } else {
        let tasks = count(coaching.min_tasks, "task");
        let time = duration(coaching.min_total_duration_ms);
        let threshold = format!("{tasks} and {time} of avoidable time");
        page.paragraph(
            0,
            &format!("{EVIDENCE} Those of high confidence promote their rule at {threshold}."),
        );
    }
    let (minor, notable): (Vec<_>, Vec<_>) = coaching
        .findings
        .iter()
        .partition(|candidate| candidate.is_minor());
    for candidate in notable {
        page.gap();
        finding(&mut page, candidate.row, &candidate.row.commands);
        let rule = candidate.row.total.guidance_id;
        page.styled(
            BOLD,
            4,
            &format!("Rule {rule}: {}", standing(candidate.promotion)),
        );
    }
    if !minor.is_empty() {
        let codes: Vec<String> = minor.iter().map(|candidate| candidate.name()).collect();
        page.gap();
        page.paragraph(
            2,
            &format!("Worth only a few seconds: {}.", codes.join(", ")),
        );
    }
    match &coaching.policy {
        None => page.heading("Coach Mode has no Guidance Rules to add."),
        Some(policy) => {
            page.heading(&format!(
                "Guidance Rules for Coach Mode (Policy Version {})",
                policy.version
            ));
            for rule in &policy.rules {
                let source = if policy.observed.contains(rule) {
                    "promoted"
                } else {
                    "Baseline Guidance"
                };
                page.styled(ALERT, 2, &format!("{rule} ({source})"));
                page.paragraph(4, rule.text());
            }
        }
    }
    page.notes(&coaching.caveats);
    page.finish()
}

fn standing(promotion: Promotion) -> String {
    match promotion {
        Promotion::Promoted => "promoted.".into(),
        Promotion::Pending {
            tasks_needed,
            time_needed_ms,
        } => {
            let needs = [
                (tasks_needed > 0).then(|| count(tasks_needed, "more task")),
                (time_needed_ms > Millis::ZERO)
                    .then(|| format!("{} more avoidable time", duration(time_needed_ms))),
            ];
            format!(
                "needs {}.",
                needs
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>()
                    .join(" and ")
            )
        }
        _ => "advice only, since medium confidence never promotes.".into(),
    }
}
