//! Permission rules, in files as people keep them.

use proptest::prelude::*;
use testkit::{CLAUDE_CODE, CODEX, PI};

use super::*;

const KEPT: &str = r#"{
  "env": { "TOKEN": "hunter2" },
  "permissions": {
    "allow": [
      "Bash(curl -u me:hunter2 *)"
    ],
    "deny": ["Bash(rm *)"]
  }
}
"#;

#[test]
fn the_file_keeps_its_layout_and_gets_its_old_bytes_back() {
    let ways: [fn(&str) -> String; 5] = [
        |text| text.into(),
        |text| text.replace("  ", "\t"),
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| text.trim_end().into(),
    ];
    let edited = KEPT.replace("*)\"\n", "*)\",\n      \"Bash(make test)\"\n");
    for saved in ways {
        let user = User::with(LOCAL, saved(KEPT));
        let before = user.everything();
        user.apply("a1", &make_test());
        assert_eq!(user.read(LOCAL), saved(&edited));
        user.undo("a1");
        assert_eq!(user.everything(), before);
    }
}

#[test]
fn applying_twice_changes_nothing() {
    let user = User::new();
    user.apply("a1", &make_test());
    let once = user.everything();
    assert!(user.plan("a1", &make_test()).unwrap().is_empty());
    user.apply("a1", &make_test());
    assert_eq!(user.everything(), once);
    assert_eq!(user.settings.applied().unwrap(), [record("a1")]);
}

