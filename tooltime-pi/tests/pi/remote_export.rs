use std::io::{Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use testkit::http::{ClosedPort, Server, respond};

use super::*;

fn remote(endpoint: &str, timeout_ms: u32) -> serde_json::Value {
    json!({ "remote": { "enabled": true, "endpoint": endpoint, "timeoutMs": timeout_ms } })
}

#[test]
#[ignore = "needs Pi"]
fn a_task_is_sent_before_pi_exits() {
    for rig in both_versions() {
        let receiver = Server::answering(202);
        rig.sandbox.configure(remote(&receiver.url("/in"), 5_000));
        let mut pi = rig.start_with(|pi| pi.env("PI_TOOLTIME_REMOTE_TOKEN", "token"));
        pi.task(MARKER, [bash(&format!("echo {MARKER}"))]);
        assert_has(&pi.notifications().concat(), &[&receiver.url("")]);
        assert_has(&pi.footer().unwrap(), &["Remote Export on"]);
        pi.quit();

        let [request] = &receiver.requests()[..] else {
            panic!("one request")
        };
        assert_eq!(
            request.json()["trace"]["taskWallMs"],
            rig.sandbox.traces()[0].task_wall_ms.get()
        );
        assert_eq!(request.header("authorization"), Some("Bearer token"));
        assert!(!request.json().to_string().contains(MARKER));
    }
}

#[test]
#[ignore = "needs Pi"]
fn the_version_of_the_running_pi_is_stored_and_never_sent() {
    for rig in both_versions() {
        let printed = testkit::sandbox::output_of(rig.pi().arg("--version"));
        let version = printed.trim();
        let receiver = Server::answering(202);
        rig.sandbox.configure(remote(&receiver.url("/in"), 5_000));
        let mut pi = rig.start();
        pi.task("Go", []);
        pi.quit();

        assert_eq!(
            rig.sandbox.traces()[0].host_version,
            Some(version.parse().unwrap())
        );
        let sent = receiver.requests()[0].json().to_string();
        assert!(!sent.contains(version) && !sent.contains("hostVersion"));
    }
}

#[test]
#[ignore = "needs Pi"]
fn no_failing_receiver_costs_a_task_or_a_local_trace() {
    let (rig, closed, target) = (
        Rig::new(Version::Newest),
        ClosedPort::reserve(),
        Server::answering(202),
    );
    let location = format!("Location: {}\r\n", target.url("/"));
    let receivers = [
        Server::answering(503),
        Server::start(move |_, stream| respond(stream, 307, &location, "")),
        Server::silent(),
        Server::start(|_, stream| {
            stream.write_all(b"HTTP/1.1 500 -\r\n\r\n")?;
            std::io::copy(&mut std::io::repeat(b'x'), stream).map(drop)
        }),
    ];
    let unanswered = [
        format!("http://127.0.0.1:{}/", closed.port),
        format!("https://127.0.0.1:{}/", target.port),
    ];
    let endpoints = receivers
        .iter()
        .map(|receiver| receiver.url("/"))
        .chain(unanswered);

    let mut pi = rig.start();
    for endpoint in endpoints {
        rig.sandbox.configure(remote(&endpoint, 300));
        pi.tooltime("reload");
        pi.task("Go", [bash("ls")]);
        testkit::http::eventually("the request ends", || {
            pi.tooltime("status").contains("0 pending")
        });
        assert!(!pi.tooltime("status").contains("latest error: none"));
    }
    pi.quit();
    assert_eq!(
        (rig.sandbox.traces().len(), target.requests().len()),
        (6, 0)
    );
}

#[test]
#[ignore = "needs Pi"]
fn ten_tasks_and_a_new_session_finish_while_eight_requests_hang() {
    let (rig, hung_up) = (Rig::new(Version::Newest), Arc::new(AtomicBool::new(false)));
    let noted = hung_up.clone();
    let receiver =
        Server::start(move |_, stream| stream.read(&mut [0]).map(|_| noted.store(true, SeqCst)));
    rig.sandbox.configure(remote(&receiver.url("/"), 60_000));
    let mut pi = rig.start();
    (0..10).for_each(|_| pi.task("Go", []));
    assert_has(&pi.tooltime("status"), &["8 pending, 2 dropped"]);
    pi.request(json!({ "type": "new_session" }));
    pi.task("Go", []);
    assert_has(&pi.tooltime("status"), &["1 pending, 0 dropped"]);
    assert_eq!(
        (rig.sandbox.traces().len(), hung_up.load(SeqCst)),
        (11, false)
    );
}

#[test]
#[ignore = "needs Pi"]
fn a_trusted_projects_remote_sends_nothing() {
    for rig in both_versions() {
        let receiver = Server::answering(202);
        let mut config = remote(&receiver.url("/"), 5_000);
        config["mode"] = "coach".into();
        rig.sandbox.configure_project(config);
        let mut pi = rig.start();
        pi.task("Go", []);
        assert_has(
            &pi.tooltime("status"),
            &["coach, from", "remote is ignored"],
        );
        pi.quit();
        assert_eq!(
            (rig.sandbox.traces().len(), receiver.requests().len()),
            (1, 0)
        );
    }
}
