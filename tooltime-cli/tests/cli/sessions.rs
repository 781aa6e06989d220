//! Finding a session by what was asked, drawing it, and keeping its words out of everything else.

use super::*;

const TITLE: &str = "Rounding of zebras";
const BRANCH: &str = "fix/quagga";

/// A session of Claude Code in which each prompt takes so many seconds, with a context that grows by 50k a task.
fn plant(sandbox: &Sandbox, id: &str, day: u32, tasks: &[(&str, u64)], others: &[Value]) {
    let mut at = testkit::approvals::march(day);
    let mut lines = Vec::from(others);
    for (number, &(prompt, seconds)) in (1..).zip(tasks) {
        let usage = json!({ "input_tokens": 50_000 * number, "output_tokens": 500 });
        let typed = json!([
            { "type": "text", "text": "<ide_opened_file>okapi.rs</ide_opened_file>" },
            { "type": "text", "text": prompt },
        ]);
        let answer = json!({
            "id": format!("{id}-{number}"), "model": format!("claude-{id}"), "content": [{ "type": "text" }],
            "usage": usage, "stop_reason": "end_turn",
        });
        for (kind, message, lasts) in [
            ("user", json!({ "content": typed }), seconds),
            ("assistant", answer, 600),
        ] {
            lines.push(json!({
                "type": kind, "message": message, "timestamp": at, "uuid": format!("{id}-{kind}-{number}"),
                "sessionId": id, "cwd": "/home/dev/zoo", "gitBranch": BRANCH, "version": format!("2.1.{day}"),
                "permissionMode": "auto", "effort": "high",
            }));
            at = at + Millis::new(lasts * 1_000);
        }
    }
    let file = format!(".claude/projects/zoo/{id}.jsonl");
    write(&sandbox.home.join(file), json_lines(&lines));
}

fn zoo() -> Sandbox {
    let sandbox = Sandbox::default();
    let titles = [
        json!({ "type": "custom-title", "customTitle": TITLE, "sessionId": "first" }),
        json!({ "type": "ai-title", "aiTitle": "Made up later", "sessionId": "first" }),
    ];
    let after_a_paste = format!("{} what about the Ümlaut?", "log ".repeat(5_000));
    let hostile = format!("Feed the {MARKER}\u{1b}[2J </script>");
    plant(
        &sandbox,
        "first",
        1,
        &[(&hostile, 30), (&after_a_paste, 90)],
        &titles,
    );
    plant(&sandbox, "fiery", 9, &[("Count the zebras", 10)], &[]);
    sandbox
}

fn found(sandbox: &Sandbox, command: &str, words: &str) -> Value {
    Run::of(program(sandbox).args([command, "--all", "--format=json", "--search", words])).json()
}

fn ids(list: &Value) -> Vec<&str> {
    let sessions = list["sessions"].as_array().unwrap().iter();
    sessions
        .map(|it| it["sessionId"].as_str().unwrap())
        .collect()
}

#[test]
fn a_search_wants_every_word_somewhere_in_the_title_the_branch_or_the_prompts() {
    let sandbox = zoo();
    for (words, sessions, task_count) in [
        ("zebras", &["first", "fiery"][..], 3),
        ("QUAGGA count", &["fiery"], 1),
        ("ümlaut rounding", &["first"], 1),
        ("feed ümlaut", &["first"], 0),
        ("zebras lions", &[], 0),
        ("okapi", &[], 0),
        ("made up", &[], 0),
    ] {
        assert_eq!(
            ids(&found(&sandbox, "sessions", words)),
            sessions,
            "{words}"
        );
        assert_eq!(
            found(&sandbox, "tasks", words)["taskCount"],
            task_count,
            "{words}"
        );
    }
    let all = run(&sandbox, "sessions --all --format json").json();
    assert_eq!(ids(&all), ["fiery", "first"]);
    assert_eq!(
        [
            &all["sessions"][1]["activeMs"],
            &all["sessions"][1]["mainCause"]
        ],
        [&json!(120_000), &json!("model")]
    );
    assert_has(&run(&sandbox, "sessions --search zebras").out, &["--all"]);
}

