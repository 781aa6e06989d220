//! Tells the project of any directory, also of one that is gone, from what the transcripts and the disk say.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use tooltime_agents::Transcript;
use tooltime_core::{Id, Timestamp};

use super::origin::remote_at;
use super::remote::Remote;
use super::worktree::{Layout, layout};
use super::{Project, git, moved, real, spelling};
use crate::notes::Notes;
use crate::{Environment, Home};

/// Clues from damaged or made-up files can lead in a circle.
const MAX_STEPS: usize = 16;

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

pub(super) struct Resolver {
    /// As the disk alone has it.
    here: Project,
    pub home: PathBuf,
    pub notes: Notes,
    drives: FxHashSet<char>,
    /// By directory, in its usual spelling.
    evidence: BTreeMap<String, Clues>,
    /// The directory that stands for all those of one remote that are gone.
    by_remote: FxHashMap<Id, String>,
    /// The remote of each root that is gone, where a transcript of it or of one of its worktrees says.
    remotes_of_gone: FxHashMap<String, Remote>,
}

impl Resolver {
    pub(super) fn new(environment: &Environment, transcripts: &[&Transcript]) -> Self {
        let directories = transcripts
            .iter()
            .filter_map(|it| it.head.directory.as_deref());
        let mut resolver = Self {
            here: Project::here(environment),
            home: real(environment.home()),
            notes: Notes::new(&Home::find(environment)),
            drives: directories.filter_map(spelling::drive).collect(),
            evidence: BTreeMap::new(),
            by_remote: FxHashMap::default(),
            remotes_of_gone: FxHashMap::default(),
        };
        resolver.gather_evidence(transcripts);
        resolver.choose_a_directory_for_each_remote();
        resolver.find_remotes_of_gone_roots();
        resolver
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

    /// The project of a directory as a transcript or a user spells it.
    pub(super) fn resolve(&self, directory: &str) -> Project {
        let directory = self.follow(self.spell(directory));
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
