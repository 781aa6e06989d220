//! No rule is proposed, or left in, that lets the agent do more than it says.

use super::*;

const USERS: &str = ".claude/settings.json";

fn with_approvals() -> Sandbox {
    let sandbox = Sandbox::default();
    work(
        &sandbox,
        march(1),
        5,
        20,
        &["make test", "go test ./cart", "edit cart.go"],
    );
    sandbox
}

fn apply_rule(sandbox: &Sandbox, rule: &str) -> String {
    let change = advised(sandbox, "permission")
        .into_iter()
        .find(|it| it["action"]["rules"][0] == rule)
        .unwrap();
    run(sandbox, &format!("apply {} --yes", id_of(&change)));
    id_of(&change).into()
}

#[test]
fn the_users_settings_decide_which_rules_are_safe() {
    let (command, edits) = ("Bash(make test)", "Edit(/**)");
    let hook = |line: &str| json!({ "hooks": { "PostToolUse": [{ "hooks": [{ "type": "command", "command": line }] }] } });
    let cases: [(Value, &[&str], &str); 10] = [
        (
            json!({ "permissions": { "allow": ["Write"] } }),
            &[edits],
            "let it edit unasked",
        ),
        (
            json!({ "permissions": { "allow": ["Bash(tee:*)"] } }),
            &[edits],
            "let it edit unasked",
        ),
        (
            json!({ "permissions": { "allow": ["Bash(git fetch)", "Bash(node --version)"] } }),
            &[command, edits],
            "",
        ),
        (json!({}), &[command, edits], ""),
        (
            json!({ "sandbox": { "enabled": true } }),
            &[edits],
            "leave Claude Code's sandbox",
        ),
        (
            json!({ "sandbox": { "enabled": true, "allowUnsandboxedCommands": false } }),
            &[command, edits],
            "",
        ),
        (
            hook("$CLAUDE_PROJECT_DIR/scripts/format.sh"),
            &[command],
            "since a hook",
        ),
        (hook("notify-send Edited"), &[command, edits], ""),
        (
            json!({ "permissions": { "defaultMode": "acceptEdits" } }),
            &[],
            "let it edit unasked",
        ),
        (
            json!({ "permissions": { "allow": ["Bash(npm run:*)"] } }),
            &[command],
            "allow commands that",
        ),
    ];
    for (settings, rules, reason) in cases {
        let sandbox = with_approvals();
        write(&sandbox.home.join(USERS), settings.to_string());
        assert_eq!(advised_rules(&sandbox), rules, "{settings}");
        assert_has(&run(&sandbox, "advise"), &[reason]);
    }
}

#[test]
fn a_subfolders_settings_and_a_skills_hook_count_too() {
    let mut sandbox = Sandbox::default();
    write(&sandbox.project.join(".git/HEAD"), "");
    sandbox.project.push("api");
    write(
        &sandbox.project.join(USERS),
        r#"{"sandbox": {"enabled": true}}"#,
    );
    work(&sandbox, march(1), 5, 20, &["make test", "edit cart.go"]);
    sandbox.project.pop();
    assert_eq!(advised_rules(&sandbox), ["Edit(/**)"]);

    write(
        &sandbox.project.join(".claude/skills/fix/SKILL.md"),
        "---\nname: fix\nhooks:\n  Stop: []\n---\n",
    );
    assert_eq!(advised_rules(&sandbox), [""; 0]);
    assert_has(&run(&sandbox, "advise"), &["a hook of a skill"]);
}

#[test]
fn one_command_cannot_apply_both_edits_and_the_tests_that_run_them() {
    let sandbox = with_approvals();
    let [first, second] = &advised(&sandbox, "permission")[..] else {
        panic!("two changes")
    };
    let output = fail(
        &sandbox,
        &format!("apply {} {} --yes", id_of(first), id_of(second)),
    );
    assert_has(
        &output,
        &[
            "Applied.",
            &format!("{} was not applied", id_of(second)),
            "any code",
        ],
    );
}

#[test]
fn a_rule_that_later_settings_make_unsafe_is_proposed_for_undo() {
    for (settings, reason) in [
        (
            json!({ "permissions": { "defaultMode": "auto" } }),
            "auto mode",
        ),
        (json!({ "sandbox": { "enabled": true } }), "sandbox"),
    ] {
        let sandbox = with_approvals();
        let id = apply_rule(&sandbox, "Bash(make test)");
        assert_eq!(advised(&sandbox, "undo"), [(); 0].map(Value::from));
        write(&sandbox.home.join(USERS), settings.to_string());

        assert_eq!(answer(&sandbox, "advise")["changes"][0]["id"], id);
        for command in ["advise", "report", "report --format=html"] {
            assert_has(
                &run(&sandbox, command),
                &[&format!("tooltime undo {id}"), reason],
            );
        }
        run(&sandbox, &format!("undo {id} --yes"));
        assert!(!run(&sandbox, "advise").contains("tooltime undo"));
    }
}

#[test]
fn a_change_is_undone_in_a_project_that_has_moved() {
    let sandbox = with_approvals();
    printed(sandbox.command("git").arg("init"), true);
    let exclusions = fs::read(sandbox.project.join(".git/info/exclude")).unwrap();
    let id = apply_rule(&sandbox, "Bash(make test)");
    let moved = sandbox.home.join("store");
    fs::rename(&sandbox.project, &moved).unwrap();
    let undo = |flags: &str, succeeds| {
        printed(
            tooltime(&sandbox, &format!("undo {id} --yes {flags}")).current_dir(&moved),
            succeeds,
        )
    };
    assert_has(&undo("", false), &["--project"]);
    undo("--project .", true);
    assert!(!moved.join(".claude").exists() && !sandbox.home.join(".local").exists());
    assert_eq!(
        fs::read(moved.join(".git/info/exclude")).unwrap(),
        exclusions
    );
}
