//! Gives every directory that a history names its project, and every key that a store or an export has.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use tooltime_agents::Transcript;
use tooltime_core::Id;
use tooltime_store::project_key;
use walkdir::WalkDir;

use super::worktree::{Layout, layout};
use super::{Project, git, moved, real, spelling};
use crate::Environment;

/// How far the search goes for the subdirectories that an extension may have stored traces under.
const MAX_SUBDIRECTORY_DEPTH: usize = 3;
const MAX_SUBDIRECTORIES: usize = 2_000;
/// Clues from damaged or made-up files can lead in a circle.
const MAX_STEPS: usize = 16;
const MIN_KEY_PREFIX: usize = 4;

/// What the transcripts that began in one directory say of it.
#[derive(Default)]
struct Clues {
    transcripts: usize,
    in_repository: bool,
    checkout: Option<String>,
    remote: Option<String>,
    moved_to: Option<PathBuf>,
}

pub(crate) struct ProjectMap {
    pub here: Project,
    home: PathBuf,
    drives: FxHashSet<char>,
    /// By directory, in its usual spelling.
    evidence: BTreeMap<String, Clues>,
    /// The directory that stands for all those of one remote that are gone.
    by_remote: FxHashMap<String, String>,
    /// By directory, as transcripts spell it.
    by_directory: FxHashMap<String, Project>,
    /// A directory's own key leads to its project too, since an extension stores under that, as release 1.0 did.
    by_key: FxHashMap<Id, Project>,
}

impl ProjectMap {
    pub(crate) fn new(environment: &Environment, transcripts: &[&Transcript]) -> Self {
        let directories = || {
            transcripts
                .iter()
                .filter_map(|transcript| transcript.head.directory.as_deref())
        };
        let mut map = Self {
            here: Project::here(environment),
            home: real(environment.home()),
            drives: directories().filter_map(spelling::drive).collect(),
            evidence: BTreeMap::new(),
            by_remote: FxHashMap::default(),
            by_directory: FxHashMap::default(),
            by_key: FxHashMap::default(),
        };
        map.gather_evidence(transcripts);
        map.choose_a_directory_for_each_remote();
        map.here = map.resolve(map.spell(&environment.directory().to_string_lossy()));
        for directory in directories() {
            map.of_directory(directory);
        }
        map.add_keys(map.here.clone(), [environment.directory().into()]);
        map
    }

    /// The project of a directory that a transcript names.
    pub(crate) fn of_directory(&mut self, directory: &str) -> &Project {
        if !self.by_directory.contains_key(directory) {
            let project = self.resolve(self.spell(directory));
            self.add_keys(project.clone(), [directory.into()]);
            self.by_directory.insert(directory.into(), project);
        }
        &self.by_directory[directory]
    }

    /// The same, without adding to the map. So the answer never depends on what was asked before.
    pub(crate) fn look_up(&self, directory: &str) -> Project {
        let known = self.by_directory.get(directory).cloned();
        known.unwrap_or_else(|| self.resolve(self.spell(directory)))
    }

    /// The project of a key, if its directory is known.
    pub(crate) fn of_key(&self, key: &Id) -> Option<&Project> {
        self.by_key.get(key)
    }

