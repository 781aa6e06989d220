use testkit::PI;

use super::*;

#[test]
#[ignore = "needs Pi"]
fn a_task_is_recorded_and_reported_with_no_content() {
    for rig in both_versions() {
        rig.sandbox.configure(json!({ "slowCallMs": 0 }));
        rig.file(format!("{MARKER}.txt"), MARKER);
        let mut pi = rig.start();
        let (search, sleeps) = (format!("grep -rn {MARKER} ."), ["sleep 0.4", "sleep 0.5"]);
        let parallel = Turn::Calls(
            sleeps
                .map(|command| ("bash", json!({ "command": command })))
                .into(),
        );
        let turns = [
            bash(&search),
            bash(&search),
            parallel,
            read(&format!("{MARKER}.txt")),
            bash("true"),
            bash("false"),
        ];
        pi.task(&format!("Search the codebase for {MARKER}"), turns);

        let report = pi.tooltime("report details");
        assert_has(
            &report,
            &["1 task, 7 calls (1 failed)", "Tool Wall Time", "sleep"],
        );
        assert_has(&pi.tooltime("findings"), &["repeat.expensive-identical"]);
        assert!(report.lines().all(|line| line.chars().count() <= 78));
        assert_has(
            &pi.tooltime("timeline"),
            &["model, 7 turns", "A  repeat.expensive-identical"],
        );
        let page = pi.tooltime("html").rsplit(' ').next().unwrap().to_owned();
        assert!(!std::fs::read_to_string(&page).unwrap().contains(MARKER));
        #[cfg(unix)]
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&std::fs::metadata(page).unwrap()) & 0o777,
            0o600
        );
        assert_eq!(pi.footer().unwrap(), "tooltime: analytics");
        assert!(
            !rig.model.last_request()["tools"]
                .to_string()
                .contains("tooltime")
        );
        pi.quit();

        let [trace] = &rig.sandbox.traces()[..] else {
            panic!("one trace")
        };
        assert_eq!(
            (trace.host, trace.intent, trace.outcome),
            (PI, Some(Intent::Repository), Some(Outcome::Completed))
        );
        assert!(
            trace.tool_call_ms >= trace.tool_wall_ms + Millis::new(390),
            "the sleeps overlap"
        );
        assert!(trace.causes.unwrap().split().model_ms >= Millis::new(70));
        let kinds: Vec<_> = trace.calls[4..]
            .iter()
            .map(|call| call.result_kind)
            .collect();
        assert_eq!(
            kinds,
            [ResultKind::Nonempty, ResultKind::Empty, ResultKind::Error]
        );
        assert!(!rig.sandbox.stored_text().contains(MARKER));
    }
}

#[test]
#[ignore = "needs Pi"]
fn retries_continuations_aborts_and_custom_runs_are_one_task_each() {
    for rig in both_versions() {
        let mut pi = rig.start_after("neighbour.js");
        pi.task("Retry", [Turn::Failure(503), bash("ls")]);
        pi.task("Continue once", [bash("ls"), Turn::Answer, bash("pwd")]);
        pi.task("Fail", [Turn::Failure(400)]);
        pi.begin("Abort", [bash("sleep 60")]);
        pi.until_type("tool_execution_start");
        pi.send(json!({ "type": "abort" }));
        pi.until_type("agent_settled");
        pi.task("/custom-run", [bash("ls")]);
        pi.begin("Quit in the middle", [bash("sleep 3")]);
        pi.until_type("tool_execution_start");
        pi.quit();

        use Outcome::*;
        let tasks: Vec<_> = rig
            .sandbox
            .traces()
            .iter()
            .map(|trace| (trace.outcome.unwrap(), trace.calls.len()))
            .collect();
        assert_eq!(
            tasks,
            [
                (Completed, 1),
                (Completed, 2),
                (Error, 0),
                (Aborted, 1),
                (Completed, 1),
                (Aborted, 1)
            ]
        );
        let wake_ups = rig
            .sandbox
            .traces()
            .into_iter()
            .map(|trace| trace.origin == Origin::WakeUp);
        assert_eq!(
            Vec::from_iter(wake_ups),
            [false, false, false, false, true, false]
        );
        assert_eq!(
            rig.sandbox.traces()[5].calls[0].label.unwrap().as_str(),
            "sleep"
        );
    }
}

