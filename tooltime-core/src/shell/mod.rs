//! Splits a shell command into its simple commands, in one pass and without recursion.
//!
//! This runs inside the user's agent, so time is linear and every limit ends in giving up.

mod frame;
mod plain;
mod scan;
mod splitter;
#[cfg(test)]
mod tests;
mod word;

pub use self::plain::{PlainCommand, plain_commands};
pub(crate) use self::word::Word;

/// Longer text is given up unread.
pub(crate) const MAX_BYTES: usize = 256 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Posix,
    PowerShell,
}

impl Dialect {
    fn escape(self) -> u8 {
        match self {
            Self::Posix => b'\\',
            Self::PowerShell => b'`',
        }
    }
}

/// A command's parts in the order in which they run, so a substitution precedes the command that holds it.
#[derive(Debug, Default)]
pub(crate) struct Script<'a> {
    pub parts: Vec<Part<'a>>,
    heredocs: Vec<&'a str>,
    /// An expanding heredoc runs a command that was not examined.
    pub hides_commands: bool,
    /// It has a loop, so that even quick commands may take long.
    pub loops: bool,
    /// It has a keyword, arithmetic or a job in the background, none of which leaves a part.
    has_control_flow: bool,
}

#[derive(Debug)]
pub(crate) enum Part<'a> {
    /// A subshell or substitution begins. A `cd` inside it lasts until the matching `Leave`.
    Enter,
    Leave,
    /// A word that is no command's and still decides the result: an item, a pattern, or a file that is read in.
    Data(Word<'a>),
    Command(Command<'a>),
}

#[derive(Debug, Default)]
pub(crate) struct Command<'a> {
    pub words: Vec<Word<'a>>,
    /// Where its output is redirected.
    pub outputs: Vec<Word<'a>>,
    pub joint: Joint,
    stdin: Option<Stdin<'a>>,
}

/// How a command follows the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Joint {
    #[default]
    Sequence,
    /// It may not run at all: it comes after `&&`, `||`, `then` or `else`.
    Condition,
    Pipe,
}

#[derive(Debug)]
enum Stdin<'a> {
    File,
    Heredoc(usize),
    Text(Word<'a>),
}

impl Script<'_> {
    /// The text of a command's heredoc or here-string. What comes from a pipe or a file is unseen, and empty.
    pub(crate) fn stdin<'s>(&'s self, command: &'s Command<'_>) -> Option<&'s str> {
        match &command.stdin {
            Some(Stdin::Heredoc(index)) => self.heredocs.get(*index).copied(),
            Some(Stdin::Text(word)) => Some(&word.text),
            Some(Stdin::File) => Some(""),
            None => (command.joint == Joint::Pipe).then_some(""),
        }
    }
}

/// Gives `None` for broken syntax, for functions, and past any limit.
pub(crate) fn split(source: &str, dialect: Dialect) -> Option<Script<'_>> {
    if source.len() > MAX_BYTES {
        return None;
    }
    splitter::Splitter::new(source, dialect).run()
}
