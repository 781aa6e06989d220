//! The host's version is stored, and stays on the machine.

use serde_json::json;
use testkit::http::Server;
use testkit::sandbox::Sandbox;
use tooltime_host::{Outcome, Session, Setup};

#[test]
fn a_version_is_stored_if_it_is_one_and_never_sent() {
    for (given, stored) in [
        ("7.31.5-rc.2", Some("7.31.5-rc.2")),
        ("/home/dev/build", None),
    ] {
        let (sandbox, receiver) = (Sandbox::default(), Server::answering(202));
        sandbox.configure(json!({ "remote": { "enabled": true, "endpoint": receiver.url("/") } }));
        let setup = Setup::new(&sandbox.agent_dir, &sandbox.project, "session");
        let mut session = Session::start(setup.environment(|_| None).host_version(given));
        session.startup().wait();
        session.begin_task("Go");
        session.end_task(Outcome::Completed);
        session.shutdown().wait();

        let version = sandbox.traces().remove(0).host_version;
        assert_eq!(version.as_ref().map(|it| it.as_str()), stored);
        let sent = receiver.requests()[0].json().to_string();
        assert!(!sent.contains(given) && !sent.contains("hostVersion"));
    }
}
