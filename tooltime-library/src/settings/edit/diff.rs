//! The diff that the user is shown. It may end up in a log or in an agent's context, and settings hold
//! secrets, so it has no lines of context, and on a changed line the user's own words become `…`.

use std::collections::BTreeSet;
use std::path::Path;

use similar::{Algorithm, capture_diff_slices, group_diff_ops};
use tooltime_agents::settings::read::split_mark;

use crate::file::File;

/// On a long line, at most this many bytes of the user's punctuation and `…` stand in a row.
const MAX_VEILED: usize = 40;

pub(super) fn header(file: &File, is_kept: bool) -> String {
    let name = |path: &Path| escape(&path.display().to_string());
    let old = if file.text().is_some() {
        name(file.path())
    } else {
        "/dev/null".into()
    };
    let new = if is_kept {
        name(file.path())
    } else {
        "/dev/null".into()
    };
    let is_linked = file.path().ancestors().take(3).any(Path::is_symlink);
    let link = if is_linked {
        format!(" (a link to {})", name(file.real_path()))
    } else {
        String::new()
    };
    format!("--- {old}\n+++ {new}{link}\n")
}

/// For a marked block, where only whole lines of ours come and go.
pub(super) fn of_lines(before: &str, after: &str) -> String {
    hunks(before, after, "", str::to_owned)
}

/// For JSON and TOML. Only the strings, words and numbers that occur in the texts `ours` are shown.
pub(super) fn of_settings(before: &str, after: &str, place: &str, ours: &[String]) -> String {
    let shown: BTreeSet<&str> = ours.iter().flat_map(|text| tokens(text)).collect();
    hunks(before, after, place, |line| veil(line, &shown))
}

fn hunks(before: &str, after: &str, place: &str, show: impl Fn(&str) -> String) -> String {
    let lines = |text| {
        split_mark(text)
            .1
            .lines()
            .map(|line| line.trim_end_matches('\r'))
            .collect::<Vec<_>>()
    };
    let (old, new) = (lines(before), lines(after));
    let mut text = String::new();
    for group in group_diff_ops(capture_diff_slices(Algorithm::Myers, &old, &new), 0) {
        let (first, last) = (group[0], group[group.len() - 1]);
        let removed = first.old_range().start..last.old_range().end;
        let added = first.new_range().start..last.new_range().end;
        let position = |lines: &std::ops::Range<usize>| {
            format!(
                "{},{}",
                lines.start + usize::from(!lines.is_empty()),
                lines.len()
            )
        };
        text += format!(
            "@@ -{} +{} @@ {place}",
            position(&removed),
            position(&added)
        )
        .trim_end();
        text.push('\n');
        for (sign, lines) in [('-', &old[removed]), ('+', &new[added])] {
            for line in lines {
                text += &format!("{sign}{}\n", escape(&show(line)));
            }
        }
    }
    text
}

fn is_sign(letter: char) -> bool {
    letter.is_ascii_whitespace() || "{}[]:,=.".contains(letter)
}

/// Strings, bare words and single signs. A line is split by itself: what is misread in it is veiled all the same.
fn tokens(mut json: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = json.chars().next() {
        let length = if is_sign(first) {
            1
        } else if first == '"' {
            let mut strings =
                serde_json::Deserializer::from_str(json).into_iter::<serde::de::IgnoredAny>();
            if matches!(strings.next(), Some(Ok(_))) {
                strings.byte_offset()
            } else {
                json.len()
            }
        } else {
            json.find(is_sign).unwrap_or(json.len())
        };
        let (token, rest) = json.split_at(length);
        tokens.push(token);
        json = rest;
    }
    tokens
}

fn veil(line: &str, shown: &BTreeSet<&str>) -> String {
    let content = line.trim_start();
    let mut text = line[..line.len() - content.len()].to_owned();
    let mut veiled = String::new();
    for token in tokens(content) {
        if token.starts_with(is_sign) {
            veiled += token;
        } else if shown.contains(token) {
            text += &shorten(std::mem::take(&mut veiled));
            text += token;
        } else {
            veiled += if token.starts_with('"') {
                "\"…\""
            } else {
                "…"
            };
        }
    }
    text + &shorten(veiled)
}

fn shorten(veiled: String) -> String {
    if veiled.len() > MAX_VEILED {
        " … ".into()
    } else {
        veiled
    }
}

/// Spells out what a terminal would obey, and what would reorder the text.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        let reorders = matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || (letter.is_control() && letter != '\t') {
            escaped.extend(letter.escape_unicode());
        } else {
            escaped.push(letter);
        }
    }
    escaped
}
