//! The folders that agents keep transcripts in.

use std::path::{Path, PathBuf};

use crate::{ADAPTERS, Adapter, Environment};

/// A folder that an agent keeps transcripts below.
pub struct Folder {
    /// The agent.
    pub adapter: &'static Adapter,
    /// Where it is.
    pub path: PathBuf,
    /// How many levels down to look.
    pub max_depth: usize,
}

impl Folder {
    /// Whether the agent gives its files such names.
    pub fn may_hold(&self, file: &Path) -> bool {
        let name = file.as_os_str().as_encoded_bytes();
        let mut endings = self.adapter.places.endings.iter();
        endings.any(|ending| name.ends_with(ending.as_bytes()))
    }
}

/// The folders of every agent, whether or not they exist.
pub fn folders(environment: &Environment) -> Vec<Folder> {
    of_each_agent(usize::MAX, |adapter| (adapter.places.folders)(environment))
}

/// The folders that the agents' settings name for sessions in this working directory.
pub fn folders_for(environment: &Environment, directory: &Path) -> Vec<Folder> {
    /// A project's settings are anybody's, and may name the whole disk.
    const MAX_DEPTH: usize = 2;
    of_each_agent(MAX_DEPTH, |adapter| {
        (adapter.places.folders_for)(environment, directory)
    })
}

fn of_each_agent(max_depth: usize, paths: impl Fn(&Adapter) -> Vec<PathBuf>) -> Vec<Folder> {
    let mut folders = Vec::new();
    for &adapter in ADAPTERS {
        folders.extend(paths(adapter).into_iter().map(|path| Folder {
            adapter,
            path,
            max_depth,
        }));
    }
    folders
}
