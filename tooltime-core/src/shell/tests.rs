use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::{Dialect, MAX_BYTES, Part, Script, split};

fn commands(script: &Script<'_>) -> Vec<Vec<String>> {
    let commands = script.parts.iter().filter_map(|part| match part {
        Part::Command(command) => Some(
            command
                .words
                .iter()
                .map(|word| word.text.to_string())
                .collect(),
        ),
        _ => None,
    });
    commands.collect()
}

#[track_caller]
fn check(source: &str, expected: &[&str]) {
    let found = commands(&split(source, Dialect::Posix).expect("it splits"));
    assert_eq!(
        found
            .iter()
            .map(|words| words.join(","))
            .collect::<Vec<_>>(),
        expected
    );
}

#[test]
fn syntax_is_no_part_of_a_command() {
    check("a 2>&1 >out <in | b # c; d", &["a", "b"]);
    check("a \\\n  b &&\n c", &["a,b", "c"]);
    check("if a; then b; else c; fi", &["a", "b", "c"]);
    check("for x in a b; do c; done", &["c"]);
    check("case $x in a|b) c;; (d) e;; esac; f", &["c", "e", "f"]);
    check("(case $x in a) b;; esac)", &["b"]);
    check("x=(a\nb); c", &["x=(a\nb)", "c"]);
    check("[[ a > b && c ]] || d", &["[[,a,>,b,&&,c,]]", "d"]);
    check("((i < 3 && j)) && a $((1 << 2))", &["a,$((1 << 2))"]);
}

#[test]
fn a_substitution_comes_before_its_command() {
    check(
        "a \"$(b `c`)\" <(d)",
        &["c", "b,`c`", "d", "a,\"$(b `c`)\",<(d)"],
    );
}

#[test]
fn a_heredoc_is_the_input_of_its_command() {
    let script = split(
        "a <<'END' | b <<-TWO\nc; $(d)\nEND\n\te\n\tTWO\nf",
        Dialect::Posix,
    )
    .unwrap();
    let inputs = script.parts.iter().map(|part| match part {
        Part::Command(command) => script.stdin(command),
        other => panic!("{other:?}"),
    });
    assert_eq!(
        inputs.collect::<Vec<_>>(),
        [Some("c; $(d)\n"), Some("\te\n"), None]
    );
    assert!(!script.hides_commands);
}

#[test]
fn broken_syntax_and_limits_give_up() {
    let (deep, wordy, long) = (
        "$(".repeat(33) + &")".repeat(33),
        "a ".repeat(5000),
        "a".repeat(MAX_BYTES + 1),
    );
    for source in [
        "'a",
        "\"a",
        "$(a",
        "a)",
        "`a",
        "a >",
        "[[ a",
        "${a",
        "case a in",
        "a=(|)",
        "a\r#",
        "f() { a; }",
        &deep,
        &wordy,
        &long,
    ] {
        assert!(split(source, Dialect::Posix).is_none(), "{source:.20}");
    }
}

/// Any text, and one of the three ways to write it as a word.
fn quoted_word() -> impl Strategy<Value = (String, String)> {
    (r#"[a-c é;&|<>()$`#'"{}\\]{1,8}"#, 0..3).prop_map(|(text, style)| {
        let escaping = |special: fn(char) -> bool| -> String {
            text.chars()
                .flat_map(|c| special(c).then_some('\\').into_iter().chain([c]))
                .collect()
        };
        let written = match style {
            0 => format!("'{}'", text.replace('\'', r"'\''")),
            1 => format!("\"{}\"", escaping(|c| "\"$`\\".contains(c))),
            _ => escaping(|_| true),
        };
        (text, written)
    })
}

const SYNTAX: &[&str] = &[
    "a", "é", " ", "\n", ";", ";;", "&", "|", "<", ">", "<<", "<<<", "(", ")", "{", "}", "$", "$(",
    "${", "((", "`", "'", "\"", "\\", "#", "=", "[[ ", " ]]", "for ", "case ", "esac",
];

proptest! {
    #![proptest_config(testkit::seeded(2000))]

    #[test]
    fn quoted_words_come_back_as_they_were(
        parts in vec((vec(quoted_word(), 1..4), select(&[";", " && ", "||", " | ", "\n", " & ", " # it's\n"][..])), 1..5),
    ) {
        let mut source = String::new();
        for (words, separator) in &parts {
            source += &words.iter().map(|(_, written)| written.as_str()).collect::<Vec<_>>().join(" ");
            source += separator;
        }
        let expected: Vec<Vec<String>> =
            parts.into_iter().map(|(words, _)| words.into_iter().map(|(text, _)| text).collect()).collect();
        prop_assert_eq!(split(&source, Dialect::Posix).as_ref().map(commands), Some(expected), "{}", source);
    }

    #[test]
    fn any_text_is_given_up_or_nests_properly(pieces in vec(select(SYNTAX), 0..12)) {
        let source = pieces.concat();
        for script in [Dialect::Posix, Dialect::PowerShell].into_iter().filter_map(|dialect| split(&source, dialect)) {
            let depth = script.parts.iter().try_fold(0_usize, |depth, part| match part {
                Part::Enter => Some(depth + 1),
                Part::Leave => depth.checked_sub(1),
                _ => Some(depth),
            });
            prop_assert_eq!(depth, Some(0));
        }
    }
}
