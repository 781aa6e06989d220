//! Time limits, signals, refusals and errors.

use std::path::Path;
use std::process::{Child, Stdio};

use testkit::http::eventually;

use super::*;

/// From its third run on it hangs, and leaves two orphans: one in a session of its own, and one with no variables.
const HANG: &str = r#"echo >>~/runs.log; [ "$(wc -l <~/runs.log)" -lt 3 ] && touch done.txt && exit
(setsid sh -c 'trap "" TERM; echo $$ >>~/pids.log; exec sleep 600' &)
(env -i sleep 600 & echo $! >>~/pids.log); sleep 600"#;

fn hanging(sandbox: &Sandbox) -> String {
    write(&sandbox.home.join("hang.sh"), HANG);
    format!("--agent \"claude --do 'sh ~/hang.sh'\" --prompt Go --runs 3 {CHECK}")
}

fn is_any_left(sandbox: &Sandbox) -> bool {
    let pids = log(sandbox, "pids.log");
    assert_eq!(pids.lines().count(), 2);
    // One that has ended, and that nobody has waited for, has no folder.
    pids.lines()
        .any(|pid| Path::new("/proc").join(pid).join("cwd").read_link().is_ok())
}

#[test]
pub(super) fn the_time_limit_ends_a_run_and_all_its_processes() {
    let sandbox = repository();
    let answer = trial(&sandbox, &format!("{} --timeout 5s", hanging(&sandbox)));
    assert_eq!(
        (
            column(&answer, "passCount"),
            column(&answer, "timeoutCount")
        ),
        (json!([2]), json!([1]))
    );
    assert!(!is_any_left(&sandbox));
}

fn signalled_in_its_third_run(sandbox: &Sandbox, signal: &str) -> Child {
    let mut command = tooltime(
        sandbox,
        &format!("try --yes --format json {}", hanging(sandbox)),
    );
    let child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually("the run hangs", || {
        log(sandbox, "pids.log").lines().count() == 2
    });
    sh(sandbox, &format!("kill -{signal} {}", child.id()));
    child
}

#[test]
fn an_interrupt_reports_the_runs_so_far() {
    let sandbox = repository();
    let output = signalled_in_its_third_run(&sandbox, "INT")
        .wait_with_output()
        .unwrap();
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (column(&answer, "runCount"), &answer["stoppedBy"]),
        (json!([2]), &json!("interrupt"))
    );
    assert!(!output.status.success() && !is_any_left(&sandbox) && !has_left_a_site(&sandbox));
}

#[test]
fn a_kill_leaves_no_agent_running_and_no_clone() {
    let sandbox = repository();
    let before = project_files(&sandbox);
    signalled_in_its_third_run(&sandbox, "KILL").wait().unwrap();
    eventually("all is cleared away", || {
        !is_any_left(&sandbox) && !has_left_a_site(&sandbox)
    });
    assert_eq!(project_files(&sandbox), before);
}

#[test]
fn an_agent_that_does_not_start_stops_the_trial_and_is_quoted_only_on_a_terminal() {
    let sandbox = repository();
    let message = failure(&mut tooltime(
        &sandbox,
        "try --yes --prompt Go --agent 'A_KEY=hush claude --unknown'",
    ));
    assert_has(&message, &["Claude Code ended before it did any work"]);
    assert!(!message.contains("unknown option") && !message.contains("hush"));
    assert_eq!(log(&sandbox, "arguments.log").lines().count(), 1);
}
