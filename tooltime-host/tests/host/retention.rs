use std::fs::{self, File};

use serde_json::json;
use testkit::sample::history;

use super::*;

/// Stores a task that ended this many days ago, in a file of that date.
fn plant_old(sandbox: &Sandbox, days: u32) {
    let then = SystemTime::now() - Duration::from_secs(u64::from(days) * 86_400);
    sandbox.plant(
        "old.jsonl",
        &history(1, Timestamp::from(then) + Millis::from_days(10)),
    );
    File::options()
        .write(true)
        .open(sandbox.store().join("old.jsonl"))
        .unwrap()
        .set_modified(then)
        .unwrap();
}

/// A file for each of the latest days, as when the agent is used daily.
fn plant_recent(sandbox: &Sandbox, days: u64) {
    for day in 0..days {
        let name = format!("day-{day}.jsonl");
        sandbox.plant(&name, &[]);
        let file = File::options()
            .write(true)
            .open(sandbox.store().join(name))
            .unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(day * 86_400))
            .unwrap();
    }
}

#[test]
fn by_default_nothing_is_deleted_and_old_tasks_can_be_asked_for() {
    let sandbox = Sandbox::default();
    plant_old(&sandbox, 400);
    plant_recent(&sandbox, 400);
    let mut host = Host::new(&sandbox);
    assert_has(&host.text("status"), &["1; none is deleted"]);
    assert_has(&host.prose("report"), &["try /tooltime report 365d"]);
    assert_has(&host.prose("report 500d"), &["1 task"]);
    assert!(sandbox.store().join("old.jsonl").exists());
}

#[test]
fn a_start_with_the_clock_a_year_ahead_deletes_nothing() {
    let sandbox = Sandbox::default();
    sandbox.configure(json!({ "retentionDays": 30 }));
    plant_old(&sandbox, 20);
    plant_recent(&sandbox, 20);
    let clock = Arc::new(TestClock {
        jump: (365 * 86_400_000).into(),
        ..TestClock::default()
    });
    Session::start(setup(&sandbox, &[]).clock(clock))
        .command("status")
        .wait();
    assert_eq!(fs::read_dir(sandbox.store()).unwrap().count(), 21);
}

/// Starts a session beside a file from 20 days ago. Returns whether the file is still there, and the report.
fn retention(user: &str, project: &str) -> (bool, String) {
    let sandbox = Sandbox::default();
    plant_old(&sandbox, 20);
    plant_recent(&sandbox, 20);
    sandbox.configure(user);
    sandbox.configure_project(project);
    let report = Host::new(&sandbox).prose("report");
    (sandbox.store().join("old.jsonl").exists(), report)
}

#[test]
fn only_the_users_retention_deletes() {
    let short = r#"{"retentionDays": 7}"#;
    assert!(!retention(short, "{}").0);
    assert!(retention(short, r#"{"retentionDays": 90}"#).0);
    assert!(retention(r#"{"retentionDays": 7, "mode": "off"}"#, "{}").0);
    let (kept, report) = retention("{}", short);
    assert!(kept);
    assert_has(&report, &["older than retentionDays, which is 7"]);
}

#[test]
fn a_typo_that_may_hide_a_longer_retention_deletes_nothing() {
    let short = r#"{"retentionDays": 7}"#;
    for project in [
        r#"{"retentionDays": 90"#,
        r#"{"retentionDays": "90"}"#,
        r#"{"retensionDays": 90}"#,
        r#"{"tooltime": {"retentionDays": 90}}"#,
    ] {
        assert!(retention(short, project).0, "{project}");
    }
}

#[test]
#[cfg(unix)]
fn a_config_that_is_out_of_reach_deletes_nothing() {
    let survives = |prepare: fn(&Sandbox)| {
        let sandbox = Sandbox::default();
        sandbox.plant("old.jsonl", &[]);
        let old = sandbox.store().join("old.jsonl");
        File::open(&old)
            .unwrap()
            .set_modified(SystemTime::now() - Duration::from_secs(20 * 86_400))
            .unwrap();
        plant_recent(&sandbox, 20);
        sandbox.configure(json!({ "retentionDays": 7 }));
        prepare(&sandbox);
        Host::start(setup(&sandbox, &[]).project_config(".pi", false));
        old.exists()
    };
    assert!(!survives(|_| {}));
    assert!(survives(
        |sandbox| sandbox.configure_project(r#"{"retentionDays": 3650}"#)
    ));
    assert!(survives(|it| std::os::unix::fs::symlink(
        "moved",
        it.project.join(".pi")
    )
    .unwrap()));
}
