//! Remote Export through its public API. Every request goes to a server that the test started.

mod decoder;
mod delivery;
mod envelope;
// Elsewhere, the system's verifier does not read `SSL_CERT_FILE`.
#[cfg(target_os = "linux")]
mod https;
mod otlp;
mod rules;
mod tasks;

use std::time::Duration;

use tooltime_remote::{Endpoint, Sender, Settings, Status};

const FAILED: Option<&str> = Some("Remote request failed");

/// With a timeout that a busy machine does not reach.
fn settings(url: &str) -> Settings {
    Settings::new(Endpoint::parse(url).unwrap()).timeout(Duration::from_secs(60))
}

/// Sends the example task once, and gives the error that it ended with.
fn deliver(settings: Settings) -> Option<String> {
    let sender = Sender::new(settings).unwrap();
    sender.send(&tasks::example(), tasks::at(6_000));
    let status = settled(&sender);
    assert_eq!(status.dropped, 0);
    status.latest_error
}

fn settled(sender: &Sender) -> Status {
    testkit::http::eventually("no request is pending", || sender.status().pending == 0);
    sender.status()
}
