//! Posts envelopes from short-lived threads, so that no receiver can delay the caller.

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;
use std::time::Duration;

use tooltime_core::{TaskTrace, Timestamp};
use ureq::Agent;
use ureq::config::AutoHeaderValue;
use ureq::tls::{RootCerts, TlsConfig};

use crate::{Endpoint, Envelope, ProxyError, Token, proxy, tls};

const MAX_PENDING: usize = 8;
const FAILED: &str = "Remote request failed";
/// Part of the protocol, so it does not follow the crate's version.
const USER_AGENT: &str = "pi-tooltime/1.0.0";

/// What a [`Sender`] needs to know.
#[derive(Clone, PartialEq, Eq)]
#[must_use]
pub struct Settings {
    endpoint: Endpoint,
    token: Option<Token>,
    timeout: Duration,
    https_proxy: String,
    no_proxy: String,
    extra_certificates: Option<PathBuf>,
}

impl Settings {
    /// Sends to this endpoint, with no token, no proxy and a timeout of five seconds.
    pub fn new(endpoint: Endpoint) -> Self {
        let timeout = Duration::from_secs(5);
        Self {
            endpoint,
            token: None,
            timeout,
            https_proxy: String::new(),
            no_proxy: String::new(),
            extra_certificates: None,
        }
    }

    /// Sets the token of the `Authorization` header.
    pub fn token(self, token: Option<Token>) -> Self {
        Self { token, ..self }
    }

    /// Sets the time that a whole request may take, held to between 100 ms and a minute.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self {
            timeout: timeout.clamp(Duration::from_millis(100), Duration::from_secs(60)),
            ..self
        }
    }

    /// Takes the values of `HTTPS_PROXY` and `NO_PROXY`. Loopback never goes through a proxy.
    pub fn proxy(self, https_proxy: Option<&str>, no_proxy: Option<&str>) -> Self {
        let [https_proxy, no_proxy] =
            [https_proxy, no_proxy].map(|value| value.unwrap_or_default().into());
        Self {
            https_proxy,
            no_proxy,
            ..self
        }
    }

    /// Also trusts the authorities in this PEM file, as Node does with `NODE_EXTRA_CA_CERTS`.
    pub fn extra_certificates(self, file: Option<PathBuf>) -> Self {
        Self {
            extra_certificates: file,
            ..self
        }
    }
}

// A proxy's URL can hold a password.
impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            endpoint, timeout, ..
        } = self;
        f.debug_struct("Settings")
            .field("endpoint", endpoint)
            .field("timeout", timeout)
            .finish_non_exhaustive()
    }
}

/// How delivery is going.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Status {
    /// Requests in flight, eight at most.
    pub pending: usize,
    /// Remote Traces that were never sent because eight requests were in flight.
    pub dropped: u64,
    /// The latest failure: a status such as `HTTP 503`, or else `Remote request failed`.
    /// A later success leaves it in place.
    pub latest_error: Option<String>,
}

/// Makes one POST for each Task Trace, with no retry, no redirect and no queue.
///
/// Dropping it never waits, and cuts off the requests in flight, so [`flush`](Sender::flush) first. A thread
/// that is still looking up the host or connecting ends when that step does, and sends nothing.
///
/// ```no_run
/// use std::time::SystemTime;
/// use tooltime_remote::{Endpoint, Sender, Settings, Token};
///
/// # fn export(trace: tooltime_core::TaskTrace) -> Result<(), Box<dyn std::error::Error>> {
/// let endpoint = Endpoint::parse("https://telemetry.example.com/tooltime")?;
/// let sender = Sender::new(Settings::new(endpoint).token(Token::parse("receiver-token")?))?;
/// sender.send(&trace, SystemTime::now().into());
/// sender.flush();
/// # Ok(()) }
/// ```
pub struct Sender(Arc<Shared>);

struct Shared {
    settings: Settings,
    agent: Agent,
    /// The system's authorities with the extra ones, once a request has loaded them.
    widened_trust: OnceLock<TlsConfig>,
    status: Mutex<Status>,
    request_ended: Condvar,
}

impl Sender {
    /// Starts no thread and touches no file or network. Certificates are loaded by the first request.
    ///
    /// Fails if requests would go through a proxy that cannot be used.
    pub fn new(settings: Settings) -> Result<Self, ProxyError> {
        let config = Agent::config_builder()
            .proxy(proxy::choose(
                &settings.endpoint,
                &settings.https_proxy,
                &settings.no_proxy,
            )?)
            .tls_config(tls::config(RootCerts::PlatformVerifier))
            .timeout_global(Some(settings.timeout))
            .max_redirects(0)
            .http_status_as_error(false)
            // With no retry, a kept connection that has gone stale would cost a trace.
            .max_idle_connections(0)
            .user_agent(USER_AGENT)
            .accept(AutoHeaderValue::None);
        Ok(Self(Arc::new(Shared {
            settings,
            agent: config.build().into(),
            widened_trust: OnceLock::new(),
            status: Mutex::default(),
            request_ended: Condvar::new(),
        })))
    }

