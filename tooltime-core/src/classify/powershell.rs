//! Where PowerShell's statements and parameters differ from a Unix shell's.

use super::settings::WRITING;
use crate::shell::Word;
use crate::words::{listed, mentions};

/// The parameters that take a value, whatever the cmdlet.
pub(super) const VALUES: &str = "Method Body InFile OutFile Headers Pattern Context Filter Include Exclude Depth Encoding \
                                 TotalCount Tail First Last ErrorAction Output TagFilter FullNameFilter";
const SWITCHES: &str = "Recurse Wait";

/// The full name of a parameter, which may be in any case and cut short.
pub(super) fn parameter(given: &str) -> &str {
    let matches = |name: &&str| {
        name.get(..given.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(given))
    };
    SWITCHES
        .split(' ')
        .chain(VALUES.split(' '))
        .find(matches)
        .unwrap_or(given)
}

/// The command in a statement: what follows `$name =`, and nothing if it only computes a value.
///
/// The splitter has already taken out whatever runs inside brackets.
pub(super) fn command<'w, 'a>(mut words: &'w [Word<'a>]) -> &'w [Word<'a>] {
    while let [first, rest @ ..] = words
        && starts_value(first)
    {
        if first.text.starts_with("$env:") && mentions(&first.text, WRITING) {
            break;
        }
        // Setting a property may change a file.
        let sets_property = |target: &str| target.contains('.');
        words = match (
            first
                .text
                .split_once('=')
                .filter(|_| first.text.starts_with('$')),
            rest,
        ) {
            (Some((target, _)), _) if sets_property(target) => break,
            // In `$name=word`, the word may be a command. A variable of the environment is given a string.
            (Some((target, value)), _)
                if value.starts_with(char::is_alphabetic) && !target.starts_with("$env:") =>
            {
                break;
            }
            (Some((_, value)), [_, ..]) if !value.is_empty() => break,
            (Some(_), _) => rest,
            (None, [operator, value @ ..])
                if listed("= += in", &operator.text) && !sets_property(&first.text) =>
            {
                value
            }
            (None, [operator, ..]) if operator.text.contains('=') && !operator.dynamic => break,
            (None, _) => &[],
        };
    }
    words
}

fn starts_value(word: &Word<'_>) -> bool {
    word.is_string
        || word.text.starts_with(['$', '(', '{', '@', '-'])
        || word.text.parse::<f64>().is_ok()
}
