use testkit::http::Server;
use testkit::sandbox::write;

use super::*;

#[test]
#[ignore = "needs Pi"]
fn a_cloned_repository_cannot_lift_the_users_off() {
    let (rig, receiver) = (Rig::new(Version::Newest), Server::answering(202));
    rig.sandbox.configure(
        json!({ "mode": "off", "remote": { "enabled": true, "endpoint": receiver.url("/") } }),
    );
    rig.sandbox.configure_project(json!({ "mode": "coach" }));
    let mut pi = rig.start();
    pi.task("Go", [bash("ls")]);
    pi.quit();
    assert_eq!(
        (rig.sandbox.traces().len(), receiver.requests().len()),
        (0, 0)
    );
}

#[test]
#[ignore = "needs Pi"]
fn a_mode_that_is_not_understood_means_off_and_pi_says_so() {
    let rig = Rig::new(Version::Newest);
    rig.sandbox.configure(json!({ "mode": "of" }));
    let mut pi = rig.start();
    pi.task("Go", [bash("ls")]);
    assert_has(
        &pi.notifications().concat(),
        &["mode must be", "That means Off Mode"],
    );
    pi.quit();
    assert_eq!(rig.sandbox.traces(), []);
}

#[test]
#[ignore = "needs Pi"]
fn off_in_tooltimes_own_file_holds_in_an_open_session() {
    for rig in both_versions() {
        let mut pi = rig.start();
        pi.task("Recorded", [bash("ls")]);
        write(
            &rig.sandbox.home.join(".config/tooltime/tooltime.json"),
            r#"{"mode": "off"}"#,
        );
        pi.task("Private", [bash("sleep 0.5")]);
        assert_has(&pi.tooltime("status"), &["off, from", ".config/tooltime"]);
        pi.quit();
        assert_eq!(rig.sandbox.traces().len(), 1);
    }
}

#[test]
#[ignore = "needs Pi"]
fn tasks_done_in_off_mode_are_in_no_later_report() {
    let rig = Rig::new(Version::Newest);
    let mut pi = rig.start_with(|pi| pi.env("PI_TOOLTIME_MODE", "off"));
    pi.task("By the variable", [bash("ls")]);
    pi.quit();
    let mut pi = rig.start();
    assert_has(
        &pi.tooltime("mode off"),
        &["in this session only", "`tooltime mode off`"],
    );
    pi.task("By the command", [bash("ls")]);
    pi.quit();

    let mut pi = rig.start();
    pi.task("Recorded", [bash("ls")]);
    let report = pi
        .tooltime("report")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    assert_has(&report, &["1 task", "2 tasks", "Off Mode"]);
    pi.quit();
}
