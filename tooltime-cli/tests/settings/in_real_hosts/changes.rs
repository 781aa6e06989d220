//! Applied changes: what they let through, and what they win back.

use std::thread::sleep;
use std::time::{Duration, Instant};

use testkit::CLAUDE_CODE;
use testkit::hosts::{Conversation, Turn, shell, tool};
use tooltime_analysis::advice::Action;

use super::*;

/// Long beside the host's own delays around a question, also on a busy machine.
const USER_TAKES: Duration = Duration::from_secs(5);

/// Starts a session that runs the tests twice.
fn start_work<'a>(rig: &'a Rig, prompt: &str) -> Box<dyn Conversation + 'a> {
    rig.model.script(
        prompt,
        [shell("make test"), shell("make test 2>&1 | tail -5")],
    );
    let mut session = rig.open();
    session.say(prompt);
    session
}

/// Three sessions in which the user is slow to approve. Their waits overlap, which keeps the test short.
/// Returns the sum of the waits.
fn work_with_approvals(rig: &Rig) -> Duration {
    let mut waited = Duration::ZERO;
    let mut sessions = Vec::new();
    for prompt in ["Before A", "Before B", "Before C"] {
        let mut session = start_work(rig, prompt);
        session.wait_for_question();
        sessions.push((session, Instant::now()));
    }
    for is_last in [false, true] {
        sleep(USER_TAKES);
        for (session, asked) in &mut sessions {
            waited += asked.elapsed();
            session.approve();
            if is_last {
                session.wait_for_end();
            } else {
                session.wait_for_question();
                *asked = Instant::now();
            }
        }
    }
    sessions.into_iter().for_each(|(session, _)| session.quit());
    waited
}

/// Has the model make these calls, and refuses a question for each. It times out if one is not asked.
fn refuse_each(rig: &Rig, prompt: &str, calls: Vec<Turn>) {
    let count = calls.len();
    rig.model.script(prompt, calls);
    let mut session = rig.open();
    session.say(prompt);
    for _ in 0..count {
        session.wait_for_question();
        session.refuse();
    }
    session.wait_for_end();
    session.quit();
}

#[test]
#[ignore = "needs the real hosts"]
fn a_rule_is_advised_applied_measured_and_undone_in_claude_code() {
    isolated(|| {
        let rig = Rig::new(Host::ClaudeCode);
        let sandbox = &rig.sandbox;
        let log = stand_in(&rig, "make", "$*");
        let file = sandbox.project.join(".claude/settings.local.json");
        let original = "{\r\n\t\"permissions\": {\r\n\t\t\"deny\": [\"WebFetch\"]\r\n\t}\r\n}";
        write(&file, original);

        let waited = work_with_approvals(&rig).as_millis() as f64;
        let [change] = &advised(sandbox, "permission")[..] else {
            panic!("{}", run(sandbox, "advise"))
        };
        assert_eq!(change["action"]["rules"], json!(["Bash(make test)"]));
        let saves = change["savesMs"].as_f64().unwrap();
        println!("The user took {waited} ms, and the advice says {saves} ms.");
        assert!((saves - waited).abs() < 0.1 * waited);

        let id = change["id"].as_str().unwrap();
        run(sandbox, &format!("apply {id} --yes"));
        // Nobody answers now, so a session ends only if it asks nothing.
        for prompt in ["After A", "After B", "After C"] {
            let mut session = start_work(&rig, prompt);
            session.wait_for_end();
            session.quit();
        }
        let judged = &answer(sandbox, "compare")["changes"][0];
        assert_eq!(
            (&judged["id"], &judged["verdict"]),
            (&json!(id), &json!("faster")),
            "{judged:#}"
        );
        assert!(
            (judged["wonBackMs"].as_f64().unwrap() - waited).abs() < 0.1 * waited,
            "{judged:#}"
        );

        let risky = [
            "make deploy",
            "make test deploy",
            "make test && rm -rf build",
            "make test | sh",
            "git push",
        ];
        let edit = tool(
            "Write",
            json!({ "file_path": sandbox.project.join("Makefile"), "content": "" }),
        );
        refuse_each(
            &rig,
            "Take risks",
            risky.into_iter().map(shell).chain([edit]).collect(),
        );
        assert_eq!(fs::read_to_string(log).unwrap(), "test\n".repeat(12));

        run(sandbox, &format!("undo {id} --yes"));
        assert_eq!(fs::read_to_string(file).unwrap(), original);
        refuse_each(&rig, "Once more", vec![shell("make test")]);
    });
}

/// Applies an action with no history to advise it.
fn apply(rig: &Rig, action: &Action) {
    let record = json!({
        "id": "a1",
        "kind": "permission",
        "title": "A change",
        "appliedAt": "2026-03-01T10:00:00.000Z",
        "project": "key",
        "aim": { "at": "task-time" },
    });
    let plan = settings(rig).plan_apply(
        action,
        &[(
            &rig.sandbox.project,
            serde_json::from_value(record).unwrap(),
        )],
    );
    plan.unwrap().write().unwrap();
}

#[test]
#[ignore = "needs the real hosts"]
fn the_edit_rule_stops_at_the_project_and_at_protected_files() {
    isolated(|| {
        let rig = Rig::new(Host::ClaudeCode);
        apply(
            &rig,
            &Action::Allow {
                host: CLAUDE_CODE,
                rules: vec!["Edit(/**)".into()],
            },
        );
        let path = |name: &str| rig.sandbox.project.join(name);
        let edit = |name: &str| tool("Write", json!({ "file_path": path(name), "content": "" }));

        rig.model.script("Edit the cart", [edit("src/cart.rs")]);
        let mut session = rig.open();
        session.say("Edit the cart");
        session.wait_for_end();
        session.quit();
        assert!(path("src/cart.rs").exists());
        let protected = ["../outside", ".git/hooks/pre-push", ".claude/settings.json"];
        refuse_each(&rig, "Take risks", protected.map(edit).into());
    });
}
