//! What a host says about itself.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use tooltime_core::{Agent, Id, Mode};
use tooltime_library::Environment;
use tooltime_library::config::{HostFiles, Sources, VARIABLES};

use crate::Clock;
use crate::clock::SystemClock;

/// Where a [`Session`](crate::Session) runs.
#[derive(Clone)]
#[must_use]
pub struct Setup {
    pub(crate) agent_dir: PathBuf,
    pub(crate) project: PathBuf,
    pub(crate) session_id: Id,
    pub(crate) host: Agent,
    pub(crate) host_version: String,
    project_config: Option<ProjectConfig>,
    pub(crate) saved_mode: Option<Mode>,
    environment: Environment,
    /// Where the hosts keep their transcripts, if those are to be read.
    pub(crate) transcripts: Option<Environment>,
    pub(crate) clock: Arc<dyn Clock>,
}

#[derive(Clone)]
struct ProjectConfig {
    folder: PathBuf,
    trusted: bool,
}

impl Setup {
    /// `agent_dir` holds `tooltime.json` and the store. `project` is the directory that the agent works in.
    ///
    /// A session id that does not match `[A-Za-z0-9_-]{1,128}` is stored as a hash.
    pub fn new(agent_dir: impl Into<PathBuf>, project: impl AsRef<Path>, session_id: &str) -> Self {
        let project = project.as_ref();
        let project = path_clean::clean(std::path::absolute(project).as_deref().unwrap_or(project));
        Self {
            agent_dir: agent_dir.into(),
            environment: copy_variables(&project, |name| std::env::var_os(name)),
            project,
            session_id: Id::or_hash(session_id),
            host: Agent::OTHER,
            host_version: String::new(),
            project_config: None,
            saved_mode: None,
            transcripts: None,
            clock: Arc::new(SystemClock(Instant::now())),
        }
    }

    /// Names the host in its traces.
    pub fn host(self, host: Agent) -> Self {
        Self { host, ..self }
    }

    /// Names the host's version in its traces, such as `1.10.0`. It is never sent by Remote Export.
    ///
    /// Text that does not match `[0-9][A-Za-z0-9.+-]{0,31}` leaves the version unknown.
    pub fn host_version(self, version: &str) -> Self {
        Self {
            host_version: version.into(),
            ..self
        }
    }

    /// Names the folder in the project, such as `.pi`, that may hold a `tooltime.json`.
    ///
    /// The file of a project that is not trusted can turn Tooltime off, and do no more.
    pub fn project_config(self, folder: impl AsRef<Path>, trusted: bool) -> Self {
        Self {
            project_config: Some(ProjectConfig {
                folder: folder.as_ref().into(),
                trusted,
            }),
            ..self
        }
    }

    /// Gives back the mode that was saved with the conversation from [`Reply::save_mode`](crate::Reply::save_mode).
    pub fn saved_mode(self, saved_mode: Option<Mode>) -> Self {
        Self { saved_mode, ..self }
    }

    /// Takes environment variables from `lookup` instead of the process. `HOME` leads to Tooltime's own config.
    pub fn environment(self, lookup: impl Fn(&str) -> Option<String>) -> Self {
        Self {
            environment: copy_variables(&self.project, |name| lookup(name).map(Into::into)),
            ..self
        }
    }

    /// Lets reports and guidance also use the project's transcripts, from the hosts' usual folders. Variables such
    /// as `HOME` come from `lookup`.
    pub fn transcripts(
        self,
        lookup: impl Fn(&str) -> Option<OsString> + Send + Sync + 'static,
    ) -> Self {
        let environment = Environment::new(&self.project, lookup);
        Self {
            transcripts: Some(environment.with_agent_dir(&self.agent_dir)),
            ..self
        }
    }

    /// Replaces the system's clocks.
    pub fn clock(self, clock: Arc<dyn Clock>) -> Self {
        Self { clock, ..self }
    }

    pub(crate) fn config_sources(&self) -> Sources {
        let files = HostFiles {
            agent_dir: self.agent_dir.clone(),
            project_folder: self
                .project_config
                .as_ref()
                .map(|config| config.folder.clone()),
            is_trusted: self
                .project_config
                .as_ref()
                .is_some_and(|config| config.trusted),
        };
        Sources::of_host(&self.environment, files)
    }
}

/// The session keeps the values that the variables have now.
fn copy_variables(project: &Path, lookup: impl Fn(&str) -> Option<OsString>) -> Environment {
    let values: BTreeMap<&str, OsString> = VARIABLES
        .iter()
        .filter_map(|&name| Some((name, lookup(name)?)))
        .collect();
    Environment::new(project, move |name| values.get(name).cloned())
}
