//! What the splitter remembers while it reads.

use super::Command;
use super::word::OpenWord;

/// The state of one nesting level.
#[derive(Default)]
pub(super) struct Frame<'a> {
    /// The byte that ends this level.
    pub closer: u8,
    pub command: Command<'a>,
    pub word: Option<OpenWord>,
    pub redirect: Option<Redirect>,
    pub in_double_quotes: bool,
    /// Inside `[[ ]]`, where operators are plain text.
    pub in_condition: bool,
    pub expects: Expects,
}

impl Frame<'_> {
    pub(super) fn is_complete(&self) -> bool {
        !self.in_double_quotes && self.expects != Expects::Patterns
    }
}

/// What the next words are. Only the first kind runs.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Expects {
    #[default]
    Command,
    LoopItems,
    ArrayItems,
    /// The subject and the patterns of a `case`.
    Patterns,
}

pub(super) enum Redirect {
    Output,
    Duplicate,
    Input,
    HereString,
    Heredoc { strips_tabs: bool },
}
