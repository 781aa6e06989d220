use super::*;

#[test]
fn it_takes_this_project_or_all_and_writes_nothing() {
    let sandbox = home_with_history();
    let files = || walkdir::WalkDir::new(&sandbox.home).into_iter().count();
    let before = files();
    assert_eq!(report(&sandbox, "")["taskCount"], 3);
    assert_eq!(report(&sandbox, "--all")["taskCount"], 4);
    assert_eq!(files(), before);
}

#[test]
fn it_looks_where_each_host_keeps_its_history() {
    let sandbox = Sandbox::default();
    let hosts = |run: Run| {
        run.json()["breakdowns"][0]["groups"]
            .as_array()
            .unwrap()
            .len()
    };
    let arguments = ["--all", "--format", "json", "--by", "host"];
    copy_fixture("pi/basic.jsonl", &sandbox.home.join("p/sessions/a/b.jsonl"));
    copy_fixture(
        "claude-code/basic.jsonl",
        &sandbox.home.join("c/projects/a/b.jsonl"),
    );
    copy_fixture(
        "codex/basic.jsonl",
        &sandbox.home.join("x/archived_sessions/b.jsonl"),
    );
    assert_eq!(hosts(Run::of(program(&sandbox).args(arguments))), 0);

    let moved = [
        ("PI_CODING_AGENT_DIR", "~/p"),
        ("CLAUDE_CONFIG_DIR", "../c"),
        ("CODEX_HOME", "../x"),
    ];
    assert_eq!(
        hosts(Run::of(program(&sandbox).args(arguments).envs(moved))),
        3
    );
    assert_eq!(
        hosts(Run::of(
            program(&sandbox)
                .args(arguments)
                .args(["--host", "claude,codex"])
                .envs(moved)
        )),
        2
    );

    std::fs::rename(sandbox.home.join("c"), sandbox.home.join(".claude")).unwrap();
    copy_fixture(
        "codex/basic.jsonl",
        &sandbox.home.join(".codex/sessions/2026/03/b.jsonl"),
    );
    assert_eq!(hosts(Run::of(program(&sandbox).args(arguments))), 2);
}

#[test]
fn filters_choose_tasks_by_their_start_in_local_time() {
    let sandbox = home_with_history();
    let cases = [
        ("--since 2026-03-02", 2),
        ("--until 2026-03-02", 2),
        ("--until 2026-03-02T12:00", 1),
        ("--session day1", 1),
    ];
    for (filter, count) in cases.into_iter().chain([
        ("--since 12h", 0),
        ("--since 9000d --until 1w", 3),
        ("--host codex", 0),
    ]) {
        assert_eq!(report(&sandbox, filter)["taskCount"], count, "{filter}");
    }
    // Two hours east, the last task falls on the next day.
    let east = Run::of(program(&sandbox).env("TZ", "EET-2").args([
        "--since",
        "2026-03-04",
        "--by",
        "day",
    ]));
    assert_has(&east.out, &["1 task,", "\n  2026-03-04"]);
}

#[test]
fn bad_arguments_say_what_would_work() {
    let sandbox = Sandbox::default();
    let cases = [
        ("--since yesterday", "12h, 7d or 2w"),
        ("--since 2026-02-30", "2026-08-05"),
        ("--since 1d --until 7d", "earlier than"),
        ("--host cursor", "claude-code"),
        ("--format json findings", "after the command"),
    ];
    for (arguments, hint) in cases {
        let run = run(&sandbox, arguments);
        assert_eq!((run.code, run.out.as_str()), (Some(2), ""));
        assert_has(&run.err, &[hint]);
    }
}

#[test]
fn an_empty_report_says_why_and_status_says_where() {
    let sandbox = Sandbox::default();
    assert_has(&run(&sandbox, "").out, &["No history of Pi"]);
    plant_transcript(
        &sandbox,
        "other",
        "/home/dev/blog".as_ref(),
        "2026-03-09T10:00:00Z",
    );
    assert_has(&run(&sandbox, "").out, &["--all"]);
    assert_has(
        &run(&sandbox, "--all --since 1d").out,
        &["since 1d ago", "2026-03-09."],
    );

    sandbox.plant("stored.jsonl", &fixed_history(2));
    let status = run(&sandbox, "status")
        .out
        .replace(sandbox.home.to_str().unwrap(), "~");
    testkit::with_snapshots(|| insta::assert_snapshot!("cli_status", status));
}

#[test]
fn the_store_beats_a_transcript_which_still_gives_the_commands() {
    let sandbox = home_with_history();
    let mut stored =
        tooltime_core::TaskTrace::from_json(run(&sandbox, "export --session day2").out.as_bytes())
            .unwrap();
    (stored.task_id, stored.dropped_call_count) = (Id::new("live").unwrap(), 100);
    stored.mode = Some(tooltime_core::Mode::Analytics);
    stored.started_at = stored.started_at - Millis::new(30);
    sandbox.plant("live.jsonl", &[stored]);

    let figures = report(&sandbox, "--show-commands");
    assert_eq!(
        (&figures["taskCount"], &figures["callCount"]),
        (&json!(3), &json!(106))
    );
    assert_eq!(figures["slowestCommands"][0]["callCount"], 6);
    assert_eq!(
        run(&sandbox, "compare --format json").json()["cohorts"][1]["taskCount"],
        1
    );
}

