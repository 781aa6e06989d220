//! Tells from a hook's command alone that it can neither block nor add context.
//!
//! A hook does those by printing, or by exiting 2. That it has never done so proves nothing: a gate is silent until
//! the day it is needed.

use serde_json::Value;
use tooltime_core::{PlainCommand, plain_commands};

use crate::settings::read::items;

/// These print nothing that Claude Code would read.
const NOTIFIERS: &[&str] = &[
    "afplay",
    "aplay",
    "canberra-gtk-play",
    "notify-send",
    "paplay",
    "pw-play",
    "say",
    "spd-say",
    "terminal-notifier",
];
/// These run in the shell itself, and so can end it or change what it prints.
#[rustfmt::skip]
const BUILT_IN: &[&str] = &[".", "builtin", "command", "eval", "exec", "exit", "return", "set", "source", "time", "trap"];

/// Whether all that a handler runs is a sound or a message on the desktop.
pub(super) fn only_notifies(handler: &Value) -> bool {
    let Some(command) = handler["command"].as_str() else {
        return false;
    };
    if let Some(arguments) = handler.get("args") {
        let arguments = items(arguments).iter().filter_map(Value::as_str);
        return is_notifier(&Vec::from_iter([command].into_iter().chain(arguments)));
    }
    let is_quiet =
        |it: &PlainCommand| is_notifier(&Vec::from_iter(it.words.iter().map(String::as_str)));
    split(command).is_some_and(|commands| commands.iter().all(is_quiet))
}

fn is_notifier(words: &[&str]) -> bool {
    let [program, arguments @ ..] = words else {
        return false;
    };
    let folders = ["/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/"];
    let name = folders
        .iter()
        .find_map(|folder| program.strip_prefix(folder));
    match (name.unwrap_or(program), arguments) {
        ("true" | "sleep", _) | ("exit", ["0"]) => true,
        // Any other script may ask a question, and print the answer.
        ("osascript", ["-e", script]) => {
            (script.starts_with("display notification ") || script.starts_with("beep"))
                && !script.contains(['\n', '\r', '(', '&'])
        }
        (name, _) => NOTIFIERS.contains(&name) && !arguments.iter().any(asks_for_an_answer),
    }
}

/// With such a flag a notifier waits for a click or a reply, and prints it.
fn asks_for_an_answer(word: &&str) -> bool {
    ["-A", "--action", "-actions", "-reply"]
        .iter()
        .any(|flag| word.starts_with(flag))
}

/// Whether it has the form `COMMAND >/dev/null || true`: what it prints is thrown away, and it always exits 0.
pub(super) fn is_sealed(line: &str) -> bool {
    let Some(commands) = without_success(line)
        .and_then(without_discard)
        .and_then(split)
    else {
        return false;
    };
    // Only the last command's output is thrown away, so each one before it must feed the next.
    let feeds_the_next = |pair: &[PlainCommand]| {
        pair[1].piped || matches!(&pair[0].words[..], [first, _] if first == "cd")
    };
    let is_program = |command: &PlainCommand| {
        let program = command.words.iter().find(|word| !word.contains('='));
        program.is_some_and(|name| !BUILT_IN.contains(&name.as_str()))
    };
    !commands.is_empty()
        && commands.windows(2).all(feeds_the_next)
        && commands.iter().all(is_program)
}

/// The line without an ending such as `|| true` or `; exit 0`.
fn without_success(line: &str) -> Option<&str> {
    let rest = without_one_of(line, &["true", ":", "exit 0"])?;
    without_one_of(rest, &["||", ";"])
}

/// The line without its `>/dev/null`. That must be for standard output, and no earlier `>` or `#` may undo it.
fn without_discard(line: &str) -> Option<&str> {
    let line = without_one_of(line, &[" 2>&1", " 2>/dev/null"]).unwrap_or(line);
    let rest = without_one_of(line, &["/dev/null"])?;
    let rest = without_one_of(rest, &[" >", " 1>"])?;
    let is_whole = !rest.trim_end().ends_with(['&', '|', ';', '\\']);
    (is_whole && !rest.contains(['>', '#', '\n'])).then_some(rest)
}

fn without_one_of<'a>(line: &'a str, endings: &[&str]) -> Option<&'a str> {
    let line = line.trim_end_matches(' ');
    endings.iter().find_map(|ending| line.strip_suffix(ending))
}

/// These two variables only name folders. Any other makes the command unclear.
fn split(line: &str) -> Option<Vec<PlainCommand>> {
    let mut line = line.to_owned();
    for name in ["HOME", "CLAUDE_PROJECT_DIR"] {
        line = line.replace(&format!("${{{name}}}"), "/folder");
        for next in ['/', '"', ' '] {
            line = line.replace(&format!("${name}{next}"), &format!("/folder{next}"));
        }
    }
    plain_commands(&line)
}
