//! Gives every directory that a history names its project, and every key that a store or an export has.

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};
use tooltime_agents::Transcript;
use tooltime_core::{Id, ProjectName};
use tooltime_store::project_key;
use walkdir::WalkDir;

use super::resolver::Resolver;
use super::{Project, git, spelling};
use crate::Environment;

/// How far the search goes for the subdirectories that an extension may have stored traces under.
const MAX_SUBDIRECTORY_DEPTH: usize = 3;
const MAX_SUBDIRECTORIES: usize = 2_000;
const MIN_KEY_PREFIX: usize = 4;

pub(crate) struct ProjectMap {
    pub here: Project,
    resolver: Resolver,
    /// The project's key for each checkout whose directory is unknown, where a note or an export says.
    noted_keys: FxHashMap<Id, Id>,
    /// By directory, as transcripts spell it.
    by_directory: FxHashMap<String, Project>,
    /// A directory's own key leads to its project too, since an extension stores under that, as release 1.0 did.
    by_key: FxHashMap<Id, Project>,
    /// By each project's key, its clones that are on this disk.
    clones: FxHashMap<Id, Vec<Project>>,
    /// The project's key and the checkout's, of each that has been looked for on this disk.
    looked_for: FxHashSet<(Id, Id)>,
    /// By each project's key.
    names: FxHashMap<Id, ProjectName>,
}

impl ProjectMap {
    pub(crate) fn new(environment: &Environment, transcripts: &[&Transcript]) -> Self {
        let resolver = Resolver::new(environment, transcripts);
        let mut map = Self {
            here: resolver.resolve(&environment.directory().to_string_lossy()),
            resolver,
            noted_keys: FxHashMap::default(),
            by_directory: FxHashMap::default(),
            by_key: FxHashMap::default(),
            clones: FxHashMap::default(),
            looked_for: FxHashSet::default(),
            names: FxHashMap::default(),
        };
        for directory in transcripts.iter().flat_map(|it| &it.head.directory) {
            map.of_directory(directory);
        }
        map.add_keys(map.here.clone(), [environment.directory().into()]);
        map
    }

    /// The project of a directory that a transcript names.
    pub(crate) fn of_directory(&mut self, directory: &str) -> &Project {
        if !self.by_directory.contains_key(directory) {
            let project = self.resolver.resolve(directory);
            self.add_keys(project.clone(), [directory.into()]);
            self.by_directory.insert(directory.into(), project);
        }
        &self.by_directory[directory]
    }

    /// The same, without adding to the map. So the answer never depends on what was asked before.
    pub(crate) fn look_up(&self, directory: &str) -> Project {
        let known = self.by_directory.get(directory).cloned();
        known.unwrap_or_else(|| self.resolver.resolve(directory))
    }

    /// The project of a directory's key, if that directory is known.
    pub(crate) fn of_key(&self, key: &Id) -> Option<&Project> {
        self.by_key.get(key)
    }

    /// The known clones of the project with this key that are on this disk.
    pub(crate) fn clones_of(&self, key: &Id) -> &[Project] {
        self.clones.get(key).map_or(&[], Vec::as_slice)
    }

    /// The clones on this disk whose folders have this name.
    pub(crate) fn clones_called(&self, word: &str) -> impl Iterator<Item = &Project> {
        let all = self.clones.values().flatten();
        all.filter(move |it| it.is_in_folder(word))
    }

    /// The clone whose folder has this name, if only one has.
    pub(crate) fn clone_called(&self, word: &str) -> Option<&Project> {
        let mut called = self.clones_called(word);
        called.next().filter(|_| called.next().is_none())
    }

    pub(crate) fn name_of(&self, key: &Id) -> Option<&ProjectName> {
        self.names.get(key)
    }

    /// The folders on this disk whose settings a checkout that is gone may have had.
    pub(crate) fn kin_of(&self, gone: &Project, directory: Option<&str>) -> Vec<PathBuf> {
        let root = gone.root().to_string_lossy();
        let guesses = [&*root]
            .into_iter()
            .chain(directory)
            .flat_map(|it| self.resolver.guesses(it));
        let clones = self.clones_of(gone.key()).iter().map(|it| it.root().into());
        clones.chain(guesses).collect()
    }

    /// Takes an export's word for the project of a checkout that is not known here.
    pub(crate) fn link(&mut self, checkout: Id, project: Id) {
        self.noted_keys.entry(checkout).or_insert(project);
    }

    /// Looks up what the hooks noted of a store's folder, in case its directory and transcripts are gone.
    pub(crate) fn add_store_folder(&mut self, key: &Id) {
        if !self.by_key.contains_key(key) {
            let noted = self.resolver.notes.project_of(key);
            self.noted_keys.extend(noted.map(|it| (key.clone(), it)));
        }
    }

    /// The key of the project that a note or an export gives a checkout.
    pub(crate) fn noted_project(&self, checkout: &Id) -> Option<&Id> {
        self.noted_keys.get(checkout)
    }

    /// The key of the project that a directory's key belongs to. Where nothing says, that is the same.
    pub(crate) fn project_key<'a>(&'a self, key: &'a Id) -> &'a Id {
        let known = self.of_key(key).map(Project::key);
        known.or(self.noted_project(key)).unwrap_or(key)
    }

    /// Looks in this project for directories that no transcript names, and that a store may have a folder for.
    pub(crate) fn search_here(&mut self) {
        let root = self.here.root();
        // Outside a repository, each directory is a project of its own.
        if git::repository_of(root, &self.resolver.home).is_none() {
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
        let is_path = Project::is_spelled_as_path(text);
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
        self.names.insert(project.key().clone(), project.name());
        let clones = self.clones.entry(project.key().clone()).or_default();
        let keys = (project.key().clone(), project.checkout_key().clone());
        let is_new = self.looked_for.insert(keys);
        if is_new && project.is_on_disk() {
            clones.push(project.clone());
        }
        self.by_key.insert(project.checkout_key().clone(), project);
    }
}
