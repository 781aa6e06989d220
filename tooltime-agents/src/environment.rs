//! What decides where a host keeps its files.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

type Lookup = dyn Fn(&str) -> Option<OsString> + Send + Sync;

/// A working directory and environment variables, as the caller gives them.
#[derive(Clone)]
pub struct Environment {
    directory: PathBuf,
    home: PathBuf,
    agent_dir: Option<PathBuf>,
    lookup: Arc<Lookup>,
}

impl Environment {
    /// `directory` is absolute. The user's home is `HOME`, or `USERPROFILE` on Windows.
    pub fn new(
        directory: impl Into<PathBuf>,
        lookup: impl Fn(&str) -> Option<OsString> + Send + Sync + 'static,
    ) -> Self {
        let home = lookup(if cfg!(windows) { "USERPROFILE" } else { "HOME" })
            .unwrap_or_default()
            .into();
        Self {
            directory: directory.into(),
            home,
            agent_dir: None,
            lookup: Arc::new(lookup),
        }
    }

    /// This process's variables.
    pub fn of_process(directory: impl Into<PathBuf>) -> Self {
        let home = std::env::home_dir().unwrap_or_default();
        Self {
            home,
            ..Self::new(directory, |name| std::env::var_os(name))
        }
    }

    /// For a host that runs Tooltime in its own process, and knows its agent directory whatever the variables say.
    #[must_use]
    pub fn with_agent_dir(self, agent_dir: impl Into<PathBuf>) -> Self {
        Self {
            agent_dir: Some(agent_dir.into()),
            ..self
        }
    }

    /// The same with some more variables, which win.
    #[must_use]
    pub fn with_variables(&self, variables: BTreeMap<String, OsString>) -> Self {
        let outer = self.lookup.clone();
        Self {
            home: variables
                .get("HOME")
                .map_or(self.home.clone(), PathBuf::from),
            lookup: Arc::new(move |name| variables.get(name).cloned().or_else(|| outer(name))),
            ..self.clone()
        }
    }

    /// The working directory.
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// The user's home directory.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// The folder that a host has named for itself, if it has.
    pub(crate) fn agent_dir(&self) -> Option<&Path> {
        self.agent_dir.as_deref()
    }

    /// A variable, unless it is unset or empty.
    pub fn variable(&self, name: &str) -> Option<OsString> {
        (self.lookup)(name).filter(|value| !value.is_empty())
    }

    /// The folder that a variable names.
    pub fn folder(&self, variable: &str) -> Option<PathBuf> {
        self.variable(variable)
            .map(|value| self.resolve(value.as_ref()))
    }

    /// The folder that a variable names, or else this one in the user's home.
    pub fn folder_or(&self, variable: &str, in_home: &str) -> PathBuf {
        self.folder(variable)
            .unwrap_or_else(|| self.home.join(in_home))
    }

    /// Makes a path absolute.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        self.directory.join(self.expand(path))
    }

    /// Expands `~`.
    pub(crate) fn expand(&self, path: &Path) -> PathBuf {
        path.strip_prefix("~")
            .map_or_else(|_| path.into(), |rest| self.home.join(rest))
    }
}

/// The Git checkout that holds `directory`: a linked worktree, or the main one.
pub fn checkout_of(directory: &Path) -> Option<&Path> {
    directory
        .ancestors()
        .find(|folder| folder.join(".git").exists())
}
