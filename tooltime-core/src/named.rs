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

    /// Of a command line, only its plain words and its scripts. An agent can run the program on a terminal too.
    #[must_use]
    pub fn without_values(&self) -> Self {
        let (mut words, mut follows_flag) = (Vec::new(), false);
        for word in self.0.split_whitespace() {
            let is_shown = is_script(word) || (is_plain(word) && !follows_flag);
            words.push(if is_shown { word } else { "…" });
            follows_flag = word.starts_with('-') && word != "-c";
        }
        words.dedup_by(|a, b| *a == "…" && *b == "…");
        Self(words.join(" ").into())
    }

    /// The text for one line of a terminal. Of a long command, the end says the most.
    pub fn in_brief(&self) -> String {
        const MAX_CHARACTERS: usize = 40;
        let text = printable(&self.0);
        match text.char_indices().nth_back(MAX_CHARACTERS) {
            Some((cut, _)) => {
                let end = &text[cut..];
                format!("…{}", end.split_once(' ').map_or(end, |(_, words)| words))
            }
            None => text,
        }
    }
}

fn is_plain(word: &str) -> bool {
    let word = word.trim_matches(['"', '\'', ';']);
    word.len() <= 20 && word.bytes().all(|it| it.is_ascii_lowercase() || it == b'-')
}

fn is_script(word: &str) -> bool {
    let path = word.trim_matches(['"', '\'', ';']);
    let has_ending = [".sh", ".py", ".js", ".mjs", ".ts", ".ps1"]
        .iter()
        .any(|it| path.ends_with(it));
    (has_ending || path.starts_with(['/', '.', '~'])) && !path.contains([':', '=', '@'])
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
    fn a_command_without_values_has_no_address_or_key() {
        for (command, shown) in [
            ("curl -u bob:hunter2 https://hooks.example/abc", "curl -u …"),
            ("curl ntfy.sh/mytopic", "curl …"),
            ("KEY=abc notify --token secret", "… notify --token …"),
            (
                "./scripts/run_e2e_tests.sh --all",
                "./scripts/run_e2e_tests.sh --all",
            ),
            (
                "sh -c 'exec backup hooks stop'",
                "sh -c 'exec backup hooks stop'",
            ),
        ] {
            assert_eq!(Name::from(command).without_values().reveal(), shown);
        }
    }
}
