//! `tooltime status` names what keeps the hooks from working.

use std::os::unix::fs::symlink;

use testkit::assert_has;

use crate::session::*;
use crate::*;

/// The codes of Claude Code's problems.
fn problems(json: &str) -> Vec<String> {
    let status: Value = serde_json::from_str(json).unwrap();
    assert_eq!(status["hooks"][0]["host"], "claude-code");
    let problems = status["hooks"][0]["problems"].as_array().unwrap();
    problems
        .iter()
        .map(|problem| problem["code"].as_str().unwrap().into())
        .collect()
}

#[test]
fn working_hooks_have_no_problem_and_a_deleted_program_is_named() {
    let sandbox = Sandbox::default();
    let (bin, link) = (sandbox.home.join("bin"), sandbox.home.join("bin/tooltime"));
    fs::create_dir(&bin).unwrap();
    symlink(PROGRAM, &link).unwrap();
    output_of(
        sandbox
            .command(PROGRAM)
            .args(["setup", "claude-code", "--yes"])
            .env("PATH", &bin),
    );
    assert_eq!(
        problems(&tooltime(&sandbox, "status --format=json")),
        ["not-run"]
    );
    Session::new(&sandbox, "one").task();
    wait_for_catch_up(&sandbox);
    assert_eq!(
        problems(&tooltime(&sandbox, "status --format=json")),
        [""; 0]
    );

    fs::remove_file(&link).unwrap();
    assert_has(
        &tooltime(&sandbox, "status"),
        &["not working", "bin/tooltime is gone", "tooltime setup"],
    );
    assert_eq!(
        problems(&tooltime(&sandbox, "status --format=json")),
        ["program"]
    );
}

#[test]
fn a_file_in_place_of_the_state_folder_is_named() {
    let sandbox = Sandbox::default();
    tooltime(&sandbox, "setup claude-code --yes");
    fs::remove_dir_all(state_dir(&sandbox)).unwrap();
    write(&state_dir(&sandbox), "");
    Session::new(&sandbox, "one").task();
    wait_for_catch_up(&sandbox);
    assert_has(
        &status_with_unreadable_store(&sandbox),
        &["not working", "cannot be written: not a directory"],
    );
}

/// These mount a small file system over the state folder, which takes the namespaces that the real hosts run in.
mod in_real_hosts {
    use super::*;

    fn status_after(script: &str) -> String {
        let sandbox = Sandbox::default();
        tooltime(&sandbox, "setup claude-code --yes");
        let script =
            format!("mount -t tmpfs -o size=64k none \"$1\" && {{ {script}; \"$2\" status; }}");
        let mut shell = sandbox.command("unshare");
        shell.env("PATH", "/usr/bin:/bin").args([
            "--map-root-user",
            "--mount",
            "sh",
            "-c",
            &script,
            "sh",
        ]);
        output_of(shell.arg(state_dir(&sandbox)).arg(PROGRAM))
    }

    #[test]
    #[ignore = "needs a mount namespace"]
    fn a_full_or_read_only_state_folder_is_named() {
        assert!(!status_after("true").contains("not working"));
        assert_has(
            &status_after(r#"cat /dev/zero >"$1/filler""#),
            &["not working", "no storage space"],
        );
        assert_has(
            &status_after(r#"mount -o remount,ro "$1""#),
            &["not working", "read-only"],
        );
    }
}
