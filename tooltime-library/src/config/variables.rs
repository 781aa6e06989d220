//! The environment variables.

use super::keys::{FLAG_FORM, Values};
use super::switch::says_no;
use crate::Environment;

pub(super) const MODE: &str = "PI_TOOLTIME_MODE";
const ENABLED: &str = "PI_TOOLTIME_REMOTE_ENABLED";
pub(super) const ENDPOINT: &str = "PI_TOOLTIME_REMOTE_ENDPOINT";
pub(super) const TOKEN: &str = "PI_TOOLTIME_REMOTE_TOKEN";

/// Every variable that bears on the config, or on where it lies.
pub const VARIABLES: &[&str] = &[
    MODE,
    ENABLED,
    ENDPOINT,
    TOKEN,
    "https_proxy",
    "HTTPS_PROXY",
    "no_proxy",
    "NO_PROXY",
    "NODE_EXTRA_CA_CERTS",
    "TOOLTIME_HOME",
    "HOME",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
];

/// Trimmed values. An empty one counts as unset.
#[derive(Clone, Default)]
pub(super) struct Variables {
    pub(super) mode: Option<String>,
    enabled: Option<String>,
    endpoint: Option<String>,
    pub(super) token: Option<String>,
    pub(super) https_proxy: Option<String>,
    pub(super) no_proxy: Option<String>,
    pub(super) extra_certificates: Option<String>,
}

impl Variables {
    pub(super) fn read(environment: &Environment) -> Self {
        let get = |name: &str| {
            let value = environment
                .variable(name)?
                .to_string_lossy()
                .trim()
                .to_owned();
            (!value.is_empty()).then_some(value)
        };
        Self {
            mode: get(MODE),
            enabled: get(ENABLED),
            endpoint: get(ENDPOINT),
            token: get(TOKEN),
            https_proxy: get("https_proxy").or_else(|| get("HTTPS_PROXY")),
            no_proxy: get("no_proxy").or_else(|| get("NO_PROXY")),
            extra_certificates: get("NODE_EXTRA_CA_CERTS"),
        }
    }

    /// Without all that could start Remote Export or change who receives it, for where a project can set variables.
    pub(super) fn without_consent(self) -> Self {
        Self {
            enabled: self
                .enabled
                .filter(|flag| !flag.eq_ignore_ascii_case("true")),
            endpoint: None,
            extra_certificates: None,
            ..self
        }
    }

    /// Sets the Remote Export values, and gives a warning for each bad variable.
    pub(super) fn apply(&self, values: &mut Values) -> Vec<String> {
        let mut warnings = Vec::new();
        if let Some(flag) = &self.enabled {
            values.remote_enabled = flag.eq_ignore_ascii_case("true");
            if !values.remote_enabled && !says_no(flag) {
                warnings.push(format!("{ENABLED} {FLAG_FORM}, so Remote Export is off"));
            }
        }
        if let Some(Err(refusal)) = self
            .endpoint
            .as_ref()
            .map(|endpoint| values.set_endpoint(endpoint))
        {
            warnings.push(format!("{ENDPOINT} {refusal}"));
        }
        warnings
    }
}
