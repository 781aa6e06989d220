//! Config from defaults, the user's file, a trusted project's file and the environment. Later wins.

mod environment;
mod file;
mod keys;
mod remote;

use std::path::PathBuf;

use tooltime_core::{Millis, Mode};
use tooltime_detect::Thresholds;
use tooltime_guidance::Limits;

pub(crate) use self::environment::{Environment, MODE as MODE_VARIABLE};
use self::keys::Values;
pub(crate) use self::remote::Exporter;
use crate::Setup;

const FILE_NAME: &str = "tooltime.json";
const RETENTION: &str = "retentionDays";
const MAX_WARNINGS_A_FILE: usize = 20;

/// The settings in force. A [`Session`](crate::Session) loads its own.
#[derive(Clone, Default)]
pub struct Config {
    pub(crate) values: Values,
    /// The file that set the mode, if one did.
    pub(crate) mode_file: Option<PathBuf>,
    /// Each file that was looked for, and what became of it.
    pub(crate) files: Vec<(PathBuf, &'static str)>,
    /// How old a file must be to be deleted. It is `None` where a fault may hide a longer retention.
    pub(crate) delete_after_days: Option<u32>,
    warnings: Vec<String>,
}

impl Config {
    /// Reads the config files. Whatever is wrong becomes a warning, and the earlier value stands.
    pub fn load(setup: &Setup) -> Self {
        let mut config = Self::default();
        let user_file = setup.agent_dir.join(FILE_NAME);
        let ban = remote::ban(&setup.agent_dir, &user_file, &setup.project);
        let mut retention_is_sure = config.read(user_file, ban);
        let users_retention = config.values.retention_days;
        match &setup.project_config {
            Some(project) if project.trusted => {
                retention_is_sure &=
                    config.read(project.folder.join(FILE_NAME), Some(remote::IN_PROJECT_FILE));
            }
            Some(project) => {
                let file = project.folder.join(FILE_NAME);
                // It may have been trusted, with a longer retention, when the traces were written.
                retention_is_sure &= file.symlink_metadata().is_err();
                config.files.push((file, "project not trusted"));
            }
            None => {}
        }
        // A project can be trusted without a question, so it must not be able to delete anything.
        config.delete_after_days =
            retention_is_sure.then_some(users_retention.max(config.values.retention_days));
        let warnings = setup.environment.apply(&mut config.values);
        config.warnings.extend(warnings);
        config
    }

    /// One line for each bad file, key or variable, with the accepted form.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// When a call is slow or expensive.
    pub fn thresholds(&self) -> Thresholds {
        Thresholds::new(Millis::new(self.values.slow_call_ms.into()))
    }

    /// The promotion thresholds and the caps on the prompt.
    pub fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.min_tasks = self.values.min_tasks.into();
        limits.min_total = Millis::new(self.values.min_total_duration_ms.into());
        limits.max_chars = self.values.max_prompt_chars as usize;
        limits.max_rules = self.values.max_prompt_rules as usize;
        limits.baseline = self.values.include_baseline_guidance;
        limits
    }

    /// The JSON Schema of `tooltime.json`, for xtask to write out.
    #[doc(hidden)]
    pub fn schema() -> serde_json::Value {
        keys::schema()
    }

    /// Returns whether the file's `retentionDays`, if it meant to have one, was understood.
    fn read(&mut self, path: PathBuf, remote_ban: Option<&str>) -> bool {
        let (state, warnings, understood) = match file::read(&path) {
            Ok(None) => ("not found", Vec::new(), true),
            Err(cause) => ("not usable", vec![format!("the file is ignored: {cause}")], false),
            Ok(Some(object)) => {
                if object.get("mode").and_then(|mode| mode.as_str()?.parse::<Mode>().ok()).is_some() {
                    self.mode_file = Some(path.clone());
                }
                let warnings = file::apply(&object, remote_ban, &mut self.values);
                // Without the key, any mistake may be a misspelling of it.
                let has_key = object.contains_key(RETENTION);
                let understood = !warnings.iter().any(|warning| !has_key || warning.starts_with(RETENTION));
                ("loaded", warnings, understood)
            }
        };
        let shown = warnings.iter().take(MAX_WARNINGS_A_FILE);
        self.warnings.extend(shown.map(|warning| format!("{}: {warning}", path.display())));
        self.files.push((path, state));
        understood
    }
}
