//! Every table and sentence that is read from a report's [book](crate::book).
//!
//! Each is written in the `table.rs` beside its sums, which also puts those sums into the book.

pub use super::activities::table::activity_table;
pub use super::findings::table::{finding_row, finding_table, overlap_of_findings};
pub use super::models::table::{context_table, estimate_table, model_row, model_table};
pub use super::subagents::table::subagent_table;
pub use super::totals::table::{
    CAUSES, INACTIVE_CAUSES, active_time, cause_time, counts, explained_time, four_times,
    group_table, headline, inactive_time, task_table, typical_task,
};
pub use super::turns::table::purpose_table;
pub use super::usage::table::{
    WRITTEN_COMMANDS, call_table, command_table, mcp_tool_table, model_safe_tool_table, tool_table,
    written_command_table,
};
pub use super::waits::table::{approval_table, hook_table, why_approvals, why_hooks};
pub use super::why::{meaning_of_cause, why, why_the_model, why_tools};
