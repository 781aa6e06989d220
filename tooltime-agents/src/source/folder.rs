//! The folders that agents keep transcripts in.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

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
    /// Whether the agent gives its files such names. A variable may also name one file in place of a folder.
    pub fn may_hold(&self, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        file == self.path || (self.adapter.places.may_be_transcript)(&name)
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

/// A folder that looks like an agent's, and that is not among its [`folders`].
pub struct Overlooked {
    /// The agent.
    pub adapter: &'static Adapter,
    /// Where its transcripts are.
    pub path: PathBuf,
    /// The variable that would make the folder around that one the agent's home.
    pub variable: &'static str,
}

/// They are not read unasked, since one may be a backup, or of an account that the user keeps apart.
pub fn overlooked_folders(environment: &Environment) -> Vec<Overlooked> {
    let known = folders(environment);
    let known: Vec<PathBuf> = known.iter().flat_map(|it| it.path.canonicalize()).collect();
    let in_home = WalkDir::new(environment.home()).min_depth(1).max_depth(1);
    let mut overlooked = Vec::new();
    for entry in in_home.sort_by_file_name().into_iter().flatten() {
        for &adapter in ADAPTERS {
            let name = entry.file_name().to_string_lossy();
            let homes = adapter.places.other_homes.as_ref();
            let Some(homes) = homes.filter(|homes| name.starts_with(homes.name_start)) else {
                continue;
            };
            let path = entry.path().join(homes.folder);
            let has_content = path
                .read_dir()
                .is_ok_and(|mut inside| inside.next().is_some());
            if has_content && path.canonicalize().is_ok_and(|real| !known.contains(&real)) {
                overlooked.push(Overlooked {
                    adapter,
                    path,
                    variable: homes.variable,
                });
            }
        }
    }
    overlooked
}

fn of_each_agent(max_depth: usize, paths: impl Fn(&Adapter) -> Vec<PathBuf>) -> Vec<Folder> {
    let mut folders = Vec::new();
    for &adapter in ADAPTERS {
        folders.extend(paths(adapter).into_iter().map(|path| Folder {
            adapter,
            path,
            max_depth: max_depth.min(adapter.places.max_depth),
        }));
    }
    folders
}
