//! The words of the prompt. Each rule's own text stands beside its id, in the core's vocabulary.

use tooltime_core::RuleId;

pub(crate) const HEADING: &str = "To save time:";

/// Baseline Guidance, the most useful first.
pub(crate) const BASELINE: &[RuleId] = &[
    RuleId::SourceRouting,
    RuleId::TargetedValidation,
    RuleId::BatchReads,
    RuleId::ReassessAfterEmpty,
];
