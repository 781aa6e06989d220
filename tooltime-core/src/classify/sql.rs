//! Whether SQL only reads.

use crate::words::listed;

const READING: &str =
    "select with show explain describe desc table values pragma from begin commit rollback use";
const WRITING: &str = "insert update delete merge drop alter create truncate into grant revoke call nextval setval \
                       set_config pg_terminate_backend pg_cancel_backend writefile load_extension vacuum";
const READING_DOT_COMMANDS: &str =
    "tables schema fullschema indexes indices databases dump headers header mode width show";
const MAX_EXAMINED: usize = 64 * 1024;

pub(super) fn only_reads(sql: &str) -> bool {
    if sql.len() > MAX_EXAMINED {
        return false;
    }
    let code: String = sql.split('\'').step_by(2).collect();
    let mut statements = String::new();
    for line in code.lines().map(|line| line.split("--").next().unwrap_or(line).trim()) {
        if let Some(command) = line.strip_prefix('.') {
            if !listed(READING_DOT_COMMANDS, command.split(' ').next().unwrap_or(command)) {
                return false;
            }
        } else if let Some(command) = line.strip_prefix('\\') {
            if !command.starts_with(['d', 'l', 'x']) || command.starts_with("lo_") {
                return false;
            }
        } else {
            statements.extend([line, " "]);
        }
    }
    // With a backslash before a quote, dialects disagree on where the string ends.
    let is_balanced = sql.matches('\'').count().is_multiple_of(2) && !sql.contains("\\'");
    is_balanced && !sql.trim().is_empty() && statements.split(';').all(statement_only_reads)
}

fn statement_only_reads(statement: &str) -> bool {
    let mut words =
        statement.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let Some(first) = words.next() else { return true };
    let sets_pragma = first.eq_ignore_ascii_case("pragma") && statement.contains('=');
    listed(READING, first)
        && !sets_pragma
        && (listed("show", first) || !words.any(|word| listed(WRITING, word)))
}
