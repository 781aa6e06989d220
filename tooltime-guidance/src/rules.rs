//! The rules' wording. They name no tool, since a user may lack it, and never trade verification for speed.

use tooltime_core::RuleId;

pub(crate) const HEADING: &str = "To save time:";

/// Baseline Guidance, the most useful first.
pub(crate) const BASELINE: &[RuleId] =
    &[RuleId::SourceRouting, RuleId::TargetedValidation, RuleId::BatchReads, RuleId::ReassessAfterEmpty];

/// The text of a Guidance Rule. Changing one changes the Policy Version.
pub fn rule_text(rule: RuleId) -> &'static str {
    match rule {
        RuleId::SourceRouting => {
            "If the user names a source (the web, a database, the code), consult that source first."
        }
        RuleId::TargetFirst => {
            "Search the most likely directory first. Leave the project only when the task requires it."
        }
        RuleId::ReassessAfterEmpty => {
            "When a search finds nothing, rethink the name and the place before widening it."
        }
        RuleId::BatchReads => "When you know you need several files, request them together in one turn.",
        RuleId::AvoidRepeat => {
            "Reuse a result until something changes. If a call fails twice, fix the cause before retrying."
        }
        RuleId::KeepOutput => {
            "Save a slow command's output to a temporary file and filter that, instead of running it again."
        }
        RuleId::TargetedValidation => {
            "While iterating, run only the affected tests. Run the full suite before you finish."
        }
        RuleId::BoundLongCommands => {
            "Run servers and watchers in the background, and give long commands a realistic time limit."
        }
        RuleId::WaitOnce => {
            "To wait for something, use one call that blocks until it is done, not repeated checks."
        }
        _ => unreachable!("every rule has a text"),
    }
}