    /// Looks in this project for directories that no transcript names, and that a store may have a folder for.
    pub(crate) fn search_here(&mut self) {
        let root = self.here.root();
        // Outside a repository, each directory is a project of its own.
        if git::repository_of(root, &self.home).is_none() {
            return;
        }
        let is_own = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_of_a_tool = name.starts_with('.') || name == "node_modules" || name == "target";
            entry.file_type().is_dir() && !is_of_a_tool && !entry.path().join(".git").exists()
        };
        let walk = WalkDir::new(root)
            .min_depth(1)
            .max_depth(MAX_SUBDIRECTORY_DEPTH)
            .into_iter();
        let subdirectories = walk
            .filter_entry(is_own)
            .flatten()
            .map(walkdir::DirEntry::into_path);
        let directories: Vec<_> = subdirectories
            .take(MAX_SUBDIRECTORIES)
            .chain(git::worktrees(root))
            .collect();
        self.add_keys(self.here.clone(), directories);
    }

    /// The keys of the projects that have this folder name, this path or this start of a key.
    pub(crate) fn keys_named(&mut self, name: &str, environment: &Environment) -> FxHashSet<Id> {
        let is_path = name.contains(['/', '\\']) || name == "." || name == "..";
        if is_path {
            let is_foreign = spelling::drive(name).is_some();
            let path = if is_foreign {
                name.into()
            } else {
                environment.resolve(name.as_ref())
            };
            return FxHashSet::from_iter([self
                .of_directory(&path.to_string_lossy())
                .key()
                .clone()]);
        }
        let is_named = |(key, project): &(&Id, &Project)| {
            project.name().to_lowercase() == name.to_lowercase() || Self::starts_key(name, key)
        };
        self.by_key
            .iter()
            .filter(is_named)
            .map(|(_, project)| project.key().clone())
            .collect()
    }

    /// Whether this is enough of the start of a key.
    pub(crate) fn starts_key(start: &str, key: &Id) -> bool {
        start.len() >= MIN_KEY_PREFIX && key.as_str().starts_with(start)
    }

    /// The names of the projects that have transcripts, in order and each once.
    pub(crate) fn names(&self) -> Vec<String> {
        let mut names: Vec<String> = self.by_directory.values().map(Project::name).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    fn add_keys(&mut self, project: Project, directories: impl IntoIterator<Item = PathBuf>) {
        for directory in directories {
            self.by_key.insert(project_key(&directory), project.clone());
        }
        self.by_key.insert(project.key().clone(), project);
    }

    fn spell(&self, directory: &str) -> String {
        let is_drive = |letter| cfg!(windows) || self.drives.contains(&letter);
        let usual = spelling::usual(directory, is_drive);
        // Of two spellings, the one that this system can open.
        let in_wsl = spelling::in_wsl(&usual, exists).filter(|_| !cfg!(windows));
        in_wsl.unwrap_or(usual)
    }

    fn gather_evidence(&mut self, transcripts: &[&Transcript]) {
        let mut folders_tried = FxHashSet::default();
        for Transcript { path, head, .. } in transcripts {
            let Some(recorded) = &head.directory else {
                continue;
            };

            let directory = self.spell(recorded);
            let checkout = head
                .checkout
                .as_deref()
                .map(|checkout| self.spell(checkout));
            let may_have_moved = head.is_filed_by_path
                && folders_tried.insert((path.parent(), recorded))
                && !exists(&directory);
            let evidence = self.evidence.entry(directory).or_default();
            evidence.transcripts += 1;
            evidence.in_repository |= head.in_repository;
            evidence.checkout = evidence.checkout.take().or(checkout);
            evidence.remote = evidence
                .remote
                .take()
                .or_else(|| head.remote.as_deref().map(git::address));
            if may_have_moved && evidence.moved_to.is_none() {
                evidence.moved_to = moved::destination(path, recorded);
            }
        }
    }

    /// A clone that exists comes first, and of those this one. Then a main checkout, and then the most used.
    fn choose_a_directory_for_each_remote(&mut self) {
        let home = self.home.to_string_lossy();
        let mut gone: Vec<_> = self
            .evidence
            .iter()
            .filter(|(directory, _)| !exists(directory))
            .collect();
        if gone.iter().all(|(_, evidence)| evidence.remote.is_none()) {
            return;
        }
        gone.sort_by_key(|(directory, evidence)| {
            (layout(directory, &home).is_none(), evidence.transcripts)
        });
        let mut worst_first = Vec::new();
        worst_first.extend(
            gone.iter()
                .map(|&(directory, evidence)| (evidence.remote.clone(), directory.clone())),
        );
        let existing = self.evidence.keys().filter(|directory| exists(directory));
        let projects = existing.map(|directory| Project::on_disk(directory.as_ref(), &self.home));
        for Project { root, .. } in projects.chain([self.here.clone()]) {
            worst_first.push((git::origin(&root), root.to_string_lossy().into_owned()));
        }
        self.by_remote = worst_first
            .into_iter()
            .filter_map(|(remote, directory)| Some((remote?, directory)))
            .collect();
    }

    /// Follows the clues from a directory that is gone until one exists, or no clue is left.
    fn resolve(&self, mut directory: String) -> Project {
        let mut visited = Vec::new();
        while !self.speaks_for_itself(&directory) && visited.len() < MAX_STEPS {
            visited.push(directory.clone());
            match self
                .leads(&directory)
                .into_iter()
                .flatten()
                .find(|lead| !visited.contains(lead))
            {
                Some(lead) => directory = lead,
                None => break,
            }
        }
        if exists(&directory) {
            Project::on_disk(directory.as_ref(), &self.home)
        } else {
            Project::at(directory.into())
        }
    }

    /// Whether the disk says which project it is. A removed worktree can leave its folder behind.
    fn speaks_for_itself(&self, directory: &str) -> bool {
        let is_worktree = layout(directory, &self.home.to_string_lossy()).is_some();
        exists(directory)
            && (!is_worktree || git::repository_of(directory.as_ref(), &self.home).is_some())
    }

    /// The directories that a gone one may belong with, the surest first.
    fn leads(&self, gone: &str) -> [Option<String>; 6] {
        let nothing = Clues::default();
        let evidence = self.evidence.get(gone).unwrap_or(&nothing);
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let path = Path::new(gone);
        let repository_around = path
            .is_absolute()
            .then(|| git::repository_of(path, &self.home))
            .flatten();
        [
            evidence.checkout.clone(),
            evidence.moved_to.as_deref().map(text),
            evidence
                .remote
                .as_ref()
                .and_then(|remote| self.by_remote.get(remote))
                .cloned(),
            self.repository_of_worktree(gone),
            repository_around.as_deref().map(text),
            self.gone_repository_around(gone, evidence),
        ]
    }

    fn repository_of_worktree(&self, gone: &str) -> Option<String> {
        let own_home = self.home.to_string_lossy();
        let (home, pool, name) = match layout(gone, &own_home)? {
            Layout::ByRepository { root } => return Some(root.into()),
            Layout::Pooled { home, pool, name } => (home, pool, name),
        };
        let here = self.here.root().to_string_lossy();
        let known = self.evidence.keys().map(String::as_str).chain([&*here]);
        let mut namesakes = known.filter(|directory| {
            spelling::parts(directory).next_back() == Some(name)
                && spelling::parents(directory).any(|parent| parent == home)
                && layout(directory, &own_home).is_none()
        });
        match namesakes.next() {
            Some(only) if namesakes.all(|other| other == only) => Some(only.into()),
            // With no checkout of that name or several, the worktrees are at least one project together.
            _ => Some(self.spell(&format!("{pool}/{name}"))),
        }
    }

    fn gone_repository_around(&self, gone: &str, own: &Clues) -> Option<String> {
        let is_same_repository = |parent: &&str| {
            self.evidence.get(*parent).is_some_and(|outer| {
                let are_two_remotes =
                    own.remote.is_some() && outer.remote.is_some() && own.remote != outer.remote;
                outer.in_repository && !are_two_remotes
            })
        };
        let is_below_home =
            |parent: &&str| !self.home.starts_with(parent) && !spelling::looks_like_a_home(parent);
        spelling::parents(gone)
            .take_while(is_below_home)
            .find(is_same_repository)
            .map(String::from)
    }
}

/// A path of another system is relative here, and must not be looked for in the working directory.
fn exists(directory: &str) -> bool {
    let path = Path::new(directory);
    path.is_absolute() && path.is_dir()
}
