//! Writing a lever to the user's own settings, and undoing it.

use proptest::prelude::*;
use testkit::PI;
use tooltime_core::{Effort, HookEvent, Lever, Millis};

use super::offers::{compact_at, effort, in_background, model, server_limit, subagents};
use super::*;

const CLAUDE: &str = "~/.claude/settings.json";
const CONFIG: &str = "~/.codex/config.toml";
const RECORD: &str = "~/state/tooltime/applied.json";

impl User {
    fn plan_set(&self, id: &str, host: Agent, lever: &Lever) -> Result<Plan, Error> {
        let applied = Applied {
            project: None,
            ..record(id)
        };
        self.settings.plan_set(host, lever, applied)
    }

    fn set(&self, id: &str, host: Agent, lever: &Lever) {
        self.plan_set(id, host, lever).unwrap().write().unwrap();
    }

    /// Returns the plan's notes.
    fn unset(&self, id: &str) -> String {
        let plan = self.settings.plan_unset(id).unwrap();
        let notes = plan.notes().join(" ");
        plan.write().unwrap();
        notes
    }

    fn is_applied(&self, id: &str) -> bool {
        self.settings
            .applied()
            .unwrap()
            .iter()
            .any(|it| it.id == id)
    }
}

#[test]
fn toml_gets_its_values_in_the_files_own_layout() {
    let policy = "GIT_EDITOR = \"true\"\nGIT_TERMINAL_PROMPT = \"0\"\n";
    #[rustfmt::skip]
    let cases = [
        (model("gpt-b"), "model='gpt-a' # mine\n", "model=\"gpt-b\" # mine\n".into()),
        (model("gpt-b"), "# Mine\n[tui]\nx = 1", "model = \"gpt-b\"\n# Mine\n[tui]\nx = 1".into()),
        (model("gpt-b"), "#:schema x\n[tui]\n", "#:schema x\nmodel = \"gpt-b\"\n[tui]\n".into()),
        (model("gpt-b"), "\u{feff}a = [\r\n  1,\r\n] # c\r\n\r\n[[b]]\r\n", "\u{feff}a = [\r\n  1,\r\n] # c\r\nmodel = \"gpt-b\"\r\n\r\n[[b]]\r\n".into()),
        (subagents("gpt-b"), "a = 1", "a = 1\n\n[agents]\ndefault_subagent_model = \"gpt-b\"".into()),
        (subagents("gpt-b"), "agents.max = 1\nz = 2\n", "agents.max = 1\nagents.default_subagent_model = \"gpt-b\"\nz = 2\n".into()),
        (subagents("gpt-b"), "[agents.a]\nx = 1\n", "[agents.a]\nx = 1\n\n[agents]\ndefault_subagent_model = \"gpt-b\"\n".into()),
        (subagents("gpt-b"), "[agents.a]\n[ agents ] # c\n", "[agents.a]\n[ agents ] # c\ndefault_subagent_model = \"gpt-b\"\n".into()),
        (subagents("gpt-b"), "agents = {}\n", "agents = {default_subagent_model = \"gpt-b\"}\n".into()),
        (server_limit(), "[mcp_servers.my-docs]\n  url = 'x'\n[mcp_servers.my-docs.env]\n", "[mcp_servers.my-docs]\n  url = 'x'\n  tool_timeout_sec = 30\n[mcp_servers.my-docs.env]\n".into()),
        (server_limit(), "[mcp_servers]\n'my docs'.url = 'x'\n", "[mcp_servers]\n'my docs'.url = 'x'\n\"my docs\".tool_timeout_sec = 30\n".into()),
        (Lever::NoEditor, "[shell_environment_policy]\nset = { A = '}' }\n", "[shell_environment_policy]\nset = { A = '}', GIT_EDITOR = \"true\", GIT_TERMINAL_PROMPT = \"0\" }\n".into()),
        (Lever::NoEditor, "", format!("[shell_environment_policy.set]\n{policy}")),
    ];
    for (lever, before, after) in cases {
        let user = User::with(CONFIG, before);
        user.set("a1", CODEX, &lever);
        assert_eq!(user.read(CONFIG), after);
        user.unset("a1");
        assert_eq!(user.read(CONFIG), before);
    }
}