#[test]
fn no_retention_or_cap_applies_and_the_thresholds_do() {
    let sandbox = home_with_history();
    sandbox.plant("old.jsonl", &fixed_history(20));
    sandbox.configure(
        json!({ "retentionDays": 1, "maxTasks": 10, "minTasks": 100, "includeBaselineGuidance": false }),
    );
    assert_eq!(report(&sandbox, "")["taskCount"], 23);
    let prompt = run(&sandbox, "prompt").out;
    assert!(
        prompt.starts_with("What commands cost"),
        "no Guidance Rule is above the notes: {prompt}"
    );
}

/// Release 1.0 exported these traces from the transcripts in `fixtures`, and reported these totals.
#[test]
fn a_store_of_release_1_0_opens_with_the_same_totals() {
    let (sandbox, folder) = (Sandbox::default(), testkit::fixture("store-1.0"));
    let totals: Value =
        serde_json::from_slice(&std::fs::read(folder.join("totals.json")).unwrap()).unwrap();
    let arguments = ["--all", "--format", "json"];
    let figures = Run::of(
        program(&sandbox)
            .env("PI_CODING_AGENT_DIR", &folder)
            .args(arguments),
    )
    .json();
    for (key, total) in totals.as_object().unwrap() {
        assert_eq!(&figures[key], total, "{key}");
    }
}

#[test]
fn a_project_is_chosen_by_name_from_anywhere() {
    let sandbox = home_with_history();
    assert_eq!(report(&sandbox, "--project blog")["taskCount"], 1);
    assert_has(
        &run(&sandbox, "--project blgo").err,
        &["the projects are blog, shop-"],
    );
}

#[test]
fn an_empty_range_says_which_dates_exist() {
    let text = run(&home_with_history(), "--since 2026-04-01")
        .out
        .replace('\n', " ");
    assert_has(&text, &["runs from 2026-03-01 to 2026-03-03."]);
}

#[test]
fn status_and_the_report_tell_of_a_host_that_has_moved_on() {
    let sandbox = Sandbox::default();
    let transcript = pi_transcript("new", &sandbox.project, "2026-03-01T10:00:00Z");
    let unknown =
        json_lines(&[json!({ "type": "tool_call_v2", "timestamp": "2026-03-01T10:02:00Z" })]);
    let transcript = transcript.replacen('{', r#"{"version":9,"#, 1) + &unknown;
    write(&sandbox.agent_dir.join("sessions/new.jsonl"), transcript);
    assert_has(
        &run(&sandbox, "status").out,
        &[
            "format 9 is newer than any tested",
            "1 transcript of pi has work",
        ],
    );
    assert_has(
        &report(&sandbox, "")["caveats"].to_string(),
        &["untested-host", "unread-work"],
    );
}

#[test]
fn findings_are_of_the_tasks_that_coach_mode_looks_at() {
    let sandbox = Sandbox::default();
    let plant = |days: u32| {
        let start = Timestamp::from(std::time::SystemTime::now()) - Millis::from_days(days);
        plant_transcript(
            &sandbox,
            &format!("s{days}"),
            &sandbox.project,
            &start.to_string(),
        );
    };
    let findings = |flags| {
        let run = run(&sandbox, &format!("findings --format json {flags}"));
        (
            run.json()["findings"][0]["taskCount"].as_u64().unwrap(),
            run.err.contains("all the project's tasks"),
        )
    };
    (40..=41).for_each(plant);
    assert_eq!(findings(""), (2, true));
    (1..=12).for_each(plant);
    assert_eq!(
        [findings(""), findings("--since 60d")],
        [(12, false), (14, false)]
    );
    sandbox.configure(json!({ "maxTasks": 10 }));
    assert_eq!(findings(""), (10, false));
}

#[test]
fn it_reads_the_folders_of_xcode_and_of_a_packaged_desktop_app() {
    let packaged = "AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude";
    for (fixture, folder) in [
        (
            "claude-code",
            "Library/Developer/Xcode/CodingAssistant/ClaudeAgentConfig/projects",
        ),
        (
            "codex",
            "Library/Developer/Xcode/CodingAssistant/codex/sessions",
        ),
        (
            "claude-code",
            &format!("{packaged}/local-agent-mode-sessions/a/b/c/.claude/projects"),
        ),
    ] {
        let sandbox = Sandbox::default();
        let file = sandbox.home.join(folder).join("a/b.jsonl");
        copy_fixture(&format!("{fixture}/basic.jsonl"), &file);
        assert_ne!(report(&sandbox, "--all")["taskCount"], 0, "{folder}");
    }
}

#[test]
fn it_names_a_second_config_directory_and_reads_it_only_when_told() {
    let sandbox = Sandbox::default();
    let second = sandbox.home.join(".claude-work");
    copy_fixture(
        "claude-code/basic.jsonl",
        &second.join("projects/a/b.jsonl"),
    );
    let unasked = run(&sandbox, "--all --format json");
    assert_eq!(
        (unasked.code, &unasked.json()["taskCount"]),
        (Some(0), &json!(0))
    );
    for hint in [unasked.err, run(&sandbox, "status").out] {
        assert_has(&hint, &[".claude-work", "CLAUDE_CONFIG_DIR"]);
    }

    let told = Run::of(
        program(&sandbox)
            .arg("--all")
            .env("CLAUDE_CONFIG_DIR", &second),
    );
    assert_eq!(told.err, "");
    assert_eq!(run(&sandbox, "--all --host codex").err, "");
}
