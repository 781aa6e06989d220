//! Commands simple enough for a host's permission rule to be matched against their words.

use super::{Dialect, Joint, Part, Word, split};

/// One simple command. It holds the user's text, so it has no `Debug`.
#[derive(Clone, PartialEq, Eq)]
pub struct PlainCommand {
    /// Its words without their quotes, leading variables and wrappers included.
    pub words: Vec<String>,
    /// The files that its output is redirected to.
    pub outputs: Vec<String>,
    /// Whether it follows a pipe.
    pub piped: bool,
}

/// Splits POSIX commands that are joined by `&&`, `||`, `;`, `|` or a line break, and gives `None` for anything more.
pub fn plain_commands(source: &str) -> Option<Vec<PlainCommand>> {
    let script = split(source, Dialect::Posix).filter(|script| !script.has_control_flow)?;
    let mut commands = Vec::new();
    for part in &script.parts {
        let Part::Command(command) = part else {
            return None;
        };
        if command.stdin.is_some() {
            return None;
        }
        commands.push(PlainCommand {
            words: literal_texts(&command.words)?,
            outputs: literal_texts(&command.outputs)?,
            piped: command.joint == Joint::Pipe,
        });
    }
    Some(commands)
}

fn literal_texts(words: &[Word<'_>]) -> Option<Vec<String>> {
    words
        .iter()
        .map(|word| (!word.dynamic).then(|| word.text.to_string()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::plain_commands;

    #[test]
    fn gives_words_outputs_and_pipes() {
        let commands = plain_commands("CI=1 make 'a b' 2>&1 | tail > out.log && ls").unwrap();
        let shown: Vec<_> = commands
            .iter()
            .map(|it| (it.words.join(","), it.outputs.join(","), it.piped))
            .collect();
        let row = |words: &str, outputs: &str, piped| (words.to_owned(), outputs.to_owned(), piped);
        assert_eq!(
            shown,
            [
                row("CI=1,make,a b", "", false),
                row("tail", "out.log", true),
                row("ls", "", false)
            ]
        );
    }

    #[test]
    fn refuses_anything_more() {
        let sources = [
            "ls $A",
            "ls `a`",
            "(ls)",
            "ls &",
            "! ls",
            "cat < a",
            "cat <<E\na\nE",
            "ls > $A",
            "ls '",
            "((a++)); ls",
            "if ls; then ls; fi",
            "while ls; do ls; done",
            "for a in b; do ls; done",
            "{ ls; }",
        ];
        for source in sources {
            assert!(plain_commands(source).is_none(), "{source}");
        }
    }
}