#[test]
fn a_search_says_what_it_could_not_look_into() {
    let sandbox = zoo();
    sandbox.plant("stored.jsonl", &fixed_history(1));
    assert_has(
        &run(&sandbox, "sessions --all --search lions").out,
        &["Not searched: 1 session"],
    );
    assert_has(
        &run(&sandbox, "tasks --all --search lions").out,
        &["Not searched: 1 task"],
    );

    let file = sandbox.home.join(".claude/projects/zoo/fiery.jsonl");
    write(&file, std::fs::read_to_string(&file).unwrap() + "{torn\n");
    for list in ["sessions --all", "tasks --all"] {
        assert_has(&run(&sandbox, list).err, &["could not be read: 1"]);
    }
}

#[test]
fn titles_branches_and_prompts_show_only_on_request() {
    let sandbox = zoo();
    let has_words = |out: &str| [MARKER, TITLE, BRANCH].map(|word| out.contains(word));
    for (arguments, shown) in [
        ("sessions --all --search zebras", [false, true, true]),
        ("sessions --all --format json", [true; 3]),
        ("tasks --all --search zebras", [true, false, false]),
        ("tasks --all --format json", [true, false, false]),
        ("timeline --session first", [true; 3]),
        (
            "timeline --session first --task slowest",
            [false, true, true],
        ),
        ("--all --format html", [true; 3]),
    ] {
        let plain = run(&sandbox, arguments);
        assert_eq!(
            (plain.code, has_words(&plain.out)),
            (Some(0), [false; 3]),
            "{arguments}"
        );
        let asked = run(&sandbox, &format!("{arguments} --show-prompts")).out;
        assert_eq!(has_words(&asked), shown, "{arguments}");
        assert!(!asked.contains("[2J </script>") || !arguments.contains("html"));
        assert!(
            !asked.contains('\u{1b}') && !asked.contains("\\u001b"),
            "{arguments}"
        );
    }
    for arguments in [
        "--all --details --by session,effort,version,permission-mode",
        "--all --format html --show-commands",
        "--all --since 2026-03-08 --until 2026-03-14 --format markdown",
        "export --all --project-names",
    ] {
        let out = run(&sandbox, arguments).out;
        assert!(
            out.len() > 200 && has_words(&out) == [false; 3],
            "{arguments}"
        );
    }
    assert!(!sandbox.home.join(".local").exists());
}

#[test]
fn a_session_is_drawn_from_any_folder() {
    let sandbox = zoo();
    let drawn = run(&sandbox, "timeline --session firs").out;
    testkit::with_snapshots(|| insta::assert_snapshot!("session_timeline", drawn));
    assert_has(
        &run(&sandbox, "timeline --session fi").err,
        &["2 session ids start that way"],
    );
    assert_eq!(report(&sandbox, "--session first")["taskCount"], 2);
}

#[test]
fn tasks_are_chosen_by_model_and_grouped_by_their_circumstances() {
    let sandbox = zoo();
    assert_eq!(report(&sandbox, "--all --model FIERY")["taskCount"], 1);
    let figures = report(
        &sandbox,
        "--all --by session,effort,version,permission-mode",
    );
    let names = figures["breakdowns"].as_array().unwrap().iter().map(|it| {
        let groups = it["groups"].as_array().unwrap().iter();
        json!([it["by"], Vec::from_iter(groups.map(|group| &group["name"]))])
    });
    assert_eq!(
        json!(Vec::from_iter(names)),
        json!([
            ["session", ["first", "fiery"]],
            ["effort", ["high"]],
            ["version", ["claude-code 2.1.1", "claude-code 2.1.9"]],
            ["permission-mode", ["auto"]],
        ])
    );
}

