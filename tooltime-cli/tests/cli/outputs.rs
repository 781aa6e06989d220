use super::*;

const SHOWING: [&str; 7] = [
    "report",
    "report --format json --by project",
    "report --format html --by project",
    "findings",
    "timeline",
    "export --format csv",
    "export --format perfetto",
];

#[test]
fn content_appears_only_on_request() {
    let sandbox = home_with_history();
    for arguments in SHOWING {
        let plain = run(&sandbox, arguments);
        assert!(
            plain.code == Some(0) && !plain.out.contains(MARKER) && !plain.out.contains('\x1b'),
            "{arguments}"
        );
        let shown = Run::of(
            program(&sandbox).env("COLUMNS", "120").args(arguments.split(' ')).arg("--show-commands"),
        );
        assert_has(&shown.out, &[&format!("cargo clippy -p {MARKER}")]);
    }
    for format in ["jsonl", "otlp"] {
        let run = run(&sandbox, &format!("export --show-commands --format {format}"));
        assert!(run.out.lines().count() == 3 && !run.out.contains(MARKER) && run.err.contains("no effect"));
    }
}

#[test]
fn the_text_report_names_projects_when_asked_to_group_by_them() {
    assert_has(
        &run(&home_with_history(), "--all --by project,host").out,
        &["\n  blog ", "\n  shop-", "By host"],
    );
}

#[test]
fn prompt_prints_only_the_text_to_paste() {
    let run = run(&home_with_history(), "prompt");
    assert!(run.out.starts_with("To save time:\n- ") && run.out.contains("Reuse a result"));
    assert_has(&run.err, &["promoted by this history: 1"]);
}

#[test]
fn timeline_takes_an_id_from_the_report() {
    let sandbox = home_with_history();
    let id = report(&sandbox, "--session day2")["slowestTasks"][0]["taskId"].as_str().unwrap().to_owned();
    assert_has(&run(&sandbox, &format!("timeline --task {}", &id[..8])).out, &["2026-03-02 23:30"]);
    assert_has(&run(&sandbox, "timeline").out, &["2026-03-03 23:30"]);
    assert_eq!(run(&sandbox, "timeline --task zzz").code, Some(1));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let sandbox = home_with_history();
    for arguments in SHOWING.into_iter().chain(["export", "status", "completions bash"]) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::of(program(&sandbox).args(arguments.split(' ')).stdout(writer));
        assert_eq!((run.code, run.err.as_str()), (Some(0), ""), "{arguments}");
    }
}

#[test]
fn help_and_completions_cover_the_commands() {
    let sandbox = Sandbox::default();
    assert_has(&run(&sandbox, "completions zsh").out, &["#compdef tooltime", "--show-commands", "timeline"]);
    testkit::with_snapshots(|| insta::assert_snapshot!("cli_help", run(&sandbox, "--help").out));
}
