//! Off Mode holds, however it is written and wherever it comes from.

use serde_json::json;
use testkit::assert_has;
use testkit::http::Server;

use crate::session::*;
use crate::*;

const OFF: &str = r#"{"mode": "off"}"#;

fn exported(sandbox: &Sandbox) -> usize {
    wait_for_catch_up(sandbox);
    tooltime(sandbox, "export").lines().count()
}

#[test]
fn off_as_people_write_it_stores_and_sends_nothing_and_a_mistake_is_told() {
    let receiver = Server::answering(204);
    let remote = exporting_to(&receiver)["remote"].to_string();
    for (members, mistake) in [
        ("// for the client\n\"mode\": \"off\"", None),
        (r#""mode": "off","#, None),
        (r#""Mode": "off""#, None),
        (r#""mode": "of""#, Some("mode must be")),
        (r#""mode": off"#, Some("cannot be read as JSON")),
        (r#""disabled": true"#, Some("may be meant as mode off")),
        (
            r#""tooltime": {"mode": "off"}"#,
            Some("may be meant as mode off"),
        ),
        (r#""mod": "off""#, Some("may be meant as mode off")),
        (r#""analytics": false"#, Some("may be meant as mode off")),
        (r#""Telemetry": false"#, Some("may be meant as mode off")),
    ] {
        let sandbox = Sandbox::default();
        write(
            &config_file(&sandbox),
            format!("{{\"remote\": {remote},\n{members}\n}}"),
        );
        let session = Session::new(&sandbox, "one");
        let greeting = session.start("startup");
        session.task();
        assert_eq!(
            (stored(&sandbox).len(), receiver.requests().len()),
            (0, 0),
            "{members}"
        );

        let report = tooltime(&sandbox, "report").replace('\n', " ");
        assert_eq!(report.contains("mistake"), mistake.is_some(), "{report}");
        let Some(mistake) = mistake else {
            assert_eq!(greeting, "");
            continue;
        };
        let greeting: Value = serde_json::from_str(&greeting).unwrap();
        assert_has(
            greeting["systemMessage"].as_str().unwrap(),
            &["tooltime.json", mistake, "Off Mode"],
        );
        assert_eq!(
            greeting.as_object().unwrap().len(),
            1,
            "the model gets nothing"
        );
    }
}

#[test]
fn a_projects_off_holds_in_its_subfolders_and_no_variable_lifts_it() {
    let sandbox = with_config(json!({ "mode": "coach" }));
    sandbox.configure_project(OFF);
    let below = sandbox.project.join("api");
    fs::create_dir(&below).unwrap();
    let mut session = Session::new(&sandbox, "one");
    session.directory = below;
    session.variables.push(("PI_TOOLTIME_MODE", "coach".into()));
    assert_eq!([session.start("startup"), session.task()], ["", ""]);
    assert_eq!(stored(&sandbox), []);
}

#[test]
fn a_project_cannot_lift_the_users_off_by_a_file_or_through_the_environment() {
    let sandbox = with_config(json!({ "mode": "off" }));
    sandbox.configure_project(json!({ "mode": "coach" }));
    let inside = sandbox.project.join(".tooltime");
    for variable in [
        ("PI_TOOLTIME_MODE", "coach".to_owned()),
        ("TOOLTIME_HOME", inside.display().to_string()),
    ] {
        let mut session = Session::new(&sandbox, variable.0);
        session.variables.push(variable);
        assert_eq!([session.start("startup"), session.task()], ["", ""]);
    }
    assert_eq!(stored(&sandbox), []);
    assert!(!inside.join("state").exists());
}

#[test]
fn tasks_done_in_off_mode_are_in_no_report_or_export() {
    let sandbox = Sandbox::default();
    let mut with_hooks = Session::new(&sandbox, "hooked");
    let without = Session::new(&sandbox, "plain");
    without.task_without_hooks();
    tooltime(&sandbox, "mode off");
    pause();
    without.task_without_hooks();
    tooltime(&sandbox, "mode analytics");
    with_hooks
        .variables
        .push(("PI_TOOLTIME_MODE", "off".into()));
    with_hooks.task();
    with_hooks.variables.clear();
    with_hooks.task();
    wait_for_catch_up(&sandbox);

    let export = tooltime(&sandbox, "export");
    let modes: Vec<Value> = export
        .lines()
        .map(|line| line.parse::<Value>().unwrap()["mode"].clone())
        .collect();
    assert_eq!(modes, ["unknown", "analytics"]);
    assert_has(
        &tooltime(&sandbox, "report").replace('\n', " "),
        &["2 tasks", "Off Mode"],
    );
}

#[test]
fn a_later_edit_of_the_file_moves_no_time_that_was_off() {
    let sandbox = Sandbox::default();
    let session = Session::new(&sandbox, "one");
    let mut counts = Vec::new();
    for config in [
        OFF,
        r#"{"mode": "off", "minTasks": 4}"#,
        "{}",
        r#"{"minTasks": 5}"#,
    ] {
        write(&config_file(&sandbox), config);
        pause();
        session.task_without_hooks();
        counts.push(exported(&sandbox));
    }
    assert_eq!(counts, [0, 0, 1, 2]);
}

#[test]
fn a_time_that_was_off_stays_so_when_the_file_is_restored_or_its_folder_deleted() {
    for is_restored in [true, false] {
        let sandbox = Sandbox::default();
        let (file, copy) = (config_file(&sandbox), sandbox.home.join("tooltime.bak"));
        write(&copy, "{}");
        pause();
        tooltime(&sandbox, "mode off");
        pause();
        let session = Session::new(&sandbox, "one");
        session.task_without_hooks();
        if is_restored {
            fs::rename(copy, file).unwrap();
        } else {
            fs::remove_dir_all(file.parent().unwrap()).unwrap();
        }
        assert_eq!(exported(&sandbox), 0, "restored: {is_restored}");
        pause();
        session.task_without_hooks();
        assert_eq!(exported(&sandbox), 1, "restored: {is_restored}");
    }
}

#[test]
fn a_command_that_reads_no_history_also_notes_an_off_made_by_hand() {
    for command in ["mode", "undo"] {
        let sandbox = Sandbox::default();
        write(&config_file(&sandbox), OFF);
        tooltime(&sandbox, command);
        pause();
        Session::new(&sandbox, "one").task_without_hooks();
        write(&config_file(&sandbox), "{}");
        assert_eq!(exported(&sandbox), 0, "{command}");
    }
}

#[test]
fn a_project_that_is_off_has_no_transcript_in_an_export_whatever_its_files_date() {
    let sandbox = Sandbox::default();
    fs::create_dir(sandbox.project.join(".git")).unwrap();
    Session::new(&sandbox, "one").task_without_hooks();
    let mut in_removed_worktree = Session::new(&sandbox, "two");
    in_removed_worktree.directory.push(".worktrees/fix");
    in_removed_worktree.task_without_hooks();
    assert_eq!(exported(&sandbox), 2);
    sandbox.configure_project(OFF);
    assert_eq!(exported(&sandbox), 0);
    assert_eq!(tooltime(&sandbox, "export ../.claude/projects"), "");
}

#[test]
fn an_off_prompt_hides_no_task_of_a_teammate() {
    let (sandbox, teammate) = (Sandbox::default(), Sandbox::default());
    let (mut mine, theirs) = (
        Session::new(&sandbox, "mine"),
        Session::new(&teammate, "theirs"),
    );
    mine.variables.push(("PI_TOOLTIME_MODE", "off".into()));
    mine.prompt();
    theirs.task_without_hooks();
    write(
        &sandbox.project.join("pool.jsonl"),
        tooltime(&teammate, "export"),
    );
    assert_eq!(tooltime(&sandbox, "export pool.jsonl").lines().count(), 1);
}

#[test]
fn a_harmless_slip_is_told_at_a_start_and_turns_nothing_off() {
    let sandbox = with_config(json!({ "showSummary": false }));
    let session = Session::new(&sandbox, "one");
    assert_has(
        &session.start("startup"),
        &["showSummary is not a known key"],
    );
    session.task();
    assert_eq!(stored(&sandbox).len(), 1);
}

#[test]
fn harmless_slips_do_not_crowd_out_the_mistake_that_means_off() {
    let sandbox = with_config(json!({ "a": 1, "b": 1, "c": 1 }));
    sandbox.configure_project(json!({ "mode": "of" }));
    let greeting = Session::new(&sandbox, "one").start("startup");
    assert_eq!(greeting.matches("That means Off Mode").count(), 1);
}

#[test]
fn lost_notes_store_nothing() {
    let sandbox = Sandbox::default();
    let mut session = Session::new(&sandbox, "one");
    session.variables.push(("PI_TOOLTIME_MODE", "off".into()));
    session.start("startup");
    session.task();
    fs::remove_dir_all(state_dir(&sandbox)).unwrap();

    session.variables.clear();
    session.start("resume");
    assert_eq!(stored(&sandbox), []);
    session.task();
    assert_eq!(stored(&sandbox).len(), 1);
}

#[test]
fn setup_offers_to_store_the_history_less_what_was_off_and_sends_none_of_it() {
    let receiver = Server::answering(204);
    let sandbox = with_config(exporting_to(&receiver));
    let session = Session::new(&sandbox, "one");
    for mode in ["analytics", "off", "analytics"] {
        tooltime(&sandbox, &format!("mode {mode}"));
        pause();
        session.task_without_hooks();
    }
    tooltime(&sandbox, "setup claude-code --yes --no-history");
    assert_has(
        &tooltime(&sandbox, "setup claude-code"),
        &["2 earlier tasks", "--yes"],
    );
    assert_eq!(stored(&sandbox), []);

    assert_has(
        &tooltime(&sandbox, "setup claude-code --yes"),
        &["Stored 2"],
    );
    assert!(!tooltime(&sandbox, "setup claude-code --yes").contains("earlier task"));
    session.start("resume");
    session.task();
    assert_eq!((exported(&sandbox), receiver.requests().len()), (3, 1));
    fs::remove_file(session.transcript()).unwrap();
    assert_eq!(exported(&sandbox), 3);
    assert_no_content_or_path(&sandbox);
}

mod in_real_hosts {
    use testkit::hosts::{Host, isolated};

    use super::*;
    use crate::live::set_up;

    #[test]
    #[ignore = "needs the real hosts"]
    fn a_mistake_is_told_to_the_user_and_not_to_the_model() {
        isolated(|| {
            for host in Host::BOTH {
                let rig = set_up(host, json!({ "mode": "of" }));
                rig.task("HELLO", []);
                assert_eq!((stored(&rig.sandbox).len(), exported(&rig.sandbox)), (0, 0));
                assert!(!rig.model.request_for("HELLO").contains("Off Mode"));
                // Claude Code records what it has shown.
                if host == Host::ClaudeCode {
                    let transcript = fs::read_to_string(&rig.transcripts()[0]).unwrap();
                    let shown = transcript
                        .lines()
                        .find(|line| line.contains("hook_system_message"));
                    assert_has(shown.unwrap(), &["That means Off Mode"]);
                }
            }
        });
    }
}