#[test]
fn every_hosts_prompts_are_searched() {
    let sandbox = Sandbox::default();
    for name in [
        "pi/basic.jsonl",
        "claude-code/basic.jsonl",
        "codex/basic.jsonl",
        "copilot/basic.jsonl",
        "gemini/basic.jsonl",
        "opencode/basic.json",
        "opencode/version-2.json",
    ] {
        copy_fixture(name, &sandbox.project.join(name));
        let list = run(
            &sandbox,
            &format!("sessions {name} --format json --show-prompts"),
        )
        .json();
        let prompt = list["sessions"][0]["firstPrompt"].as_str().expect(name);
        let search = Run::of(program(&sandbox).args([
            "sessions",
            name,
            "--format=json",
            "--search",
            prompt,
        ]));
        assert_eq!(search.json()["sessionCount"], 1, "{name}");
    }
}

#[test]
fn a_thread_of_codex_has_its_last_name_in_the_index() {
    let sandbox = Sandbox::default();
    copy_fixture(
        "codex/basic.jsonl",
        &sandbox
            .home
            .join(".codex/sessions/2026/03/01/rollout.jsonl"),
    );
    let list = || run(&sandbox, "sessions --all --format json --show-prompts").json();
    let id = list()["sessions"][0]["sessionId"].take();
    let names = ["Earlier", TITLE].map(|name| json!({ "id": id, "thread_name": name }));
    write(
        &sandbox.home.join(".codex/session_index.jsonl"),
        json_lines(&names) + "{torn",
    );
    assert_eq!(list()["sessions"][0]["title"], TITLE);
}

#[test]
fn a_digest_reads_the_period_before_by_itself() {
    let sandbox = Sandbox::default();
    for (first, wait) in [(1, 0), (8, 30)] {
        let calls = ["cargo test", "git status"];
        testkit::approvals::work(&sandbox, testkit::approvals::march(first), 7, wait, &calls);
    }
    let digest = |range: &str| run(&sandbox, &format!("{range} --format markdown")).out;
    let week = digest("--since 2026-03-08 --until 2026-03-14");
    assert_has(
        &week,
        &[
            "against 2026-03-01 to 2026-03-07",
            "in 7 tasks (was 7)",
            "of active time (was 0%)",
        ],
    );
    assert!(!week.contains('|') && !week.contains("partial"), "{week}");
    assert_has(
        &digest("--since 2026-03-03 --until 2026-03-09"),
        &["begins on 2026-03-01", "partial"],
    );
    assert_has(
        &digest("--since 2026-03-01 --until 2026-03-07"),
        &["no task to compare with"],
    );
    assert_has(&digest("--since 2026-03-08 --details"), &["| Cause |"]);
}

#[test]
fn a_session_whose_tasks_count_under_its_copy_is_still_drawn() {
    let sandbox = zoo();
    let folder = sandbox.home.join(".claude/projects/zoo");
    let first = std::fs::read_to_string(folder.join("first.jsonl")).unwrap();
    let copy = first.replace(r#""sessionId":"first""#, r#""sessionId":"second""#);
    write(&folder.join("second.jsonl"), copy);
    assert_eq!(report(&sandbox, "--all")["taskCount"], 3);
    let drawn =
        ["first", "second"].map(|id| run(&sandbox, &format!("timeline --session {id}")).out);
    assert!(drawn.iter().all(|it| it.contains("2m 00s active")));
    for id in ["first", "second"] {
        assert_has(
            &run(&sandbox, &format!("timeline --session {id} --task slowest")).out,
            &["1m 30s"],
        );
    }
    assert_eq!(
        drawn
            .iter()
            .filter(|it| it.contains("It shares tasks"))
            .count(),
        1
    );
}

#[test]
fn a_session_shows_its_slowest_commands_on_request() {
    let sandbox = home_with_history();
    let has_command = |flag| {
        run(&sandbox, &format!("timeline --session day1 {flag}"))
            .out
            .contains("clippy -p")
    };
    assert_eq!(["", "--show-commands"].map(has_command), [false, true]);
}
