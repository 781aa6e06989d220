//! What release 1.1 stored and applied opens whole, and comes out again.

use std::collections::BTreeMap;

use super::*;

const LOCAL: &str = ".claude/settings.local.json";

/// `fixtures/released/home-1.1.json` has each file's text, with a mark for every digest of a path in the project.
fn home_of_release() -> Sandbox {
    let sandbox = Sandbox::default();
    let project = sandbox.project.to_str().unwrap();
    let mut text = fs::read_to_string(testkit::fixture("released/home-1.1.json")).unwrap();
    for name in [
        "",
        "/CLAUDE.md",
        "/.claude/settings.local.json",
        "/.codex/rules/tooltime.rules",
    ] {
        text = text.replace(
            &format!("<digest:{name}>"),
            Id::hash(&format!("{project}{name}")).as_str(),
        );
    }
    for (name, content) in serde_json::from_str::<BTreeMap<String, String>>(&text).unwrap() {
        let path = name
            .strip_prefix("shop/")
            .map_or(sandbox.home.join(&name), |name| sandbox.project.join(name));
        write(&path, content);
    }
    sandbox
}

#[test]
fn its_harmful_changes_are_proposed_for_undo_and_all_leave_the_old_bytes() {
    let sandbox = home_of_release();
    assert_eq!(answer(&sandbox, "report")["taskCount"], 1);
    let undos = advised(&sandbox, "undo");
    let reasons: Vec<&str> = undos
        .iter()
        .map(|undo| undo["evidence"].as_str().unwrap())
        .collect();
    assert_eq!(
        undos.iter().map(id_of).collect::<Vec<_>>(),
        ["ebb819", "8839f8", "c0de01"]
    );
    assert_has(
        &reasons.concat(),
        &[
            "your own instructions",
            "any program",
            "outside the sandbox",
        ],
    );

    run(&sandbox, "undo ebb819 d96a65 8839f8 c0de01 --yes");
    let left = testkit::hosts::files_below(&sandbox.project);
    assert_eq!(
        left,
        [LOCAL, "api/AGENTS.md"].map(|name| sandbox.project.join(name))
    );
    assert_eq!(
        fs::read_to_string(&left[0]).unwrap(),
        "{\n\t\"permissions\": {\n\t\t\"deny\": [\"WebFetch\"]\n\t}\n}\n"
    );
    assert!(!sandbox.project.join(".codex").exists());
}

#[test]
fn an_undo_is_proposed_also_with_no_task_left() {
    let sandbox = home_of_release();
    fs::remove_dir_all(sandbox.home.join(".local/state/tooltime/state")).unwrap();
    assert_has(
        &run(&sandbox, "advise"),
        &["No tasks", "tooltime undo 8839f8"],
    );
}

#[test]
fn its_journal_still_says_which_tasks_were_off() {
    let sandbox = home_of_release();
    let state = sandbox.home.join(".local/state/tooltime");
    fs::remove_dir_all(state.join("state")).unwrap();
    work(&sandbox, march(1), 1, 0, &["ls"]);
    assert_eq!(answer(&sandbox, "report")["taskCount"], 1);

    let journal = fs::read_to_string(state.join("hooks/sessions/s6.journal")).unwrap();
    let name = format!("hooks/sessions/session-{}.journal", march(1).unix_millis());
    write(&state.join(name), journal.replace("analytics", "off"));
    assert_eq!(answer(&sandbox, "report")["taskCount"], 0);
}
