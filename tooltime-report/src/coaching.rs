//! Findings as Coach Mode sees them.

use serde::Serialize;
use tooltime_core::Millis;
use tooltime_guidance::{Limits, Policy, Promotion};

use crate::Report;
use crate::analysis::{Caveat, FindingRow};

/// How far each finding is from promotion, and the rules that result. Serialise it for JSON.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Coaching<'a> {
    #[serde(skip)]
    pub(crate) report: &'a Report<'a>,
    task_count: u64,
    pub(crate) min_tasks: u64,
    pub(crate) min_total_duration_ms: Millis,
    pub(crate) findings: Vec<Candidate<'a>>,
    pub(crate) policy: Option<Policy>,
    pub(crate) caveats: Vec<&'a Caveat>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Candidate<'a> {
    #[serde(flatten)]
    pub row: &'a FindingRow<'a>,
    pub promotion: Promotion,
}

impl Candidate<'_> {
    /// Whether a mention will do. One that has promoted its rule is always shown, since it explains the prompt.
    pub(crate) fn is_minor(&self) -> bool {
        self.row.total.is_minor() && self.promotion != Promotion::Promoted
    }

    pub(crate) fn name(&self) -> String {
        format!("{} ({})", self.row.total.code, self.row.total.confidence)
    }
}

impl<'a> Coaching<'a> {
    /// Measures the report's findings against the limits.
    pub fn new(report: &'a Report<'a>, limits: &Limits) -> Self {
        let totals: Vec<_> = report
            .findings
            .iter()
            .map(|row| row.total.clone())
            .collect();
        let candidate = |row: &'a FindingRow<'a>| Candidate {
            row,
            promotion: Promotion::of(&row.total, limits),
        };
        Self {
            report,
            task_count: report.totals.task_count,
            min_tasks: limits.min_tasks,
            min_total_duration_ms: limits.min_total,
            findings: report.findings.iter().map(candidate).collect(),
            policy: Policy::select(&totals, limits),
            caveats: report
                .caveats
                .iter()
                .filter(|caveat| !matches!(caveat, Caveat::NoSplit { .. }))
                .collect(),
        }
    }

    /// The guidance that these findings support.
    pub fn policy(&self) -> Option<&Policy> {
        self.policy.as_ref()
    }
}