#[test]
fn a_rule_that_the_user_had_is_not_taken_out() {
    let user = User::with(LOCAL, r#"{"permissions": {"allow": ["Bash(make test)"]}}"#);
    let before = user.everything();
    user.apply(
        "a1",
        &allow(CLAUDE_CODE, &["Bash(make test)", "Bash(make lint)"]),
    );
    assert_eq!(
        user.json(LOCAL)["permissions"]["allow"],
        json!(["Bash(make test)", "Bash(make lint)"])
    );
    user.undo("a1");
    assert_eq!(user.everything(), before);
}

#[test]
fn what_was_edited_after_apply_stays() {
    let user = User::new();
    user.apply("a1", &make_test());
    // Claude Code writes the whole file anew when the user says "don't ask again".
    write(
        &user.path(LOCAL),
        r#"{"model":"x","permissions":{"allow":["Bash(make\u0020test)","Read"]}}"#,
    );
    user.undo("a1");
    assert_eq!(
        user.read(LOCAL),
        r#"{"model":"x","permissions":{"allow":["Read"]}}"#
    );
}

#[test]
fn a_rule_that_was_reworded_or_moved_to_deny_is_the_users_own() {
    let user = User::new();
    user.apply("a1", &make_test());
    let reworded =
        r#"{"permissions": {"allow": ["Bash(make test *)"], "deny": ["Bash(make test)"]}}"#;
    write(&user.path(LOCAL), reworded);
    let plan = user.plan_undo("a1").unwrap();
    assert_has(&plan.notes().concat(), &["no longer has all", "by hand"]);
    plan.write().unwrap();
    assert_eq!(user.read(LOCAL), reworded);
    assert_eq!(user.settings.applied().unwrap(), []);
}

#[test]
fn a_file_that_is_unclear_is_refused_without_being_quoted() {
    let utf16: Vec<u8> = "\u{feff}{}"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let cases: [(&[u8], &str); 9] = [
        (b"{\n\"hunter2\" }", "expected `:` at line 2"),
        (b"// hunter2\n{}", "no comments"),
        (br#"{"a": ["hunter2",]}"#, "trailing comma at line 1"),
        (br#"["hunter2"]"#, "its content is not an object"),
        (
            br#"{"permissions": "hunter2"}"#,
            "\"permissions\" is not an object",
        ),
        (
            br#"{"permissions": {"allow": {}}}"#,
            "\"permissions.allow\" is not a list",
        ),
        (
            br#"{"permissions": {}, "permissions": {}}"#,
            "\"permissions\" twice",
        ),
        (
            br#"{"permissions": {"allow": [], "\u0061llow": []}}"#,
            "\"permissions.allow\" twice",
        ),
        (&utf16, "not UTF-8"),
    ];
    for (content, cause) in cases {
        let message = User::with(LOCAL, content).refusal(&make_test());
        assert_has(&message, &["settings.local.json", cause]);
        assert!(!message.contains("hunter2"));
    }
    assert_has(
        &User::with(LOCAL, "[".repeat(1 << 20)).refusal(&make_test()),
        &["not strict JSON"],
    );
    for size in [4 << 20, 5 << 20] {
        assert_has(
            &User::with(LOCAL, " ".repeat(size)).refusal(&make_test()),
            &["larger than 4 MiB"],
        );
    }
}

#[test]
fn the_diff_shows_what_is_added_and_none_of_the_users_words() {
    let diff = User::with(LOCAL, KEPT)
        .plan("a1", &make_test())
        .unwrap()
        .diff();
    let hunk = "@@ -5,1 +5,2 @@ permissions.allow\n-      \"…\"\n+      \"…\",\n+      \"Bash(make test)\"\n";
    assert!(diff.ends_with(hunk), "{diff}");

    let keys: String = (0..500)
        .map(|n| format!("\"hunter2\\\"{n}\":\r[73{n},\"\u{9b}2J\u{202e}\"],"))
        .collect();
    let user = User::with(LOCAL, format!("{{{keys}\"pin\":7}}"));
    let diff = user.plan("a1", &make_test()).unwrap().diff();
    let hunk = diff.split_once("@@ permissions.allow\n").unwrap().1;
    assert_eq!(
        hunk,
        "- … \n+ … \"permissions\": {\"allow\": [\"Bash(make test)\"]}}\n"
    );
}

#[test]
fn the_record_holds_no_path_and_no_text_of_the_file() {
    let user = User::with(LOCAL, KEPT);
    user.apply("a1", &make_test());
    user.apply("a2", &guide(&[CODEX], "Be quick."));
    let record = user.read("~/state/tooltime/applied.json");
    for text in [MARKER, "/", "hunter2", "make test", "quick"] {
        assert!(!record.contains(text), "{text} in {record}");
    }
}

#[test]
fn two_plans_that_write_at_once_never_lose_a_record() {
    for _ in 0..50 {
        let user = User::new();
        let plans = [("a1", make_test()), ("a2", guide(&[CODEX], "Be quick."))];
        let plans = plans.map(|(id, action)| user.plan(id, &action).unwrap());
        let written = std::thread::scope(|scope| {
            plans
                .map(|plan| scope.spawn(|| plan.write().is_ok()))
                .map(|thread| thread.join().unwrap())
        });
        assert_eq!(
            [LOCAL, "AGENTS.md"].map(|name| user.path(name).exists()),
            written
        );
        assert_eq!(
            user.settings.applied().unwrap().len(),
            1,
            "the later one is told to run again"
        );
    }
}

#[test]
fn a_damaged_record_is_not_written_over() {
    let user = User::with("~/state/tooltime/applied.json", "{\"changes\": [");
    assert_has(
        &user.refusal(&make_test()),
        &["applied.json", "not a record"],
    );
}

proptest! {
    #![proptest_config(testkit::seeded(24))]

    #[test]
    fn changes_come_out_in_any_order_and_leave_nothing(
        local in prop::option::of(prop::sample::select(vec!["", "{ }", "{\"permissions\": {\"allow\": [\n]}}", KEPT])),
        page in prop::option::of("(# Shop|\n|\r\n){0,3}"),
        steps in prop::collection::vec(0..6usize, 1..14),
    ) {
        let actions = [
            make_test(),
            allow(CLAUDE_CODE, &["Bash(make lint)", "Bash(make test)"]),
            allow(CLAUDE_CODE, &["Bash(make build)"]),
            guide(&[CLAUDE_CODE], "Wait once."),
            guide(&[CLAUDE_CODE, CODEX], "Be quick."),
            guide(&[PI], "Read files together."),
        ];
        let user = User::new();
        local.inspect(|text| write(&user.path(LOCAL), text));
        page.inspect(|text| write(&user.path("AGENTS.md"), text));
        let before = user.everything();

        let applied = || user.settings.applied().unwrap().into_iter().map(|change| change.id);
        for step in steps {
            let id = step.to_string();
            if applied().any(|other| other == id) { user.undo(&id) } else { user.apply(&id, &actions[step]) }
        }
        applied().for_each(|id| user.undo(&id));
        prop_assert_eq!(user.everything(), before);
    }
}
