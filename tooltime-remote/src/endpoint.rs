//! Where Remote Traces may go.

use std::cell::Cell;
use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr};

use ureq::http::Uri;
use url::{Host, SyntaxViolation, Url};

/// The URL of a receiver. Its path can be a secret, so only its origin is ever shown.
#[derive(Clone, PartialEq, Eq)]
pub struct Endpoint {
    pub(crate) uri: Uri,
    pub(crate) host: Host,
    pub(crate) port: u16,
    origin: String,
}

/// Why text is not an [`Endpoint`]. No message repeats any of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EndpointError {
    /// It is relative, or no URL at all.
    #[error("the endpoint must be an absolute URL, such as https://telemetry.example.com/tooltime")]
    NotAbsolute,
    /// It has a username or a password, even an empty one.
    #[error("the endpoint must have no username or password")]
    Credentials,
    /// It has a query string, even an empty one.
    #[error("the endpoint must have no query string")]
    Query,
    /// It has a fragment, even an empty one.
    #[error("the endpoint must have no fragment")]
    Fragment,
    /// It is neither HTTPS nor HTTP to this machine.
    #[error("the endpoint must use HTTPS, or HTTP with localhost, 127.0.0.1 or [::1]")]
    Transport,
}

impl Endpoint {
    /// Accepts an absolute HTTPS URL with no credentials, query or fragment. HTTP is accepted for
    /// `localhost`, `127.0.0.1` and `[::1]`. Nothing is looked up or connected to.
    pub fn parse(text: &str) -> Result<Self, EndpointError> {
        // The parser drops empty credentials, and only its callback tells that they were there.
        let has_credentials = Cell::new(false);
        let note = |violation| {
            if violation == SyntaxViolation::EmbeddedCredentials {
                has_credentials.set(true);
            }
        };
        let url = Url::options()
            .syntax_violation_callback(Some(&note))
            .parse(text);
        let url = url.map_err(|_| EndpointError::NotAbsolute)?;
        let host = url.host().ok_or(EndpointError::NotAbsolute)?.to_owned();
        if has_credentials.get() {
            return Err(EndpointError::Credentials);
        }
        if url.query().is_some() {
            return Err(EndpointError::Query);
        }
        if url.fragment().is_some() {
            return Err(EndpointError::Fragment);
        }
        if !(url.scheme() == "https" || url.scheme() == "http" && may_use_http(&host)) {
            return Err(EndpointError::Transport);
        }
        // The client gets the normalised URL, so it cannot see another host than the one checked here.
        let uri = url
            .as_str()
            .parse()
            .map_err(|_| EndpointError::NotAbsolute)?;
        let port = url
            .port_or_known_default()
            .ok_or(EndpointError::Transport)?;
        Ok(Self {
            uri,
            host,
            port,
            origin: url.origin().ascii_serialization(),
        })
    }

    /// The scheme, the host and any unusual port, such as `https://telemetry.example.com`.
    pub fn origin(&self) -> String {
        self.origin.clone()
    }
}

fn may_use_http(host: &Host) -> bool {
    match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => *address == Ipv4Addr::LOCALHOST,
        Host::Ipv6(address) => *address == Ipv6Addr::LOCALHOST,
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Endpoint")
            .field("origin", &self.origin)
            .finish_non_exhaustive()
    }
}
