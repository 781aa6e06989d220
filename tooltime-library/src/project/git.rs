//! The few facts about a repository that gitrepository-layout(5) puts in plain files.
//!
//! A git library would refuse a worktree whose records are half gone, and those are the ones that matter here.

use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use tooltime_agents::head_of;

const MAX_FILE_BYTES: u64 = 1 << 20;

/// The main checkout of the repository that holds `directory`, which itself may be gone.
///
/// A repository at or above the user's home holds dotfiles, and does not make one project of all below it.
pub(super) fn repository_of(directory: &Path, home: &Path) -> Option<PathBuf> {
    let mut below_home = directory
        .ancestors()
        .take_while(|folder| !home.starts_with(folder));
    let checkout = below_home.find(|folder| {
        [".git", ".jj", ".hg"]
            .iter()
            .any(|name| folder.join(name).exists())
    })?;
    Some(main_checkout(checkout).unwrap_or_else(|| checkout.into()))
}

/// In a linked worktree, `.git` is a file that names `<repository>/.git/worktrees/<name>`.
fn main_checkout(worktree: &Path) -> Option<PathBuf> {
    let link = read(&worktree.join(".git"))?;
    let records = worktree.join(link.strip_prefix("gitdir:")?.trim());
    // A submodule has such a file too, which names a folder below `modules`. It is a project of its own.
    let git_dir = records
        .parent()
        .filter(|folder| folder.ends_with("worktrees"))?
        .parent()?;
    let git_dir = dunce::canonicalize(git_dir).unwrap_or_else(|_| git_dir.into());
    // A bare repository has no checkout, unless it is hidden in the folder of its worktrees, as `.bare`.
    let is_hidden = git_dir.file_name()?.as_encoded_bytes().starts_with(b".");
    Some(if is_hidden {
        git_dir.parent()?.into()
    } else {
        git_dir
    })
}

/// The linked worktrees that a repository remembers, gone or not.
pub(super) fn worktrees(root: &Path) -> Vec<PathBuf> {
    let records = root
        .join(".git/worktrees")
        .read_dir()
        .into_iter()
        .flatten()
        .flatten();
    let worktree = |record: DirEntry| {
        let dot_git = record
            .path()
            .join(read(&record.path().join("gitdir"))?.trim());
        dot_git.parent().map(PathBuf::from)
    };
    records.filter_map(worktree).collect()
}

/// The address of the remote named `origin`, in the form of [`address`].
pub(super) fn origin(root: &Path) -> Option<String> {
    let config = read(&root.join(".git/config"))?;
    let from_header = config
        .lines()
        .map(str::trim)
        .skip_while(|line| *line != r#"[remote "origin"]"#);
    let section = from_header
        .skip(1)
        .take_while(|line| !line.starts_with('['));
    let mut settings = section.filter_map(|line| line.split_once('='));
    settings
        .find(|(name, _)| name.trim() == "url")
        .map(|(_, url)| address(url.trim()))
}

/// What the URLs of one repository share: `git@host:owner/name.git` gives `host/owner/name`.
pub(super) fn address(url: &str) -> String {
    let url = url.split_once("://").map_or(url, |(_scheme, rest)| rest);
    let url = url.rsplit_once('@').map_or(url, |(_user, rest)| rest);
    url.trim_end_matches('/')
        .trim_end_matches(".git")
        .replace(':', "/")
        .to_lowercase()
}

fn read(path: &Path) -> Option<String> {
    String::from_utf8(head_of(path, MAX_FILE_BYTES).ok()?).ok()
}