#[test]
fn neither_the_diff_nor_the_record_has_the_users_other_text() {
    let command = format!("notify-send {MARKER}");
    let handler = json!({ "type": "command", "command": command });
    let json = json!({ "model": "opus", "env": { "KEY": MARKER }, "hooks": { "Stop": [{ "hooks": [handler] }] } });
    let toml = format!(
        "model = 'gpt-old' # {MARKER} q\nmcp_servers = {{ {MARKER} = {{ env.KEY = '{MARKER} q' }} }}"
    );
    let of_server = Lever::ServerLimit {
        server: MARKER.into(),
        ms: Millis::new(5_000),
    };
    for (host, lever, shown) in [
        (CLAUDE_CODE, model("claude-sonnet-5"), r#""model":"opus""#),
        (CLAUDE_CODE, Lever::NoEditor, r#""GIT_PAGER": "cat""#),
        (
            CLAUDE_CODE,
            in_background(HookEvent::Stop, &command),
            r#""async": true"#,
        ),
        (CODEX, model("gpt-new"), "-model = 'gpt-old'"),
        (CODEX, of_server, "tool_timeout_sec = 5"),
    ] {
        let user = User::with(CLAUDE, json.to_string());
        write(&user.path(CONFIG), &toml);
        let plan = user.plan_set("a1", host, &lever).unwrap();
        let diff = plan.diff();
        assert_has(&diff, &[shown]);
        plan.write().unwrap();
        let undo = user.settings.plan_unset("a1").unwrap().diff();
        for text in [diff, undo, user.read(RECORD)] {
            assert!(!text.contains(MARKER) && !text.contains(" q"), "{text}");
        }
        assert!(
            !user
                .read(RECORD)
                .contains(user.sandbox.home.to_str().unwrap())
        );
    }
}

#[test]
fn a_file_that_is_unclear_is_refused() {
    #[rustfmt::skip]
    let cases = [
        (CLAUDE_CODE, CLAUDE, Lever::LongCache, "{ // zebra4711\n}", "not strict JSON"),
        (CLAUDE_CODE, CLAUDE, Lever::LongCache, "[]", "not an object"),
        (CLAUDE_CODE, CLAUDE, Lever::NoEditor, r#"{"env": "zebra4711"}"#, r#""env" is not an object"#),
        (CLAUDE_CODE, CLAUDE, model("claude-b"), r#"{"model": "a", "model": "c"}"#, "twice"),
        (CLAUDE_CODE, CLAUDE, model("claude-b"), r#"{"model": "\u0061"}"#, "keeps no copy"),
        (CLAUDE_CODE, CLAUDE, model("claude-b"), r#"{"model": "zebra4711 of mine"}"#, "keeps no copy"),
        (CODEX, CONFIG, model("gpt-b"), "a = 1\nzebra4711", "not valid TOML at line 2"),
        (CODEX, CONFIG, subagents("gpt-b"), "agents = 1", r#""agents" is not a table"#),
        (CODEX, CONFIG, subagents("gpt-b"), "[[agents]]", r#""agents" is not a table"#),
        (CODEX, CONFIG, Lever::LongCache, "", "nothing that Tooltime can write"),
    ];
    for (host, file, lever, content, expected) in cases {
        let user = User::with(file, content);
        let refusal = user
            .plan_set("a1", host, &lever)
            .err()
            .expect(content)
            .to_string();
        assert_has(&refusal, &[expected]);
        assert!(!refusal.contains(MARKER), "{refusal}");
    }
}

#[test]
fn a_value_that_the_user_has_changed_stays_and_so_does_what_they_have_added() {
    let user = User::with(CONFIG, "model = 'gpt-a'\n");
    user.set("a1", CODEX, &model("gpt-b"));
    user.set("a2", CODEX, &Lever::NoEditor);
    let edited = user
        .read(CONFIG)
        .replace("\"gpt-b\"", "\"gpt-c\"")
        .replace("\"true\"", "\"true\" # why")
        + "CI = '1'\n";
    write(&user.path(CONFIG), edited);

    assert_has(&user.unset("a1"), &["model has been changed since"]);
    assert_eq!(user.unset("a2"), "");
    assert_eq!(
        user.read(CONFIG),
        "model = \"gpt-c\"\n\n[shell_environment_policy.set]\n# why\nCI = '1'\n"
    );
    assert!(!user.path(RECORD).exists());
}

#[test]
fn two_changes_of_one_setting_come_out_in_either_order() {
    for (first, second, between) in [("a1", "a2", "\"gpt-c\""), ("a2", "a1", "\"gpt-b\"")] {
        let user = User::with(CONFIG, "model = 'gpt-a'");
        user.set("a1", CODEX, &model("gpt-b"));
        user.set("a2", CODEX, &model("gpt-c"));
        user.unset(first);
        assert_eq!(user.read(CONFIG), format!("model = {between}"));
        user.unset(second);
        assert_eq!(user.read(CONFIG), "model = 'gpt-a'");
    }
}

#[test]
fn a_choice_that_the_user_made_between_two_changes_is_given_back() {
    let user = User::with(CONFIG, "model = 'gpt-a'");
    user.set("a1", CODEX, &model("gpt-b"));
    write(&user.path(CONFIG), "model = 'gpt-mine'");
    user.set("a2", CODEX, &model("gpt-b"));
    assert_has(&user.unset("a1"), &["a2 has set it again"]);
    user.unset("a2");
    assert_eq!(user.read(CONFIG), "model = 'gpt-mine'");
}

#[test]
fn an_id_keeps_its_value_for_as_long_as_that_holds() {
    let user = User::new();
    user.set("a1", CODEX, &compact_at(100_000));
    assert!(
        user.plan_set("a1", CODEX, &compact_at(200_000))
            .unwrap()
            .is_empty()
    );

    write(
        &user.path(CONFIG),
        "model_auto_compact_token_limit = 50_000\n",
    );
    user.set("a1", CODEX, &compact_at(200_000));
    assert_eq!(
        user.read(CONFIG),
        "model_auto_compact_token_limit = 200000\n"
    );
    user.unset("a1");
    assert_eq!(
        user.read(CONFIG),
        "model_auto_compact_token_limit = 50_000\n"
    );
}

#[test]
fn a_hook_is_found_again_after_it_has_moved() {
    let group = |command: &str| json!({ "hooks": [{ "type": "command", "command": command }] });
    let user = User::with(
        CLAUDE,
        json!({ "hooks": { "Stop": [group("say done")] } }).to_string(),
    );
    user.set(
        "a1",
        CLAUDE_CODE,
        &in_background(HookEvent::Stop, "say done"),
    );
    let mut other = group("say more");
    other["hooks"][0]["async"] = true.into();
    let ours = user.json(CLAUDE)["hooks"]["Stop"][0].take();
    write(
        &user.path(CLAUDE),
        json!({ "hooks": { "Stop": [other, ours] } }).to_string(),
    );

    user.unset("a1");
    assert_eq!(
        user.json(CLAUDE)["hooks"]["Stop"],
        json!([other, group("say done")])
    );
}

#[test]
fn an_undo_leaves_the_settings_of_another_account_alone() {
    let user = User::new();
    user.set("a1", CODEX, &model("gpt-b"));
    write(&user.path("~/work/config.toml"), "model = \"gpt-b\"\n");
    let at_work = settings_with([
        ("HOME", user.path("~/")),
        ("TOOLTIME_HOME", user.path("~/state/tooltime")),
        ("CODEX_HOME", user.path("~/work")),
    ]);
    let plan = at_work.plan_unset("a1").unwrap();
    assert!(plan.is_empty());
    assert_has(
        &plan.notes().concat(),
        &["another config.toml", "it was not set"],
    );

    // Applied in both, it takes an undo in each.
    let applied = Applied {
        project: None,
        ..record("a1")
    };
    at_work
        .plan_set(CODEX, &model("gpt-c"), applied)
        .unwrap()
        .write()
        .unwrap();
    assert_has(&user.unset("a1"), &["stays applied there"]);
    assert!(user.is_applied("a1") && !user.path(CONFIG).exists());
    at_work.plan_unset("a1").unwrap().write().unwrap();
    assert_eq!(user.read("~/work/config.toml"), "model = \"gpt-b\"\n");
    assert!(!user.is_applied("a1"));
}

#[test]
fn applying_a_change_for_another_account_does_not_reorder_those_of_the_first() {
    for order in [["a1", "b2"], ["b2", "a1"]] {
        let user = User::with(CONFIG, "model = 'gpt-a'");
        user.set("a1", CODEX, &model("gpt-b"));
        user.set("b2", CODEX, &model("gpt-c"));
        let at_work = settings_with([
            ("HOME", user.path("~/")),
            ("TOOLTIME_HOME", user.path("~/state/tooltime")),
            ("CODEX_HOME", user.path("~/work")),
        ]);
        let applied = Applied {
            project: None,
            ..record("a1")
        };
        at_work
            .plan_set(CODEX, &model("gpt-b"), applied)
            .unwrap()
            .write()
            .unwrap();
        order.iter().for_each(|id| drop(user.unset(id)));
        assert_eq!(user.read(CONFIG), "model = 'gpt-a'");
    }
}

#[test]
fn the_users_value_comes_back_after_two_changes_took_turns_at_one_key() {
    for order in [["a1", "b2"], ["b2", "a1"]] {
        let user = User::with(CLAUDE, r#"{"autoCompactWindow": 500000}"#);
        for (id, tokens) in [("a1", 100_000), ("b2", 200_000), ("a1", 100_000)] {
            user.set(id, CLAUDE_CODE, &compact_at(tokens));
        }
        order.iter().for_each(|id| drop(user.unset(id)));
        assert_eq!(user.read(CLAUDE), r#"{"autoCompactWindow": 500000}"#);
    }
}

#[test]
fn an_undo_warns_of_a_hook_that_was_changed_while_it_ran_in_the_background() {
    let command = "log.sh >/dev/null || true";
    let hooks =
        json!({ "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": command }] }] } });
    let user = User::with(CLAUDE, hooks.to_string());
    user.set("a1", CLAUDE_CODE, &in_background(HookEvent::Stop, command));
    write(
        &user.path(CLAUDE),
        user.read(CLAUDE).replace(command, "gate.sh"),
    );
    assert_has(&user.unset("a1"), &["it cannot block"]);
}

#[test]
fn a_record_whose_earlier_value_is_no_word_is_not_read() {
    let user = User::with(CONFIG, "model = 'gpt-a'");
    user.set("a1", CODEX, &model("gpt-b"));
    write(
        &user.path(RECORD),
        user.read(RECORD)
            .replace("'gpt-a'", r"'gpt-a'\nsandbox_mode = 'x'"),
    );
    assert_has(
        &user.settings.plan_unset("a1").err().unwrap().to_string(),
        &["not a record"],
    );
}

/// Applies each lever that a step names, or undoes it if it is applied. At the end it undoes what is left.
fn toggle(user: &User, host: Agent, levers: &[Lever], steps: &[usize]) {
    for &step in steps {
        let id = step.to_string();
        if user.is_applied(&id) {
            user.unset(&id);
        } else {
            user.set(&id, host, &levers[step]);
        }
    }
    for change in user.settings.applied().unwrap() {
        user.unset(&change.id);
    }
}

fn toml_file() -> impl Strategy<Value = String> {
    let one_of = |parts: &[&'static str]| prop::sample::select(parts.to_vec());
    #[rustfmt::skip]
    let parts = (
        one_of(&["", "\u{feff}", "\n", "#:schema x\n", "# Mine\n\n"]),
        one_of(&["", "model='gpt-6-a'\n", "  model = \"gpt-6-a\"\t# c\nnotes = '''\n[tui]\n'''\n", "model_auto_compact_token_limit = 50_000\n"]),
        one_of(&["", "tui.animations = false\n", "tui = { }\n", "tui = {notifications=false,x=1}\n", "[tui]\n", "\n[tui.nux]\n\"a.b\" = 1\n"]),
        one_of(&["", "[shell_environment_policy]\nset = {}\n", "[shell_environment_policy]\nset.GIT_EDITOR = 'vi'\n\n", "[[skills.config]]\npath = 'x'\n# End\n"]),
        any::<[bool; 2]>(),
    );
    parts.prop_map(|(start, keys, tui, end, [is_crlf, is_cut])| {
        let text = [start, keys, tui, end].concat();
        let text = text.strip_suffix('\n').filter(|_| is_cut).unwrap_or(&text);
        text.replace('\n', if is_crlf { "\r\n" } else { "\n" })
    })
}

fn json_file() -> impl Strategy<Value = &'static str> {
    prop::sample::select(vec![
        "",
        "{ }",
        r#"{"env":{},"model":"opus","autoCompactWindow":"auto"}"#,
        "\u{feff}{\r\n\t\"env\": {\r\n\t\t\"GIT_PAGER\" : \"less\"\r\n\t},\r\n\t\"modelSettings\": {\r\n\t}\r\n}",
        "{\n    \"defaultThinkingLevel\": \"high\",\n    \"promptCacheTtl\": \"5m\"\n}\n\n",
    ])
}

proptest! {
    #![proptest_config(testkit::seeded(48))]

    #[test]
    fn toml_gets_its_old_bytes_back_in_any_order(
        file in prop::option::weighted(0.9, toml_file()),
        steps in prop::collection::vec(0..7usize, 1..12),
    ) {
        let levers = [
            model("gpt-6-b"), model("gpt-6-c"), subagents("gpt-6-b"), compact_at(100_000), compact_at(400_000),
            Lever::NoEditor, Lever::Notify,
        ];
        let user = User::new();
        file.inspect(|text| write(&user.path(CONFIG), text));
        let before = user.everything();
        toggle(&user, CODEX, &levers, &steps);
        prop_assert_eq!(user.everything(), before);
    }

    #[test]
    fn json_gets_its_old_bytes_back_in_any_order_also_beside_tooltimes_hooks(
        file in prop::option::of(json_file()),
        steps in prop::collection::vec(0..7usize, 1..12),
        hooks_come_first in any::<bool>(),
    ) {
        let levers = [
            effort("claude-opus-5-6", Effort::High), effort("claude-opus-5-6", Effort::Low), model("claude-sonnet-5"),
            subagents("claude-sonnet-5"), compact_at(150_000), Lever::LongCache, Lever::NoEditor,
        ];
        let user = User::new();
        file.inspect(|text| write(&user.path(CLAUDE), text));
        let before = user.everything();
        let host = hooked(CLAUDE_CODE);
        let set_up = || user.settings.plan_setup(host, Path::new("/bin/tooltime"), false).unwrap().write().unwrap();
        let take_down = || user.settings.plan_remove_setup(host, false).unwrap().write().unwrap();

        if hooks_come_first {
            set_up();
            user.set("first", CLAUDE_CODE, &levers[6]);
            take_down();
            toggle(&user, CLAUDE_CODE, &levers, &steps);
        } else {
            user.set("first", CLAUDE_CODE, &levers[6]);
            set_up();
            toggle(&user, CLAUDE_CODE, &levers, &steps);
            take_down();
        }
        prop_assert_eq!(user.everything(), before);
    }
}

#[test]
fn a_file_that_was_made_for_two_levers_goes_with_the_last() {
    let user = User::new();
    let before = user.everything();
    toggle(
        &user,
        PI,
        &[Lever::NoEditor, effort("big", Effort::Low)],
        &[0, 1],
    );
    assert_eq!(user.everything(), before);
}
