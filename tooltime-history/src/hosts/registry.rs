//! The list of hosts, and which of them wrote a file.

use std::io;
use std::ops::ControlFlow::{self, Continue};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use tooltime_core::Agent;

use super::{Reader, claude, codex, pi};
use crate::json::Json;
use crate::{Clues, Environment, Folder, Source, records};

/// A transcript shows what it is within this many lines.
pub(super) const HEAD_LINES: u64 = 1_000;

pub(super) struct Host {
    pub agent: Agent,
    /// What people call it.
    pub name: &'static str,
    /// The folders that its transcripts lie below, whether or not they exist.
    pub folders: fn(&Environment) -> Vec<PathBuf>,
    /// The folders that its settings name for sessions in this working directory.
    pub folders_for: fn(&Environment, &Path) -> Vec<PathBuf>,
    /// How the names of its transcripts end.
    pub endings: &'static [&'static str],
    /// Whether only this host writes such a record.
    pub wrote: fn(Json<'_>) -> bool,
    /// Notes what a record of the head says of the project, and breaks when there is no more to learn.
    pub describe: fn(Json<'_>, &mut Source) -> ControlFlow<()>,
    pub reader: fn() -> Box<dyn Reader>,
}

const HOSTS: &[Host] = &[pi::HOST, claude::HOST, codex::HOST];

pub(super) fn host_of(record: Json<'_>) -> Option<&'static Host> {
    HOSTS.iter().find(|host| (host.wrote)(record))
}

pub(crate) fn folders(environment: &Environment) -> Vec<Folder> {
    let of_host = |host: &'static Host| {
        (host.folders)(environment)
            .into_iter()
            .map(|path| host.folder(path, usize::MAX))
    };
    HOSTS.iter().flat_map(of_host).collect()
}

pub(crate) fn folders_for(environment: &Environment, directory: &Path) -> Vec<Folder> {
    /// A project's settings are anybody's, and may name the whole disk.
    const MAX_DEPTH: usize = 2;
    let of_host = |host: &'static Host| {
        (host.folders_for)(environment, directory)
            .into_iter()
            .map(|path| host.folder(path, MAX_DEPTH))
    };
    HOSTS.iter().flat_map(of_host).collect()
}

impl Host {
    fn folder(&self, path: PathBuf, max_depth: usize) -> Folder {
        Folder {
            host: self.agent,
            name: self.name,
            path,
            max_depth,
            endings: self.endings,
        }
    }
}

pub(crate) fn recognise(path: &Path) -> io::Result<Option<Source>> {
    let mut records = records::open(path)?;
    let mut found: Option<(&Host, Source)> = None;
    let mut visit = |record: Json<'_>| {
        if found.is_none() {
            let blank = |host: &Host| Source {
                host: host.agent,
                project: None,
                clues: Clues::default(),
            };
            found = host_of(record).map(|host| (host, blank(host)));
        }
        match &mut found {
            Some((host, source)) => (host.describe)(record, source),
            None => Continue(()),
        }
    };
    while records.line() < HEAD_LINES && records.next_line(&mut visit)?.is_continue() {}
    Ok(found.map(|(_, source)| source))
}

/// The paths that need a reading of their own: each file once, and none that another brings in.
pub(crate) fn roots(paths: &[PathBuf]) -> Vec<&Path> {
    let real: Vec<PathBuf> = paths
        .iter()
        .map(|path| path.canonicalize().unwrap_or_else(|_| path.clone()))
        .collect();
    let given: FxHashSet<&PathBuf> = real.iter().collect();
    let mut seen = FxHashSet::default();
    let is_brought_in =
        |path| claude::parent_transcript(path).is_some_and(|parent| given.contains(&parent));
    let roots = paths
        .iter()
        .zip(&real)
        .filter(|&(_, real)| seen.insert(real) && !is_brought_in(real));
    roots.map(|(path, _)| path.as_path()).collect()
}
