//! A throwaway clone, with the user's settings for the project.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tooltime_agents::settings::read::resolve;
use walkdir::WalkDir;

use crate::git::{git, list_files};
use crate::{Checkout, Commit, Error};

/// Settings of the user's repository without which an agent could not commit as it does there.
const KEPT_CONFIG: [&str; 2] = ["user.name", "user.email"];

/// A clone in which one run takes place.
pub(crate) struct Throwaway {
    pub root: PathBuf,
    /// Where the agent starts.
    pub start: PathBuf,
    /// As [`Checkout::agents_places`] gives them.
    places: Vec<String>,
}

impl Throwaway {
    /// Makes it at `root`. `source` is a folder that is filled on first use, and serves all clones of this commit.
    pub(crate) fn make(
        checkout: &Checkout,
        commit: &Commit,
        source: &Path,
        root: PathBuf,
    ) -> Result<Self, Error> {
        if !source.exists() {
            fetch(checkout, commit, source)?;
        }
        let target = root.to_string_lossy();
        git(
            source,
            &[
                "clone",
                "--quiet",
                "--template=",
                "--origin=origin",
                ".git",
                &target,
            ],
        )?;
        git(&root, &["remote", "remove", "origin"])?;
        for key in KEPT_CONFIG {
            if let Ok(value) = git(&checkout.root, &["config", "--get", key]) {
                git(&root, &["config", "--", key, &value])?;
            }
        }
        let start: PathBuf = root.join(&checkout.start).components().collect();
        if !resolve(&start).is_ok_and(|real| real.starts_with(&root) && real.is_dir()) {
            return Err(Error::NoStart);
        }
        Ok(Self {
            root,
            start,
            places: checkout.agents_places(),
        })
    }

    /// Gives it the agents' files. They are read once, into `snapshot`, since the user may work on during a trial.
    pub(crate) fn take_settings(
        &self,
        checkout: &Checkout,
        keeps_its_own: bool,
        snapshot: &Path,
    ) -> Result<(), Error> {
        let paths = self.paths_to_snapshot();
        if !snapshot.exists() {
            self.copy_settings(checkout, keeps_its_own)?;
            fs::create_dir(snapshot)?;
            for path in &paths {
                copy_as_it_is(&self.root.join(path), &snapshot.join(path))?;
            }
            return Ok(());
        }
        for path in &paths {
            self.make_room(&self.root.join(path))?;
            copy_as_it_is(&snapshot.join(path), &self.root.join(path))?;
        }
        Ok(())
    }

    /// The agents' places, and those in the clone that they are links to. None lies inside another.
    fn paths_to_snapshot(&self) -> Vec<PathBuf> {
        let mut paths = BTreeSet::from_iter(self.places.iter().map(PathBuf::from));
        for real in self
            .places
            .iter()
            .flat_map(|it| resolve(&self.root.join(it)))
        {
            let inside = real
                .strip_prefix(&self.root)
                .ok()
                .filter(|_| real != self.root);
            paths.extend(inside.map(PathBuf::from));
        }
        let mut paths = Vec::from_iter(paths);
        paths.dedup_by(|later, earlier| later.starts_with(earlier));
        paths
    }

    /// Copies those that Git does not track. Unless it `keeps_its_own`, the tracked ones come too.
    fn copy_settings(&self, checkout: &Checkout, keeps_its_own: bool) -> Result<(), Error> {
        let mut options = vec!["--others"];
        if !keeps_its_own {
            options.push("--cached");
            for path in list_files(&self.root, &[], &self.places)? {
                // A submodule's folder is the one thing that is no file.
                let _ = fs::remove_file(self.root.join(path));
            }
        }
        for path in list_files(&checkout.root, &options, &self.places)? {
            let (original, copy) = (checkout.root.join(&path), self.root.join(&path));
            // An agent may keep its worktrees there. A tracked file may have been deleted.
            let is_wanted = !path.contains("/worktrees/") && original.exists();
            if is_wanted && !(keeps_its_own && copy.exists()) {
                self.copy(&original, &copy, checkout)?;
            }
        }
        Ok(())
    }

    /// A link stays one only if it leads to another file of the clone, so that no write reaches the user's files.
    fn copy(&self, original: &Path, copy: &Path, checkout: &Checkout) -> Result<(), Error> {
        #[cfg(unix)]
        if let Ok(target) = fs::read_link(original)
            && target.is_relative()
            && resolve(original).is_ok_and(|real| self.will_have(&real, checkout))
        {
            self.make_room(copy)?;
            return Ok(std::os::unix::fs::symlink(target, copy)?);
        }
        let entries = WalkDir::new(original).follow_links(true).into_iter();
        let entries = entries
            .filter_entry(|entry| entry.file_name() != ".git")
            .flatten();
        for file in entries.filter(|entry| entry.file_type().is_file()) {
            let inside = file.path().strip_prefix(original).unwrap_or(Path::new(""));
            let target: PathBuf = copy.components().chain(inside.components()).collect();
            self.make_room(&target)?;
            fs::copy(file.path(), target)?;
        }
        Ok(())
    }

