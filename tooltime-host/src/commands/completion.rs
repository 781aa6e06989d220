//! Completes the words after `/tooltime`.

use super::parse::SYNTAX;

/// One way to go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    /// All the arguments, with those that are typed.
    pub line: String,
    /// What it does, for a menu.
    pub description: &'static str,
}

/// The arguments that start with what the user has typed, in any case, each as a whole line.
///
/// ```
/// assert_eq!(tooltime_host::completions("Mode c")[0].line, "mode coach");
/// ```
pub fn completions(typed: &str) -> Vec<Completion> {
    let typed = typed.trim_start().to_ascii_lowercase();
    let mut all = Vec::new();
    for syntax in SYNTAX {
        if typed.contains(' ') {
            for &(argument, description) in syntax.arguments.iter().copied().flatten() {
                all.push(Completion {
                    line: format!("{} {argument}", syntax.name),
                    description,
                });
            }
        } else {
            all.push(Completion {
                line: syntax.name.into(),
                description: syntax.description,
            });
        }
    }
    // An open menu would take the Enter that is meant to run a finished command.
    let is_finished = all.iter().any(|completion| completion.line == typed);
    all.retain(|completion| !is_finished && completion.line.starts_with(&typed));
    all
}
