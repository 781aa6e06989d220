use serde_json::json;
use testkit::sample::recent_history;
use testkit::sandbox::MARKER;

use super::*;

#[test]
fn a_task_is_stored_with_no_content() {
    let sandbox = Sandbox::default();
    let mut host = Host::new(&sandbox);
    host.session.begin_task(&format!("Search the web for {MARKER}"));
    host.call(&format!("{MARKER} --{MARKER}"), 250);
    host.quit();

    let [trace] = &sandbox.traces()[..] else { panic!("one trace") };
    assert_eq!((trace.tool_wall_ms, trace.outcome), (Millis::new(250), Outcome::Aborted));
    assert!(!sandbox.stored_text().contains(MARKER));
}

#[test]
fn a_second_beginning_continues_a_running_task_and_replaces_one_that_never_ran() {
    let sandbox = Sandbox::default();
    let mut host = Host::new(&sandbox);
    host.session.begin_task("never ran");
    host.clock.steady.fetch_add(60_000, SeqCst);
    for _ in 0..2 {
        host.session.begin_task("ran");
        host.call("ls", 10);
    }
    host.quit();
    assert_eq!(sandbox.traces().iter().map(|trace| trace.task_wall_ms.get()).collect::<Vec<_>>(), [20]);
}

#[test]
fn a_mode_applies_from_the_next_task() {
    let sandbox = Sandbox::default();
    let mut host = Host::new(&sandbox);
    host.session.begin_task("");
    assert_eq!(host.session.command("mode off").wait().save_mode, Some(Mode::Off));
    host.session.end_task(Outcome::Completed);
    host.wasteful_task();
    assert_eq!(host.session.footer(), "tooltime: off");
    host.quit();
    assert_eq!(sandbox.traces().len(), 1);
}

#[test]
fn ranges_choose_tasks_and_an_empty_one_says_why() {
    let sandbox = Sandbox::default();
    let mut host = Host::new(&sandbox);
    assert_has(&host.prose("report"), &["No tasks. None has finished"]);
    host.text("mode off");
    assert_has(&host.prose("timeline"), &["Off Mode records nothing"]);

    sandbox.plant("other.jsonl", &recent_history(12));
    assert_has(&host.prose("report session"), &["The project has 12 outside this range"]);
    host.text("mode analytics");
    host.wasteful_task();
    for (range, count) in
        [("", "13 tasks"), ("project", "13 tasks"), ("session", "1 task,"), ("1d", "1 task,")]
    {
        assert_has(&host.text(&format!("report {range}")), &[count]);
    }
}

#[test]
fn reports_use_the_newest_tasks_and_say_so() {
    let sandbox = Sandbox::default();
    let history = recent_history(45);
    sandbox.plant("many.jsonl", &history);
    sandbox.configure(json!({ "maxTasks": 10 }));
    let calls: u64 = history[35..].iter().map(|trace| trace.call_count()).sum();
    assert_has(
        &Host::new(&sandbox).prose("report"),
        &[&format!("10 tasks, {calls} calls"), "Left out 35 older tasks"],
    );
}

#[test]
fn bad_arguments_get_the_usage() {
    let mut host = Host::new(&Sandbox::default());
    for arguments in [
        "report 0d",
        "report 3651d",
        "report week",
        "report 7d more",
        "compare session",
        "mode",
        "mode on",
        "x",
    ] {
        let reply = host.session.command(arguments).wait();
        assert!(
            reply.warnings[0].starts_with("Usage: /tooltime") && reply.save_mode.is_none(),
            "{arguments}"
        );
    }
}

#[test]
fn every_completion_is_a_command() {
    let mut host = Host::new(&Sandbox::default());
    let names = completions("").into_iter().filter(|name| name != "html");
    for line in names.flat_map(|name| completions(&format!("{name} "))) {
        assert_eq!(host.session.command(&line).wait().warnings, [""; 0], "{line}");
        assert_eq!(completions(&line), [""; 0], "a finished command opens no menu");
    }
    assert_eq!((completions("repor"), completions("report")), (vec!["report".to_owned()], vec![]));
}

#[test]
fn status_names_the_mode_its_source_and_the_files() {
    let sandbox = Sandbox::default();
    sandbox.configure(json!({ "mode": "coach", "minTasks": 4 }));
    testkit::sandbox::write(&sandbox.store().join("torn.jsonl"), "{\n");
    let key = sandbox.store().file_name().unwrap().to_str().unwrap().to_owned();
    let status =
        Host::new(&sandbox).text("").replace(sandbox.home.to_str().unwrap(), "~").replace(&key, "KEY");
    testkit::with_snapshots(|| insta::assert_snapshot!("host_status", status));
}

#[test]
fn reload_reads_the_config_again() {
    let sandbox = Sandbox::default();
    let mut host = Host::new(&sandbox);
    sandbox.configure(json!({ "mode": "coach", "maxTasks": 1 }));
    assert_has(&host.text("reload"), &["maxTasks must be", "Mode: coach"]);
    assert!(host.wasteful_task().is_some());
}
