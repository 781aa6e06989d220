//! Remote Export as the config sets it up.

use std::time::Duration;

use tooltime_remote::{Sender, Settings, Token};

use super::Config;
use super::variables::{ENDPOINT, TOKEN};

/// Remote Export that is on.
pub struct Exporter {
    /// The receiver, without the path of its endpoint.
    pub origin: String,
    /// All that decides where and how it sends.
    pub settings: Settings,
    /// It has made no request yet.
    pub sender: Sender,
}

impl Config {
    /// Whether the user has turned Remote Export on.
    pub fn has_consent(&self) -> bool {
        self.values.remote_enabled
    }

    /// `None` if Remote Export is off, and an error if it is on and cannot start. An error names no path or token.
    pub fn exporter(&self) -> Option<Result<Exporter, String>> {
        self.has_consent().then(|| self.start_exporter())
    }

    fn start_exporter(&self) -> Result<Exporter, String> {
        let (values, variables) = (&self.values, &self.variables);
        let Some(endpoint) = values.remote_endpoint.clone() else {
            return Err(format!("it needs remote.endpoint or {ENDPOINT}"));
        };
        let endpoint = endpoint.map_err(|error| error.to_string())?;
        let token = Token::parse(variables.token.as_deref().unwrap_or_default())
            .map_err(|error| format!("{TOKEN} is refused: {error}"))?;
        let origin = endpoint.origin();
        let settings = Settings::new(endpoint)
            .token(token)
            .timeout(Duration::from_millis(values.remote_timeout_ms.into()))
            .proxy(
                variables.https_proxy.as_deref(),
                variables.no_proxy.as_deref(),
            )
            .extra_certificates(variables.extra_certificates.as_ref().map(Into::into));
        let sender = Sender::new(settings.clone()).map_err(|error| error.to_string())?;
        Ok(Exporter {
            origin,
            settings,
            sender,
        })
    }
}