    #[cfg(unix)]
    fn will_have(&self, real: &Path, checkout: &Checkout) -> bool {
        real.strip_prefix(&checkout.root).is_ok_and(|inside| {
            let is_copied = self.places.iter().any(|it| inside.starts_with(it));
            is_copied || self.root.join(inside).exists()
        })
    }

    pub(crate) fn write(&self, path: &Path, text: &str) -> Result<(), Error> {
        self.make_room(path)?;
        Ok(fs::write(path, text)?)
    }

    /// Fails if a link would take a write to this path out of the clone.
    pub(crate) fn check_inside(&self, path: &Path) -> Result<(), Error> {
        let is_inside = resolve(path).is_ok_and(|real| real.starts_with(&self.root));
        is_inside.then_some(()).ok_or(Error::LinkOutOfClone)
    }

    /// Makes the folder for a file, and takes away whatever is in its place.
    fn make_room(&self, path: &Path) -> Result<(), Error> {
        let folder = path.parent().unwrap_or(path);
        self.check_inside(folder)?;
        fs::create_dir_all(folder)?;
        match path.symlink_metadata() {
            Ok(old) if old.is_dir() => Ok(fs::remove_dir_all(path)?),
            Ok(_) => Ok(fs::remove_file(path)?),
            Err(_) => Ok(()),
        }
    }

    /// The agents' settings, instructions and scripts, without the packages that they have installed.
    pub(crate) fn agents_files(&self) -> BTreeSet<PathBuf> {
        const MAX_DEPTH: usize = 2;
        let walks = self
            .places
            .iter()
            .flat_map(|it| WalkDir::new(self.root.join(it)).max_depth(MAX_DEPTH));
        walks
            .flatten()
            .map(|entry| entry.into_path())
            .filter(|path| path.is_file())
            .collect()
    }

    /// Keeps all that was copied or written out of `git status`, where the agent and the check would see it.
    pub(crate) fn hide_changes(&self) -> Result<(), Error> {
        for path in list_files(&self.root, &["--modified"], &[])? {
            git(
                &self.root,
                &["update-index", "--skip-worktree", "--", &path],
            )?;
        }
        let info = self.root.join(".git/info");
        fs::create_dir_all(&info)?;
        let mut excluded = fs::File::options()
            .create(true)
            .append(true)
            .open(info.join("exclude"))?;
        for path in list_files(&self.root, &["--others", "--exclude-standard"], &[])? {
            let escaped = |letter: char| {
                if r"\*?[ ".contains(letter) {
                    format!(r"\{letter}")
                } else {
                    letter.into()
                }
            };
            write!(
                excluded,
                "\n/{}",
                String::from_iter(path.chars().map(escaped))
            )?;
        }
        Ok(writeln!(excluded)?)
    }
}

/// Copies a file or a folder, if there is one, and follows no link.
fn copy_as_it_is(from: &Path, to: &Path) -> io::Result<()> {
    let Ok(kind) = from.symlink_metadata() else {
        return Ok(());
    };
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    #[cfg(unix)]
    if kind.is_symlink() {
        return std::os::unix::fs::symlink(fs::read_link(from)?, to);
    }
    if !kind.is_dir() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir(to)?;
    for entry in from.read_dir()? {
        let name = entry?.file_name();
        copy_as_it_is(&from.join(&name), &to.join(&name))?;
    }
    Ok(())
}

/// Takes only the history up to the commit, since later ones may hold the solution of a past task.
fn fetch(checkout: &Checkout, commit: &Commit, source: &Path) -> Result<(), Error> {
    let current = git(&checkout.root, &["symbolic-ref", "--quiet", "HEAD"]);
    let branch = current.unwrap_or_else(|_| "refs/heads/main".into());
    let format = git(&checkout.root, &["rev-parse", "--show-object-format"])?;
    fs::create_dir(source)?;
    git(
        source,
        &[
            "init",
            "--quiet",
            "--template=",
            &format!("--object-format={format}"),
        ],
    )?;
    let (from, what) = (
        checkout.root.to_string_lossy(),
        format!("{}:{branch}", commit.0),
    );
    let mut fetch = vec![
        "fetch",
        "--quiet",
        "--update-head-ok",
        "--update-shallow",
        "--no-auto-gc",
    ];
    // A partial clone lacks the files of earlier commits.
    let is_partial = git(
        &checkout.root,
        &["config", "--get-regexp", r"^remote\..*\.promisor$"],
    )
    .is_ok();
    fetch.extend(is_partial.then_some("--depth=1"));
    git(source, &[&fetch[..], &[&from, &what]].concat())?;
    git(source, &["symbolic-ref", "HEAD", &branch]).map(drop)
}
