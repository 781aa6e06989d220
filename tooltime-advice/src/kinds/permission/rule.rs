//! One rule of the table, as Claude Code spells it.

use super::table::{EDITS, Row, TABLE};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rule {
    Edits,
    /// A row's stem, followed by one of its endings.
    Command(&'static Row, &'static str),
}

impl Rule {
    pub(super) fn for_commands() -> impl Iterator<Item = Self> {
        TABLE.iter().flat_map(|row| {
            row.endings
                .iter()
                .map(move |ending| Self::Command(row, ending))
        })
    }

    /// The rule that allows this simple command, whose words have one space between them.
    pub(super) fn for_command(command: &str) -> Option<Self> {
        Self::for_commands().find(|rule| match rule {
            Self::Edits => false,
            Self::Command(row, ending) => arguments(command, row.stem) == Some(ending),
        })
    }

    /// The words that it fixes.
    pub(super) fn words(self) -> String {
        match self {
            Self::Edits => "edits".into(),
            Self::Command(row, "") => row.stem.into(),
            Self::Command(row, ending) => format!("{} {ending}", row.stem),
        }
    }

    /// Its text in the settings.
    pub(super) fn text(self) -> String {
        match self {
            Self::Edits => EDITS.into(),
            Self::Command(..) => format!("Bash({})", self.words()),
        }
    }
}

/// What follows `stem`, if the command starts with those whole words.
pub(super) fn arguments<'a>(command: &'a str, stem: &str) -> Option<&'a str> {
    match command.strip_prefix(stem)? {
        "" => Some(""),
        rest => rest.strip_prefix(' '),
    }
}
