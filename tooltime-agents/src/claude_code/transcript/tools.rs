//! Claude Code's tools and input keys, in our terms.

use compact_str::CompactString;
use tooltime_core::Input;

use crate::lines::snake_case;

pub(super) fn name(theirs: &str) -> CompactString {
    match theirs {
        "MultiEdit" | "NotebookEdit" => "edit".into(),
        "NotebookRead" => "read".into(),
        "Glob" => "find".into(),
        "PowerShell" => "powershell".into(),
        "Task" => "agent".into(),
        _ => snake_case(theirs),
    }
}

pub(super) fn input<'a>(tool: &str, input: Input<'a>) -> Input<'a> {
    let is_absolute = |pattern: &str| pattern.starts_with(['/', '~']);
    match tool {
        "read" | "write" | "edit" => input
            .rename("file_path", "path")
            .rename("notebook_path", "path"),
        "find"
            if input
                .text("pattern")
                .is_some_and(|pattern| is_absolute(&pattern)) =>
        {
            input.rename("path", "base").rename("pattern", "path")
        }
        _ => input,
    }
}
