//! Where a hook runs: Tooltime's home, the project, and the config that follows from them.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tooltime_core::Timestamp;
use tooltime_host::{Config, Setup};
use tooltime_library::{Environment, Home, Project};

use crate::hooks::files::Files;

pub(crate) struct Context {
    pub environment: Environment,
    pub home: Home,
    pub config: Config,
    pub files: Files,
}

impl Context {
    pub(crate) fn new(environment: Environment) -> Self {
        let home = Home::find(&environment);
        let config = load_config(&home, environment.directory());
        Self { files: Files::new(&home), environment, home, config }
    }

    /// `None` if there is no home directory, since a relative path would put Tooltime's files in the project.
    pub(crate) fn in_directory(directory: &Path) -> Option<Self> {
        Some(Self::new(Environment::of_process(directory))).filter(|it| it.home.state_dir().is_absolute())
    }

    pub(crate) fn project(&self) -> Project {
        Project::here(&self.environment)
    }

    /// Whether the user has agreed to Remote Export, for a session that has worked in these directories.
    ///
    /// A project's settings can move Tooltime's home, so a config in any of their checkouts gives no consent.
    pub(crate) fn may_export(&self, directories: &[&Path]) -> bool {
        let mut projects: Vec<PathBuf> = vec![self.project().root().into()];
        for &directory in directories {
            let checkout = directory.ancestors().find(|folder| folder.join(".git").exists());
            projects.push(checkout.unwrap_or(directory).into());
        }
        projects.iter().all(|project| load_config(&self.home, project).receiver().is_some())
    }
}

/// No project's file is read, since a hook cannot tell whether the user trusts the project.
fn load_config(home: &Home, project: &Path) -> Config {
    Config::load(&Setup::new(home.config_dir(), project, "hook").in_hook())
}

pub(crate) fn now() -> Timestamp {
    SystemTime::now().into()
}
