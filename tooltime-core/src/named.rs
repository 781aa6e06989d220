//! The names that a user knows things by. They are content, so they travel beside a trace and never in it.

use std::fmt;

use crate::{HookEvent, Span};

/// A name that is content. It is shown only in the user's own terminal, and `Debug` hides it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(Box<str>);

/// The name of something that went on in a task.
#[derive(Clone, Debug, PartialEq)]
pub struct Named {
    /// What it is.
    pub thing: NamedThing,
    /// When it went on, which tells it from the task's other things of its kind.
    pub span: Span,
    /// Its name.
    pub name: Name,
}

/// What has a [`Name`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NamedThing {
    /// One run of one hook, named by its command.
    Hook(HookEvent),
    /// A call whose label stands for several scripts.
    Script,
    /// A subagent of a custom type.
    Subagent,
}

impl Name {
    /// The text, as it was written.
    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Name(..)")
    }
}
