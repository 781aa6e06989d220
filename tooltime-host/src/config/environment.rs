//! The environment variables, which have the last word.

use super::keys::{FLAG_FORM, MODE_FORM, Values};

pub(crate) const MODE: &str = "PI_TOOLTIME_MODE";
pub(super) const ENABLED: &str = "PI_TOOLTIME_REMOTE_ENABLED";
pub(super) const ENDPOINT: &str = "PI_TOOLTIME_REMOTE_ENDPOINT";
pub(super) const TOKEN: &str = "PI_TOOLTIME_REMOTE_TOKEN";

/// Trimmed values. An empty one counts as unset.
#[derive(Clone)]
pub(crate) struct Environment {
    mode: Option<String>,
    enabled: Option<String>,
    endpoint: Option<String>,
    pub(super) token: Option<String>,
    pub(super) https_proxy: Option<String>,
    pub(super) no_proxy: Option<String>,
}

impl Environment {
    pub(crate) fn read(lookup: impl Fn(&str) -> Option<String>) -> Self {
        let get =
            |name: &str| lookup(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        Self {
            mode: get(MODE),
            enabled: get(ENABLED),
            endpoint: get(ENDPOINT),
            token: get(TOKEN),
            https_proxy: get("https_proxy").or_else(|| get("HTTPS_PROXY")),
            no_proxy: get("no_proxy").or_else(|| get("NO_PROXY")),
        }
    }

    pub(crate) fn mode(&self) -> Option<tooltime_core::Mode> {
        self.mode.as_ref()?.to_ascii_lowercase().parse().ok()
    }

    /// Sets the Remote Export values, and gives a warning for each bad variable.
    pub(super) fn apply(&self, values: &mut Values) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.mode.is_some() && self.mode().is_none() {
            warnings.push(format!("{MODE} {MODE_FORM}"));
        }
        match self.enabled.as_ref().map(|flag| flag.to_ascii_lowercase().parse()) {
            Some(Ok(enabled)) => values.remote_enabled = enabled,
            Some(Err(_)) => warnings.push(format!("{ENABLED} {FLAG_FORM}")),
            None => {}
        }
        if let Some(Err(refusal)) = self.endpoint.as_ref().map(|endpoint| values.set_endpoint(endpoint)) {
            warnings.push(format!("{ENDPOINT} {refusal}"));
        }
        warnings
    }
}