    /// Starts a request and returns at once. With eight in flight, it drops the trace and counts that.
    pub fn send(&self, trace: &TaskTrace, sent_at: Timestamp) {
        let Some(slot) = Slot::take(&self.0) else {
            return;
        };
        let envelope = Envelope::new(trace, sent_at);
        // A thread that cannot start drops its slot, which records the failure.
        let _ = thread::Builder::new()
            .name("tooltime-remote".into())
            .spawn(move || slot.deliver(&envelope));
    }

    /// Makes one request and waits for its end, or for the timeout. It is for a sender that has made no other.
    pub fn send_and_wait(self, trace: &TaskTrace, sent_at: Timestamp) -> Result<(), String> {
        self.send(trace, sent_at);
        self.flush();
        match self.status() {
            Status {
                latest_error: Some(error),
                ..
            } => Err(error),
            Status { pending: 1.., .. } => Err(FAILED.into()),
            _ => Ok(()),
        }
    }

    /// Waits until no request is in flight, for the timeout at most.
    pub fn flush(&self) {
        let (status, timeout) = (self.0.status(), self.0.settings.timeout);
        drop(
            self.0
                .request_ended
                .wait_timeout_while(status, timeout, |status| status.pending > 0),
        );
    }

    /// The counts and the latest error, as they are now.
    pub fn status(&self) -> Status {
        self.0.status().clone()
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        self.0.agent.clone().shutdown();
    }
}

impl fmt::Debug for Sender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sender")
            .field("settings", &self.0.settings)
            .field("status", &self.status())
            .finish()
    }
}

impl Shared {
    fn status(&self) -> MutexGuard<'_, Status> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The response's status, if one came. Errors are discarded here, since they can quote the URL.
    fn post(&self, envelope: &Envelope) -> Option<u16> {
        let mut request = self
            .agent
            .post(&self.settings.endpoint.uri)
            .content_type("application/json");
        if let Some(token) = &self.settings.token {
            request = request.header("Authorization", token.authorization());
        }
        if let Some(file) = &self.settings.extra_certificates {
            let trust = self
                .widened_trust
                .get_or_init(|| tls::config(tls::system_roots_and(file)));
            request = request.config().tls_config(trust.clone()).build();
        }
        let response = request.send(serde_json::to_vec(envelope).ok()?).ok()?;
        Some(response.status().as_u16())
    }
}

/// One of the eight places in flight. Dropping it frees the place, even in a panic.
struct Slot {
    shared: Arc<Shared>,
    answer: Option<u16>,
}

impl Slot {
    fn take(shared: &Arc<Shared>) -> Option<Self> {
        let mut status = shared.status();
        if status.pending == MAX_PENDING {
            status.dropped += 1;
            return None;
        }
        status.pending += 1;
        Some(Self {
            shared: Arc::clone(shared),
            answer: None,
        })
    }

    fn deliver(mut self, envelope: &Envelope) {
        self.answer = self.shared.post(envelope);
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut status = self.shared.status();
        status.pending -= 1;
        match self.answer {
            Some(200..=299) => {}
            // As with Fetch's `redirect: "error"`, a redirect fails the request and is no response.
            None | Some(301..=303 | 307 | 308) => status.latest_error = Some(FAILED.into()),
            Some(code) => status.latest_error = Some(format!("HTTP {code}")),
        }
        self.shared.request_ended.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use testkit::http::{Server, eventually};
    use testkit::scenario::Scenario;

    use super::*;

    fn settings(receiver: &Server, timeout: Duration) -> Settings {
        Settings::new(Endpoint::parse(&receiver.url("/")).unwrap()).timeout(timeout)
    }

    #[test]
    fn the_timeout_is_five_seconds_and_stays_in_its_range() {
        let settings = Settings::new(Endpoint::parse("https://example.com").unwrap());
        assert_eq!(settings.timeout, Duration::from_secs(5));
        assert_eq!(
            settings.clone().timeout(Duration::ZERO).timeout,
            Duration::from_millis(100)
        );
        assert_eq!(
            settings.timeout(Duration::MAX).timeout,
            Duration::from_secs(60)
        );
    }

    #[test]
    fn flush_gives_up_on_a_request_that_outlives_the_timeout() {
        let receiver = Server::silent();
        let sender = Sender::new(settings(&receiver, Duration::from_millis(100))).unwrap();
        let _stuck = Slot::take(&sender.0).unwrap();
        let flushing = thread::spawn(move || {
            sender.flush();
            sender.status()
        });
        eventually("flush returns", || flushing.is_finished());
        assert_eq!(flushing.join().unwrap().pending, 1);
    }

    #[test]
    fn dropping_the_sender_ends_its_threads() {
        let receiver = Server::silent();
        // Longer than `eventually` waits, so the timeout cannot be what ends them.
        let sender = Sender::new(settings(&receiver, Duration::from_secs(60))).unwrap();
        let threads = Arc::downgrade(&sender.0);
        for _ in 0..3 {
            sender.send(&Scenario::serial([]).trace(), Timestamp::default());
        }
        eventually("three requests arrive", || receiver.requests().len() == 3);
        assert_eq!(threads.strong_count(), 4);
        drop(sender);
        eventually("the threads end", || threads.strong_count() == 0);
    }
}
