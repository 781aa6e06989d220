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

    /// Of a command line, the file name of the program or script that it runs. Any argument may be a secret.
    pub fn program(&self) -> Option<Self> {
        let mut words = self.0.split_whitespace();
        let word = words.find(|word| !leads_up_to_a_program(word))?;
        let path = word.trim_matches(['"', '\'', ';']);
        let file = path.rsplit(['/', '\\']).next()?;
        let is_plain = |letter: char| letter.is_alphanumeric() || "._-".contains(letter);
        let is_name = !file.is_empty() && !file.starts_with('-') && file.chars().all(is_plain);
        (is_name && !path.contains("://") && !path.contains('=')).then(|| file.into())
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

/// Whether a word at the start of a command only says how to run what follows.
fn leads_up_to_a_program(word: &str) -> bool {
    const RUNNERS: &str = "sh bash zsh -c if ! command -v exec env node npx bun bunx deno python python3 uv uvx go run";
    let word = word.trim_start_matches(['"', '\'']);
    // A quoted value may go on in the next word.
    let sets_a_variable = word.contains('=') && !word.contains(['"', '\'', '\\', '(', '`']);
    sets_a_variable || RUNNERS.split(' ').any(|runner| runner == word)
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
    fn a_command_is_shown_by_its_program_alone() {
        for (command, shown) in [
            (
                "curl -u bob:hunter2 https://hooks.example/abc",
                Some("curl"),
            ),
            ("mysql -psecret shop", Some("mysql")),
            ("KEY=abc notify /secret", Some("notify")),
            ("KEY='a secret' notify", None),
            ("KEY=\"a/secret b\" notify", None),
            ("env -u secret notify", None),
            ("./scripts/run_e2e_tests.sh --all", Some("run_e2e_tests.sh")),
            ("node \"${ROOT}/scripts/gate.mjs\" secret", Some("gate.mjs")),
            (
                "sh -c 'if ! command -v backup >/dev/null; then exit; fi'",
                Some("backup"),
            ),
            ("https://hooks.example/secret", None),
        ] {
            let program = Name::from(command).program();
            assert_eq!(program.as_ref().map(Name::reveal), shown, "{command}");
        }
    }
}
