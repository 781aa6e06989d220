use std::fs;

use testkit::pi::Pi;
use testkit::sandbox::{Sandbox, write};
use testkit::{node, root};

use super::*;

#[test]
#[ignore = "needs Pi"]
fn pi_goes_on_with_a_broken_config_and_a_store_that_cannot_be_written() {
    for rig in both_versions() {
        rig.sandbox.configure(json!({ "maxTasks": "many" }));
        fs::write(rig.sandbox.agent_dir.join("state"), "").unwrap();
        let mut pi = rig.start();
        pi.task("Go", [bash("touch done")]);
        assert!(rig.sandbox.project.join("done").exists());
        assert_has(
            &pi.notifications()[0],
            &["tooltime.json: maxTasks must be a whole number from 10 to 10000"],
        );
        let is_told = |pi: &Pi<'_>| pi.notifications().concat().contains("cannot save traces");
        while !is_told(&pi) {
            pi.until(|event| event["method"] == "notify");
        }
        assert_has(&pi.tooltime("status"), &["cannot write to"]);

        pi.request(json!({ "type": "new_session" }));
        fs::remove_file(rig.sandbox.agent_dir.join("state")).unwrap();
        pi.quit();
        assert_eq!(
            rig.sandbox.traces().len(),
            1,
            "a new session takes over the waiting trace"
        );
    }
}

#[test]
#[ignore = "needs Pi"]
fn pi_starts_with_one_warning_when_the_addon_cannot_load() {
    let whole = fs::read(root().join("tooltime-pi/tooltime.node")).unwrap();
    let addons = [
        None,
        Some(&b"not a library"[..]),
        Some(&whole[..8_192]),
        Some(&whole[..whole.len() / 2]),
    ];
    for (rig, addon) in both_versions().chain(both_versions()).zip(addons) {
        let package = rig.sandbox.home.join("package");
        for file in ["package.json", "tooltime-pi/tooltime.ts"] {
            write(&package.join(file), fs::read(root().join(file)).unwrap());
        }
        addon.inspect(|content| write(&package.join("tooltime-pi/tooltime.node"), content));
        let mut pi = rig.spawn(rig.pi().arg("-e").arg(package));
        pi.task("Go", [bash("ls")]);
        let [warning] = &pi.notifications()[..] else {
            panic!("one warning")
        };
        assert_has(warning, &["did not load", "cargo xtask build"]);
        pi.quit();
    }
}

#[test]
#[ignore = "needs Pi"]
fn an_installed_package_records_a_task() {
    for rig in both_versions() {
        assert!(
            rig.pi()
                .arg("install")
                .arg(root())
                .output()
                .unwrap()
                .status
                .success()
        );
        let mut pi = rig.spawn(&mut rig.pi());
        pi.task("Go", [bash("ls")]);
        pi.quit();
        assert_eq!(rig.sandbox.traces().len(), 1);
    }
}

#[test]
#[ignore = "needs Node"]
fn the_build_script_says_when_cargo_is_missing() {
    let sandbox = Sandbox::default();
    let output = sandbox
        .command(node::program())
        .env("PATH", &sandbox.home)
        .arg(root().join("npm/build-addon.mjs"))
        .output()
        .unwrap();
    assert!(!output.status.success());
    assert_has(
        &String::from_utf8(output.stderr).unwrap(),
        &["cargo is not on the PATH"],
    );
}

/// Events that no model can make Pi send are fed to the extension by a stand-in.
#[test]
#[ignore = "needs Node"]
fn odd_events_and_inputs_never_reach_the_host_as_errors() {
    let sandbox = Sandbox::default();
    let tests = root().join("tooltime-pi/tests/events.test.mjs");
    let output = sandbox
        .command(node::program())
        .args(["--no-warnings", "--test"])
        .arg(tests)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stdout)
    );
}
