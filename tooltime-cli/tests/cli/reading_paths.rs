use tooltime_remote::Envelope;

use super::*;

#[test]
fn files_are_known_by_content_and_count_once() {
    let sandbox = Sandbox::default();
    let transcript = pi_transcript("session", &sandbox.project, "2026-03-01T10:00:00Z");
    for (name, content) in [
        ("a.txt", &transcript),
        ("copy.jsonl", &transcript),
        ("traces", &json_lines(&fixed_history(2))),
    ] {
        write(&sandbox.project.join("in").join(name), content);
    }
    write(&sandbox.project.join("in/README.md"), "Not history");
    let run = run(&sandbox, "--format json in in/traces ./in/a.txt");
    assert_eq!(
        (&run.json()["taskCount"], run.err.as_str(), run.code),
        (&json!(3), "", Some(0))
    );
}

#[test]
fn envelopes_read_however_a_receiver_kept_them() {
    let (sandbox, traces) = (Sandbox::default(), fixed_history(3));
    let envelopes: Vec<_> = traces
        .iter()
        .map(|trace| Envelope::new(trace, trace.completed_at))
        .collect();
    let lines = json_lines(&envelopes);
    let forms = [
        format!("\u{feff}{}", lines.replace('\n', "\r\n")),
        lines.repeat(2),
        lines.replace('\n', ""),
        format!("[\n{}\n]", lines.trim().replace('\n', ",\n")),
        envelopes
            .iter()
            .map(|envelope| format!("{:#}\n", json!(envelope)))
            .collect(),
    ];
    for form in forms {
        write(&sandbox.project.join("received"), form);
        let figures = report(&sandbox, "received");
        assert_eq!(
            (&figures["taskCount"], &figures["skippedLines"]),
            (&json!(3), &json!(0))
        );
    }
    write(&sandbox.project.join("stored"), json_lines(&traces[..2]));
    assert_eq!(report(&sandbox, "received stored")["taskCount"], 3);
    write(
        &sandbox.project.join("received"),
        lines.replace("Z\"", "+00:00\""),
    );
    assert_has(&run(&sandbox, "received").err, &["envelope.sentAt"]);
}

#[test]
fn a_bad_file_is_named_with_its_cause_and_the_run_goes_on() {
    let sandbox = Sandbox::default();
    write(
        &sandbox.project.join("good"),
        json_lines(&fixed_history(1)) + "{\"torn\n",
    );
    write(&sandbox.project.join("notes"), MARKER);
    copy_fixture("codex/no-timestamps.jsonl", &sandbox.project.join("old"));
    let run = run(&sandbox, "report --format json missing notes old good");
    assert_eq!((run.code, &run.json()["taskCount"]), (Some(1), &json!(1)));
    assert!(run.json()["skippedLines"].as_u64() >= Some(1) && !run.err.contains(MARKER));
    assert_has(
        &run.err,
        &[
            "missing: No such file",
            "notes: not a Pi",
            "old: ",
            "timestamps",
        ],
    );
}

#[test]
fn an_export_reads_back_as_the_same_report() {
    let sandbox = home_with_history();
    write(
        &sandbox.project.join("exported"),
        run(&sandbox, "export").out,
    );
    assert_eq!(report(&sandbox, "exported"), report(&sandbox, ""));
}

#[test]
fn a_task_counts_once_under_another_session_id_or_none() {
    let sandbox = Sandbox::default();
    let file = |name: &str, content| write(&sandbox.project.join(name), content);
    file(
        "fork",
        pi_transcript("fork", &sandbox.project, "2026-03-01T10:00:00Z"),
    );
    file(
        "later",
        pi_transcript("later", &sandbox.project, "2026-03-01T10:00:02Z"),
    );
    let mut live =
        tooltime_core::TaskTrace::from_json(run(&sandbox, "export fork").out.as_bytes()).unwrap();
    (live.session_id, live.started_at) = (
        Id::new("parent").unwrap(),
        live.started_at - Millis::new(30),
    );
    file(
        "received",
        json_lines(&[Envelope::new(&live, live.completed_at)]),
    );
    file("stored", json_lines(&[live]));
    for (paths, tasks) in [
        ("fork stored", 1),
        ("fork received", 1),
        ("later stored", 2),
        ("later received", 2),
    ] {
        assert_eq!(report(&sandbox, paths)["taskCount"], tasks, "{paths}");
    }
}

#[test]
fn a_first_line_torn_at_a_bracket_costs_no_other() {
    let sandbox = Sandbox::default();
    write(
        &sandbox.project.join("torn"),
        "[1,2]}]}\n".to_owned() + &json_lines(&fixed_history(2)),
    );
    let figures = report(&sandbox, "torn");
    assert_eq!(
        (&figures["taskCount"], &figures["skippedLines"]),
        (&json!(2), &json!(1))
    );
}

#[test]
fn nothing_read_gives_the_reason_and_no_rules() {
    let sandbox = Sandbox::default();
    copy_fixture("pi/basic.jsonl", &sandbox.project.join("pi"));
    assert_has(
        &run(&sandbox, "--host codex pi").out,
        &["--host leaves out"],
    );
    assert_eq!(run(&sandbox, "prompt missing").out, "");
}

#[test]
fn a_host_that_records_no_approval_or_request_gets_a_caveat_for_each() {
    let sandbox = Sandbox::default();
    copy_fixture("gemini/basic.jsonl", &sandbox.project.join("one.jsonl"));
    assert_eq!(
        report(&sandbox, "one.jsonl --until 2026-03-02T09:30")["caveats"]
            .as_array()
            .unwrap()[1..],
        [
            json!({ "kind": "bounded-calls", "callCount": 3, "callMs": 14_000 }),
            json!({ "kind": "bounded-turns", "taskCount": 1, "modelMs": 10_900 })
        ]
    );
}

#[test]
fn a_subagent_of_gemini_counts_once_with_its_session_and_also_without_it() {
    let sandbox = Sandbox::default();
    let chats = sandbox.home.join(".gemini/tmp/shop/chats");
    let helper = "gemini-rewrites/helper.jsonl";
    copy_fixture(&format!("gemini/{helper}"), &chats.join(helper));
    write(&chats.with_file_name(".project_root"), "/home/dev/shop");
    assert_eq!(report(&sandbox, "--all")["callCount"], 2);

    let session = chats.join("session-1.jsonl");
    copy_fixture("gemini/rewrites.jsonl", &session);
    for arguments in ["--all", session.to_str().unwrap()] {
        let last = report(&sandbox, &format!("{arguments} --since 2026-03-02T11:00"));
        assert_eq!(json!([last["taskCount"], last["callCount"]]), json!([1, 3]));
    }
}
