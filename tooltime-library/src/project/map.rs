//! Gives every directory that a history names its project, and every key that a store or an export has.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use tooltime_agents::Transcript;
use tooltime_core::{Id, Timestamp};
use tooltime_store::project_key;
use walkdir::WalkDir;

use super::origin::remote_at;
use super::remote::Remote;
use super::worktree::{Layout, layout};
use super::{Project, git, moved, real, spelling};
use crate::notes::Notes;
use crate::{Environment, Home};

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
    /// The latest that they name, since a repository can be renamed, and when that was.
    remote: Option<(Remote, Option<Timestamp>)>,
    moved_to: Option<PathBuf>,
}

impl Clues {
    fn remote_key(&self) -> Option<Id> {
        self.remote.as_ref().map(|(remote, _)| remote.key())
    }
}

pub(crate) struct ProjectMap {
    pub here: Project,
    home: PathBuf,
    drives: FxHashSet<char>,
    /// By directory, in its usual spelling.
    evidence: BTreeMap<String, Clues>,
    /// The directory that stands for all those of one remote that are gone.
    by_remote: FxHashMap<Id, String>,
    /// The remote of each root that is gone, where a transcript of it or of one of its worktrees says.
    remotes_of_gone: FxHashMap<String, Remote>,
    notes: Notes,
    /// The project's key for each folder of a store whose directory is unknown, where the hooks have noted it.
    noted_keys: FxHashMap<Id, Id>,
    /// By directory, as transcripts spell it.
    by_directory: FxHashMap<String, Project>,
    /// A directory's own key leads to its project too, since an extension stores under that, as release 1.0 did.
    by_key: FxHashMap<Id, Project>,
    /// One clone of each project, by the project's key.
    any_clone: FxHashMap<Id, Project>,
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
            remotes_of_gone: FxHashMap::default(),
            notes: Notes::new(&Home::find(environment)),
            noted_keys: FxHashMap::default(),
            any_clone: FxHashMap::default(),
            by_directory: FxHashMap::default(),
            by_key: FxHashMap::default(),
        };
        map.gather_evidence(transcripts);
        map.choose_a_directory_for_each_remote();
        map.find_remotes_of_gone_roots();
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

    /// The project of a directory's key, if that directory is known.
    pub(crate) fn of_key(&self, key: &Id) -> Option<&Project> {
        self.by_key.get(key)
    }

    /// Any known clone of the project with this key.
    pub(crate) fn any_clone(&self, key: &Id) -> Option<&Project> {
        self.any_clone.get(key)
    }

    /// Looks up what the hooks noted of a store's folder, in case its directory and transcripts are gone.
    pub(crate) fn add_store_folder(&mut self, key: &Id) {
        if !self.by_key.contains_key(key) {
            let noted = self.notes.project_of(key);
            self.noted_keys.extend(noted.map(|it| (key.clone(), it)));
        }
    }

    /// The key of the project that a directory's key belongs to. Where nothing says, that is the same.
    pub(crate) fn project_key<'a>(&'a self, key: &'a Id) -> &'a Id {
        let known = self.of_key(key).map(Project::key);
        known.or(self.noted_keys.get(key)).unwrap_or(key)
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

    /// The project at the path that a user gave, unless the text is a name.
    pub(crate) fn at_path(&mut self, text: &str, environment: &Environment) -> Option<Project> {
        let is_path = text.contains(['/', '\\']) || text == "." || text == "..";
        let path = match spelling::drive(text) {
            Some(_) => text.into(),
            None => environment.resolve(text.as_ref()),
        };
        let is_name = || !path.is_dir() && !self.keys_named(text).is_empty();
        (is_path && !is_name()).then(|| self.of_directory(&path.to_string_lossy()).clone())
    }

    /// The keys of the projects that have this name or this start of a key.
    pub(crate) fn keys_named(&self, name: &str) -> FxHashSet<Id> {
        let is_named = |(key, project): &(&Id, &Project)| {
            project.answers_to(name) || Self::starts_key(name, key)
        };
        let named = self.by_key.iter().filter(is_named);
        named.map(|(_, project)| project.key().clone()).collect()
    }

    /// Whether this is enough of the start of a key.
    pub(crate) fn starts_key(start: &str, key: &Id) -> bool {
        start.len() >= MIN_KEY_PREFIX && key.as_str().starts_with(start)
    }

    /// The names of the projects that have transcripts, in order and each once.
    pub(crate) fn names(&self) -> Vec<String> {
        let mut names: Vec<String> = self
            .by_directory
            .values()
            .map(|it| it.name().name)
            .collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    fn add_keys(&mut self, project: Project, directories: impl IntoIterator<Item = PathBuf>) {
        for directory in directories {
            self.by_key.insert(project_key(&directory), project.clone());
        }
        self.any_clone
            .insert(project.key().clone(), project.clone());
        self.by_key.insert(project.checkout_key().clone(), project);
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
            let is_latest = evidence
                .remote
                .as_ref()
                .is_none_or(|&(_, at)| at < head.began);
            if is_latest
                && let Some(remote) = head
                    .remote
                    .as_deref()
                    .and_then(|url| remote_at(url, &self.home))
            {
                evidence.remote = Some((remote, head.began));
            }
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
                .map(|&(directory, evidence)| (evidence.remote_key(), directory.clone())),
        );
        let existing = self.evidence.keys().filter(|directory| exists(directory));
        let projects = existing.map(|directory| Project::on_disk(directory.as_ref(), &self.home));
        for Project { root, remote, .. } in projects.chain([self.here.clone()]) {
            let key = remote.as_ref().map(Remote::key);
            worst_first.push((key, root.to_string_lossy().into_owned()));
        }
        self.by_remote = worst_first
            .into_iter()
            .filter_map(|(remote, directory)| Some((remote?, directory)))
            .collect();
    }

    /// Only some hosts name the remote, and what one says holds for the other hosts' sessions too.
    fn find_remotes_of_gone_roots(&mut self) {
        let mut told: Vec<_> = self
            .evidence
            .iter()
            .filter_map(|(directory, clues)| Some((clues.remote.as_ref()?, directory)))
            .collect();
        told.sort_by_key(|&((_, at), _)| at);
        let latest_last = told
            .into_iter()
            .map(|((remote, _), directory)| (self.follow(directory.clone()), remote.clone()));
        self.remotes_of_gone = latest_last.collect();
    }

    fn resolve(&self, directory: String) -> Project {
        let directory = self.follow(directory);
        if exists(&directory) {
            return Project::on_disk(directory.as_ref(), &self.home);
        }
        let remote = self.remotes_of_gone.get(&directory).cloned();
        let project = Project::at(directory.into());
        match remote {
            Some(remote) => project.cloned_from(remote),
            None => Project {
                key: self.notes.project_of(&project.key).unwrap_or(project.key),
                ..project
            },
        }
    }

    /// Follows the clues from a directory that is gone until one exists, or no clue is left.
    fn follow(&self, mut directory: String) -> String {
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
        directory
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
                .remote_key()
                .and_then(|remote| self.by_remote.get(&remote))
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
        let folder = self.spell(&format!("{pool}/{name}"));
        if let Some(root) = self.repository_of_siblings(&folder) {
            return Some(root.to_string_lossy().into_owned());
        }
        let here = self.here.root().to_string_lossy();
        let known = self.evidence.keys().map(String::as_str).chain([&*here]);
        let mut namesakes = known.filter(|directory| {
            spelling::parts(directory).next_back() == Some(name)
                && spelling::parents(directory).any(|parent| parent == home)
                && layout(directory, &own_home).is_none()
        });
        let are_one = |a: &str, b: &str| {
            let key = |it: &str| exists(it).then(|| Project::on_disk(it.as_ref(), &self.home).key);
            a == b || key(a).is_some_and(|of_a| Some(of_a) == key(b))
        };
        match namesakes.next() {
            Some(first) if namesakes.all(|other| are_one(first, other)) => Some(first.into()),
            // With no checkout of that name or several, the worktrees are at least one project together.
            _ => Some(folder),
        }
    }

    /// The one repository of the worktrees that are still in a pool's folder.
    fn repository_of_siblings(&self, folder: &str) -> Option<PathBuf> {
        let entries = Path::new(folder)
            .read_dir()
            .ok()
            .filter(|_| exists(folder))?;
        let mut roots = entries
            .flatten()
            .filter_map(|entry| git::main_checkout(&entry.path()));
        let first = roots.next()?;
        roots.all(|other| other == first).then_some(first)
    }

    fn gone_repository_around(&self, gone: &str, own: &Clues) -> Option<String> {
        let is_same_repository = |parent: &&str| {
            self.evidence.get(*parent).is_some_and(|outer| {
                let remotes = own.remote_key().zip(outer.remote_key());
                outer.in_repository && remotes.is_none_or(|(own, outer)| own == outer)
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
