//! The names that a user knows things by. They are content, so they travel beside a trace and never in it.

use std::fmt;

use crate::format::printable;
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

    /// The text for one line of a terminal. Of a long command, the end says the most.
    ///
    /// What may be a secret is left out, since an agent can run the program on a terminal too.
    pub fn in_brief(&self) -> String {
        const MAX_CHARACTERS: usize = 40;
        let words = self.0.split_whitespace();
        let words = words.map(|word| if may_be_secret(word) { "…" } else { word });
        let text = printable(&Vec::from_iter(words).join(" "));
        match text.char_indices().nth_back(MAX_CHARACTERS) {
            Some((cut, _)) => {
                let end = &text[cut..];
                format!("…{}", end.split_once(' ').map_or(end, |(_, words)| words))
            }
            None => text,
        }
    }
}

/// An address, a value that is assigned, or a long word with a digit that is no file's name.
fn may_be_secret(word: &str) -> bool {
    let is_like_a_key =
        |part: &str| part.len() >= 12 && part.contains(|it: char| it.is_ascii_digit());
    word.contains("://") || word.contains(['=', '@']) || word.split(['/', '.']).any(is_like_a_key)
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

#[cfg(test)]
mod tests {
    use super::Name;

    #[test]
    fn a_name_in_brief_has_no_address_or_key() {
        for (name, brief) in [
            (
                "curl -d done https://hooks.example/T1/abc",
                "curl -d done …",
            ),
            (
                "KEY=abc notify --token xoxb-1234-abcdef",
                "… notify --token …",
            ),
            ("scripts/e2e.sh --all", "scripts/e2e.sh --all"),
        ] {
            assert_eq!(Name::from(name).in_brief(), brief);
        }
    }
}
