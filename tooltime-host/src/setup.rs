//! What a host says about itself.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use tooltime_core::{Agent, Id, Mode};

use crate::Clock;
use crate::clock::SystemClock;
use crate::config::Environment;

/// Where a [`Session`](crate::Session) runs.
#[derive(Clone)]
#[must_use]
pub struct Setup {
    pub(crate) agent_dir: PathBuf,
    pub(crate) project: PathBuf,
    pub(crate) session_id: Id,
    pub(crate) host: Agent,
    pub(crate) project_config: Option<ProjectConfig>,
    pub(crate) saved_mode: Option<Mode>,
    pub(crate) environment: Environment,
    pub(crate) in_hook: bool,
    /// Where the hosts keep their transcripts, if those are to be read.
    pub(crate) transcripts: Option<tooltime_library::Environment>,
    pub(crate) clock: Arc<dyn Clock>,
}

#[derive(Clone)]
pub(crate) struct ProjectConfig {
    pub folder: PathBuf,
    pub trusted: bool,
}

impl Setup {
    /// `agent_dir` holds `tooltime.json` and the store. `project` is the directory that the agent works in.
    ///
    /// A session id that does not match `[A-Za-z0-9_-]{1,128}` is stored as a hash.
    pub fn new(agent_dir: impl Into<PathBuf>, project: impl AsRef<Path>, session_id: &str) -> Self {
        let project = project.as_ref();
        Self {
            agent_dir: agent_dir.into(),
            project: path_clean::clean(std::path::absolute(project).as_deref().unwrap_or(project)),
            session_id: Id::or_hash(session_id),
            host: Agent::Other,
            project_config: None,
            saved_mode: None,
            environment: Environment::read(|name| Some(std::env::var_os(name)?.to_string_lossy().into())),
            in_hook: false,
            transcripts: None,
            clock: Arc::new(SystemClock(Instant::now())),
        }
    }

    /// Names the host in its traces.
    pub fn host(self, host: Agent) -> Self {
        Self { host, ..self }
    }

    /// Names the folder in the project, such as `.pi`, that may hold a `tooltime.json`. It is read only if trusted.
    pub fn project_config(self, folder: impl AsRef<Path>, trusted: bool) -> Self {
        Self { project_config: Some(ProjectConfig { folder: self.project.join(folder), trusted }), ..self }
    }

    /// Gives back the mode that was saved with the conversation from [`Reply::save_mode`](crate::Reply::save_mode).
    pub fn saved_mode(self, saved_mode: Option<Mode>) -> Self {
        Self { saved_mode, ..self }
    }

    /// Takes environment variables from `lookup` instead of the process.
    pub fn environment(self, lookup: impl Fn(&str) -> Option<String>) -> Self {
        Self { environment: Environment::read(lookup), ..self }
    }

    /// Lets reports and guidance also use the project's transcripts, from the hosts' usual folders. Variables such
    /// as `HOME` come from `lookup`.
    pub fn transcripts(self, lookup: impl Fn(&str) -> Option<OsString> + Send + Sync + 'static) -> Self {
        let environment = tooltime_library::Environment::new(&self.project, lookup);
        Self { transcripts: Some(environment.with_pi_agent_dir(&self.agent_dir)), ..self }
    }

    /// Says that a project can set the environment, which may then turn Remote Export off and no more.
    #[doc(hidden)]
    pub fn in_hook(self) -> Self {
        Self { in_hook: true, ..self }
    }

    /// Replaces the system's clocks.
    pub fn clock(self, clock: Arc<dyn Clock>) -> Self {
        Self { clock, ..self }
    }
}
