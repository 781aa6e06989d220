//! One rule of the table, as Claude Code spells it.

use tooltime_core::Rule;

use super::table::{EDITS, EDITS_LET_THROUGH, Row, TABLE};

pub(super) fn for_edits() -> Rule {
    Rule {
        command: None,
        text: EDITS.into(),
        lets_through: EDITS_LET_THROUGH,
    }
}

pub(super) fn for_commands() -> impl Iterator<Item = Rule> {
    TABLE
        .iter()
        .flat_map(|row| row.endings.iter().map(|ending| of_row(row, ending)))
}

/// The rule that allows this simple command, whose words have one space between them.
pub(super) fn for_command(command: &str) -> Option<Rule> {
    TABLE.iter().find_map(|row| {
        let given = arguments(command, row.stem)?;
        let ending = row.endings.iter().find(|&&ending| ending == given)?;
        Some(of_row(row, ending))
    })
}

fn of_row(row: &Row, ending: &'static str) -> Rule {
    let command = format!("{} {ending}", row.stem);
    Rule {
        command: Some((row.stem, ending)),
        text: format!("Bash({})", command.trim_end()),
        lets_through: row.does.lets_through(),
    }
}

/// What follows `stem`, if the command starts with those whole words.
pub(super) fn arguments<'a>(command: &'a str, stem: &str) -> Option<&'a str> {
    match command.strip_prefix(stem)? {
        "" => Some(""),
        rest => rest.strip_prefix(' '),
    }
}
