//! Remote Export sends a task only if consent held from its start to its end.

use serde_json::json;
use testkit::http::Server;

use crate::session::*;
use crate::*;

/// When each task that the receiver got began.
fn sent(receiver: &Server) -> Vec<Value> {
    receiver
        .requests()
        .iter()
        .map(|request| request.json()["trace"]["startedAt"].clone())
        .collect()
}

/// The same for the session's last task, if only that should have been sent.
fn only_the_last(sandbox: &Sandbox) -> [Value; 1] {
    [json!(stored(sandbox).last().unwrap().started_at)]
}

#[test]
fn tasks_from_before_the_hooks_or_the_consent_are_not_sent() {
    let receiver = Server::answering(204);
    let sandbox = with_config(exporting_to(&receiver));
    let session = Session::new(&sandbox, "one");
    session.wasteful_task();
    session.start("resume");
    wait_for_catch_up(&sandbox);

    configure(&sandbox, json!({}));
    session.task();
    wait_for_catch_up(&sandbox);
    configure(&sandbox, exporting_to(&receiver));
    session.task();
    assert_eq!(only_the_last(&sandbox)[..], sent(&receiver));
}

#[test]
fn nothing_that_a_project_can_set_gives_consent() {
    let receiver = Server::answering(204);
    let sandbox = Sandbox::default();
    let inside = sandbox.project.join(".tooltime");
    write(
        &inside.join("tooltime.json"),
        exporting_to(&receiver).to_string(),
    );
    fs::create_dir(sandbox.project.join(".git")).unwrap();

    let mut session = Session::new(&sandbox, "variables");
    session
        .variables
        .push(("PI_TOOLTIME_REMOTE_ENABLED", "true".into()));
    session
        .variables
        .push(("PI_TOOLTIME_REMOTE_ENDPOINT", receiver.url("/traces")));
    session.task();
    assert_eq!(stored(&sandbox).len(), 1);

    let mut session = Session::new(&sandbox, "home");
    session
        .variables
        .push(("TOOLTIME_HOME", inside.to_str().unwrap().into()));
    session.variables.push((
        "CLAUDE_PROJECT_DIR",
        sandbox.project.join("src").to_str().unwrap().into(),
    ));
    session.task();
    wait_for_catch_up(&sandbox);
    assert!(inside.join("state").exists());

    configure(&sandbox, exporting_to(&receiver));
    let mut session = Session::new(&sandbox, "off");
    session
        .variables
        .push(("PI_TOOLTIME_REMOTE_ENABLED", "false".into()));
    session.task();
    assert_eq!((stored(&sandbox).len(), receiver.requests().len()), (2, 0));
}

#[test]
fn a_task_during_which_the_file_was_rewritten_is_not_sent() {
    let receiver = Server::answering(204);
    let sandbox = with_config(exporting_to(&receiver));
    let session = Session::new(&sandbox, "one");
    session.prompt();
    configure(&sandbox, json!({}));
    session.task_without_hooks();
    configure(&sandbox, exporting_to(&receiver));
    session.stop();
    assert_eq!(stored(&sandbox).len(), 1);
    session.task();
    assert_eq!(only_the_last(&sandbox)[..], sent(&receiver));
}

#[test]
fn a_start_that_calls_itself_fresh_vouches_for_no_earlier_task() {
    let receiver = Server::answering(204);
    let sandbox = with_config(exporting_to(&receiver));
    let session = Session::new(&sandbox, "one");
    session.wasteful_task();
    session.start("startup");
    assert_eq!((stored(&sandbox).len(), sent(&receiver).len()), (0, 0));
}

#[test]
fn a_wake_up_between_two_stops_is_stored_and_sent() {
    let receiver = Server::answering(204);
    let sandbox = with_config(exporting_to(&receiver));
    let session = Session::new(&sandbox, "one");
    session.task();
    wait_for_catch_up(&sandbox);
    session.task_without_hooks();
    session.stop();
    assert_eq!((stored(&sandbox).len(), sent(&receiver).len()), (2, 2));
}

mod in_real_claude_code {
    use std::time::Duration;

    use testkit::hosts::{Conversation, Host, Rig, isolated, wait_until};

    use super::*;
    use crate::live::set_up;

    /// Returns while the model is slow to answer.
    fn begin_slow_task(rig: &Rig, user: &mut dyn Conversation) {
        rig.model.script("SLOW", []);
        rig.model.take(Duration::ZERO, Duration::from_secs(60));
        user.say("SLOW");
        wait_until("the model is asked", || {
            !rig.model.exchanges("SLOW").is_empty()
        });
        rig.model.take(Duration::ZERO, Duration::ZERO);
    }

    #[test]
    #[ignore = "needs the real hosts"]
    fn tasks_while_the_hooks_were_removed_are_neither_stored_nor_sent() {
        isolated(|| {
            let receiver = Server::answering(204);
            let rig = set_up(Host::ClaudeCode, exporting_to(&receiver));
            let session = rig.task("BEFORE", []);
            wait_for_catch_up(&rig.sandbox);
            tooltime(&rig.sandbox, "setup claude-code --remove --yes");
            rig.resume(&session, "UNSEEN", []);
            rig.resume(&session, "UNHEARD", []);
            tooltime(&rig.sandbox, "setup claude-code --yes");
            rig.resume(&session, "AFTER", []);

            wait_for_catch_up(&rig.sandbox);
            let all = tasks_in(&rig.transcripts());
            assert_eq!(
                sent(&receiver),
                [json!(all[0].started_at), json!(all[3].started_at)]
            );
        });
    }

    #[test]
    #[ignore = "needs the real hosts"]
    fn a_task_that_was_interrupted_before_the_consent_is_not_sent() {
        isolated(|| {
            let receiver = Server::answering(204);
            let rig = set_up(Host::ClaudeCode, json!({}));
            let mut user = rig.open();
            begin_slow_task(&rig, &mut *user);
            user.interrupt();
            user.wait_for_end();
            configure(&rig.sandbox, exporting_to(&receiver));
            rig.model.script("AFTER", []);
            user.say("AFTER");
            user.wait_for_end();
            user.quit();
            assert_eq!(stored(&rig.sandbox).len(), 2);
            assert_eq!(only_the_last(&rig.sandbox)[..], sent(&receiver));
        });
    }

    #[test]
    #[ignore = "needs the real hosts"]
    fn a_killed_task_under_a_variable_that_said_no_is_not_sent_on_resume() {
        isolated(|| {
            let receiver = Server::answering(204);
            let mut rig = set_up(Host::ClaudeCode, exporting_to(&receiver));
            rig.arguments = vec![
                "--settings".into(),
                json!({ "env": { "PI_TOOLTIME_REMOTE_ENABLED": "false" } }).to_string(),
            ];
            let session = rig.task("KILLED", [testkit::hosts::shell("sleep 2; kill -9 $PPID")]);
            rig.arguments.clear();
            rig.resume(&session, "AFTER", []);
            rig.resume(&session, "LATER", []);
            let [killed, .., later] = &stored(&rig.sandbox)[..] else {
                panic!("both are stored")
            };
            let was_sent = |task: &TaskTrace| sent(&receiver).contains(&json!(task.started_at));
            assert_eq!((was_sent(killed), was_sent(later)), (false, true));
        });
    }
}
