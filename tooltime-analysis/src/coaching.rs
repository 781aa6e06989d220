//! Findings as Coach Mode sees them.

use serde::Serialize;
use tooltime_core::Millis;
use tooltime_guidance::{Limits, Policy, Promotion};

use crate::Report;
use crate::figures::Doubt;
use crate::figures::{Caveat, FindingRow};

/// How far each finding is from promotion, and the rules that result. Serialise it for JSON.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Coaching<'a> {
    /// The report that has the findings.
    #[serde(skip)]
    pub report: &'a Report,
    task_count: u64,
    /// How many tasks promote a rule.
    pub min_tasks: u64,
    /// How much avoidable time they need.
    pub min_total_duration_ms: Millis,
    /// The most avoidable time first.
    pub findings: Vec<Candidate<'a>>,
    /// The guidance that these findings support.
    pub policy: Option<Policy>,
    /// Those of the report that bear on findings.
    pub caveats: Vec<&'a Caveat>,
}

/// A kind of finding, and how far it is from promoting its rule.
#[derive(Debug, Serialize)]
pub struct Candidate<'a> {
    /// The findings.
    #[serde(flatten)]
    pub row: &'a FindingRow,
    /// How far it is.
    pub promotion: Promotion,
}

impl Candidate<'_> {
    /// Whether a mention will do. One that has promoted its rule is always shown, since it explains the prompt.
    pub fn is_minor(&self) -> bool {
        self.row.total.is_minor() && self.promotion != Promotion::Promoted
    }

    /// Its code and confidence.
    pub fn name(&self) -> String {
        format!("{} ({})", self.row.total.code, self.row.total.confidence)
    }
}

impl<'a> Coaching<'a> {
    /// Measures the report's findings against the limits.
    pub fn new(report: &'a Report, limits: &Limits) -> Self {
        let totals: Vec<_> = report
            .findings
            .iter()
            .map(|row| row.total.clone())
            .collect();
        let candidate = |row: &'a FindingRow| Candidate {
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
                .filter(|caveat| caveat.doubt() != Some(Doubt::NoSplit))
                .collect(),
        }
    }
}
