//! Settings that hold in the user's checkout, and that a clone would lose, since they go by its path.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::claude_code::settings::{PERSONAL_RULES, SHARED_FILE};
use crate::headless::{Assignment, CannotLaunch, Override};
use crate::settings::read::{self, items};

/// As values for the clone's personal file. `state` is what Claude Code has noted of the project.
pub(super) fn settings(
    run: &Assignment<'_>,
    state: &Value,
    reads_shared_file: bool,
) -> Result<Vec<Override>, CannotLaunch> {
    let mut personal = read::json(&run.clone.join(PERSONAL_RULES.path))?;
    let before = personal.clone();
    // A worktree also goes by the personal file of its main checkout.
    if run.checkout != run.project {
        add(
            &mut personal,
            read::json(&run.project.join(PERSONAL_RULES.path))?,
        );
    }
    if reads_shared_file {
        add_shared_rules(&mut personal, run, state["hasTrustDialogAccepted"] == true)?;
    }
    add_moved_rules(&mut personal, run)?;

    let turned_off = ["disabledMcpServers", "disabledMcpjsonServers"].map(|key| items(&state[key]));
    for name in turned_off.concat() {
        add(
            &mut personal,
            json!({ "deniedMcpServers": [{ "serverName": name }] }),
        );
    }

    let keys = personal
        .as_object()
        .filter(|_| personal != before)
        .into_iter()
        .flatten();
    Ok(keys
        .map(|(key, value)| (vec![key.clone()], value.clone()))
        .collect())
}

/// What the project's file allows needs trust, and what the personal file does needs none.
///
/// The clone may be of another commit. It is allowed no more than the checkout, and restricted no less.
fn add_shared_rules(
    personal: &mut Value,
    run: &Assignment<'_>,
    is_trusted: bool,
) -> Result<(), CannotLaunch> {
    let start = run.original_start();
    let (todays, clones) = (
        read::json(&start.join(SHARED_FILE))?,
        read::json(&run.start.join(SHARED_FILE))?,
    );
    for list in ["allow", "additionalDirectories", "ask", "deny"] {
        for entry in items(&todays["permissions"][list]) {
            let is_in_clone = items(&clones["permissions"][list]).contains(entry);
            let text = entry.as_str().unwrap_or_default();
            match list {
                "ask" | "deny" if !is_in_clone => add_rule(personal, list, text),
                "allow" if is_trusted && is_in_clone => add_rule(personal, list, text),
                "additionalDirectories" if is_trusted && is_in_clone => {
                    let folder = read::resolve(&start.join(run.environment.expand(text.as_ref())))?;
                    add_rule(personal, list, &(run.moved)(&folder.to_string_lossy()));
                }
                _ => {}
            }
        }
    }
    Ok(())
}

/// A rule that guards a path in the checkout must guard it in the clone too.
fn add_moved_rules(personal: &mut Value, run: &Assignment<'_>) -> Result<(), CannotLaunch> {
    let (in_root, start) = (run.settings_in_checkout(), run.original_start());
    let files = [
        personal.clone(),
        read::json(&start.join(SHARED_FILE))?,
        read::json(&start.join(PERSONAL_RULES.path))?,
    ];
    for (list, of_root) in [("ask", &in_root.ask), ("deny", &in_root.deny)] {
        let of_files = files
            .iter()
            .flat_map(|file| items(&file["permissions"][list]));
        let rules = of_files
            .filter_map(Value::as_str)
            .chain(of_root.iter().map(String::as_str));
        for moved in BTreeSet::from_iter(rules.filter_map(|rule| moved_rules(rule, run))) {
            add_rule(personal, list, &moved);
        }
    }
    for list in ["denyRead", "denyWrite"] {
        let all_files = files.iter().chain(in_root.own.values());
        let paths = all_files.flat_map(|file| items(&file["sandbox"]["filesystem"][list]));
        for path in paths
            .filter_map(Value::as_str)
            .filter(|&it| (run.moved)(it) != it)
        {
            add(
                personal,
                json!({ "sandbox": { "filesystem": { list: [(run.moved)(path)] } } }),
            );
        }
    }
    Ok(())
}

/// The same for the rules on the command line.
pub(super) fn add_moved_arguments(arguments: &mut [String], run: &Assignment<'_>) {
    let mut is_denied = false;
    for word in arguments {
        let (flag, rules) = match word.starts_with('-') {
            true => word.split_once('=').unwrap_or((word, "")),
            false => ("", word.as_str()),
        };
        if !flag.is_empty() {
            is_denied = ["--disallowedTools", "--disallowed-tools"].contains(&flag);
        }
        if let Some(moved) = moved_rules(rules, run).filter(|_| is_denied) {
            *word += &format!(",{moved}");
        }
    }
}

/// `None` if they do not name the checkout.
fn moved_rules(rules: &str, run: &Assignment<'_>) -> Option<String> {
    // In a rule for files, an absolute path begins with two slashes.
    let marked = rules.replace("(~/", "(/~/").replace("Bash(/~/", "Bash(~/");
    let moved = (run.moved)(&marked);
    (moved != marked).then(|| moved.replace("(/~/", "(~/"))
}

fn add_rule(settings: &mut Value, list: &str, rule: &str) {
    add(settings, json!({ "permissions": { list: [rule] } }));
}

/// Joins two files as Claude Code does: lists add up, and of single values the added one wins.
fn add(settings: &mut Value, added: Value) {
    match (settings, added) {
        (_, Value::Null) => {}
        (Value::Array(list), Value::Array(more)) => list.extend(more),
        (Value::Object(keys), Value::Object(more)) => {
            for (key, value) in more {
                add(keys.entry(key).or_insert(Value::Null), value);
            }
        }
        (old, new) => *old = new,
    }
}