#[test]
#[ignore = "needs Pi"]
fn calls_count_as_other_extensions_left_them() {
    for rig in both_versions() {
        let mut pi = rig.start_after("neighbour.js");
        pi.task(
            "Go",
            [
                bash("echo rewrite"),
                bash("echo block"),
                call("no_such_tool", json!({})),
            ],
        );
        pi.quit();
        let calls = &rig.sandbox.traces()[0].calls;
        assert!(calls[0].label.unwrap().as_str().starts_with("git"));
        assert!(
            calls[1..]
                .iter()
                .all(|call| call.is_error && call.run_ms == Some(Millis::ZERO))
        );
    }
}

#[test]
#[ignore = "needs Pi"]
fn an_approval_is_the_users_time_and_inner_calls_have_a_parent() {
    let rig = Rig::new(Version::Newest);
    let neighbour = testkit::fixture("extensions/neighbour.js");
    let mut pi = rig.start_with(|pi| pi.args(["--tools", "+codemode", "-e"]).arg(neighbour));
    let script = json!({ "code": "await tools.bash({ command: 'ls' })" });
    pi.begin("Go", [bash("echo approve"), call("codemode", script)]);
    let question = pi.until(|event| event["method"] == "confirm");
    std::thread::sleep(std::time::Duration::from_millis(600));
    pi.send(json!({ "type": "extension_ui_response", "id": question["id"], "confirmed": true }));
    pi.until_type("agent_settled");
    pi.quit();

    let trace = &rig.sandbox.traces()[0];
    let waited = Millis::new(500);
    assert!(
        trace.causes.unwrap().split().user_wait_ms > waited
            && trace.calls[0].duration_ms > trace.calls[0].run_time() + waited
    );
    let links: Vec<_> = trace
        .calls
        .iter()
        .map(|call| (call.tool_name.as_str(), call.parent))
        .collect();
    assert_eq!(
        links,
        [("bash", None), ("codemode", None), ("bash", Some(2))]
    );
}

#[test]
#[ignore = "needs Pi"]
fn the_mode_lives_in_the_pi_session() {
    for rig in both_versions() {
        let mut pi = rig.start_after("neighbour.js");
        pi.tooltime("mode off");
        pi.task("Not traced", []);
        assert_eq!(pi.footer(), None);
        pi.request(json!({ "type": "prompt", "message": "/reload-all" }));
        assert_has(&pi.tooltime("status"), &["off, from this session"]);
        let file = pi.request(json!({ "type": "get_state" }))["sessionFile"]
            .as_str()
            .unwrap()
            .to_owned();
        assert_has(
            &std::fs::read_to_string(file).unwrap(),
            &[r#""customType":"pi-tooltime-mode","data":{"mode":"off"}"#],
        );

        pi.request(json!({ "type": "new_session" }));
        pi.task("Traced", []);
        assert_has(&pi.tooltime(""), &["analytics, from the default"]);
        pi.quit();
        assert_eq!(rig.sandbox.traces().len(), 1);
    }
}

#[test]
#[ignore = "needs Pi"]
fn with_no_ui_a_task_is_flushed_and_a_command_prints() {
    for rig in both_versions() {
        let print = |prompt| {
            rig.pi()
                .arg("-e")
                .arg(testkit::root())
                .args(["-p", prompt])
                .output()
                .unwrap()
        };
        assert_eq!(print("Hello").stdout, b"Done.\n");
        let report = print("/tooltime report");
        assert_has(
            &String::from_utf8([report.stdout, report.stderr].concat()).unwrap(),
            &["1 task, 0 calls"],
        );
    }
}
