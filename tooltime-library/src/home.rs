//! Tooltime's own folders.

use std::path::{Path, PathBuf};

use tooltime_store::Store;

use crate::Environment;

/// Where Tooltime's own config lies, and the store of Claude Code and Codex. Pi's store is in its agent directory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home {
    config_dir: PathBuf,
    state_dir: PathBuf,
}

impl Home {
    /// `TOOLTIME_HOME` for everything, or else the platform's usual folders. Nothing is created.
    pub fn find(environment: &Environment) -> Self {
        if let Some(home) = environment.folder("TOOLTIME_HOME") {
            return Self {
                config_dir: home.clone(),
                state_dir: home,
            };
        }
        let usual = |variable: &str, in_home: &str| {
            // The XDG specification says to ignore a relative path.
            let set = environment
                .variable(variable)
                .map(PathBuf::from)
                .filter(|path| path.is_absolute());
            set.unwrap_or_else(|| environment.home().join(in_home))
                .join("tooltime")
        };
        if cfg!(windows) {
            let config_dir = usual("APPDATA", r"AppData\Roaming");
            Self {
                config_dir,
                state_dir: usual("LOCALAPPDATA", r"AppData\Local"),
            }
        } else {
            let config_dir = usual("XDG_CONFIG_HOME", ".config");
            Self {
                config_dir,
                state_dir: usual("XDG_STATE_HOME", ".local/state"),
            }
        }
    }

    /// Where it is for this user when no variable moves it.
    pub(crate) fn usual(user_home: &Path) -> Self {
        let user_home = user_home.to_owned();
        let only_home = move |name: &str| {
            ["HOME", "USERPROFILE"]
                .contains(&name)
                .then(|| user_home.clone().into())
        };
        Self::find(&Environment::new("", only_home))
    }

    /// The folder that holds `tooltime.json`.
    pub fn config_dir(&self) -> &Path {
        &self.config_dir
    }

    /// The folder for everything else.
    pub fn state_dir(&self) -> &Path {
        &self.state_dir
    }

    /// The store of the tasks that hooks record.
    pub fn store(&self) -> Store {
        Store::new(&self.state_dir)
    }
}
