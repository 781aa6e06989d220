//! Opening a file of a project. A project may be anybody's clone, so its links are not simply followed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tooltime_agents::checkout_of;
use tooltime_agents::settings::ProjectFile;
use tooltime_agents::settings::read::resolve;

use crate::file::{At, Error, File, Problem};
use crate::settings::Settings;

pub(super) fn open(
    settings: &Settings,
    project: &Path,
    target: ProjectFile,
) -> Result<File, Error> {
    let root = fs::canonicalize(project).at(project)?;
    let relative = Path::new(target.path);
    let path: PathBuf = project.components().chain(relative.components()).collect();
    let real = resolve(&path)?;
    if settings
        .agents
        .iter()
        .any(|(_, of_user)| of_user.is_shared(&real))
    {
        return Err(Problem::NotPersonal.at(&path));
    }
    if real.extension() != path.extension() {
        return Err(Problem::LinkToOtherKind.at(&path));
    }
    // Many repositories link one page of instructions to another.
    let is_own_page = real.starts_with(&root) && real.extension().is_some_and(|it| it == "md");
    if !is_own_page {
        let mut parts = path.ancestors().take(relative.components().count());
        // An unpacked archive brings links too, and nothing tells them from the user's own.
        if !real.starts_with(&root) && !root.join(".git").exists() {
            return Err(
                Problem::LinkOutOfProject.at(parts.find(|part| part.is_symlink()).unwrap_or(&path))
            );
        }
        if let Some(link) = parts.find(|part| part.is_symlink() && !is_the_users_own(part)) {
            return Err(Problem::LinkFromRepository.at(link));
        }
    }
    File::open(&path)
}

/// A link that git does not track was made on this machine, by the user or their dotfile manager.
fn is_the_users_own(link: &Path) -> bool {
    !in_repository(link) || is_tracked(link) == Some(false)
}

pub(super) fn is_ignored(project: &Path, target: ProjectFile) -> Option<bool> {
    git(project, &["check-ignore", "--quiet", "--", target.path])
}

pub(super) fn in_repository(path: &Path) -> bool {
    path.parent().and_then(checkout_of).is_some()
}

pub(super) fn is_tracked(path: &Path) -> Option<bool> {
    // Where file names ignore case, a tracked `.Agent` is `.agent` too.
    let name = format!(":(icase,literal){}", path.file_name()?.to_str()?);
    git(
        path.parent()?,
        &["ls-files", "--error-unmatch", "--", &name],
    )
}

/// Git's yes or no, or `None` if it is missing or fails.
fn git(folder: &Path, arguments: &[&str]) -> Option<bool> {
    let mut command = Command::new("git");
    // Reading the index would otherwise start the repository's file monitor.
    command
        .arg("-C")
        .arg(folder)
        .args(["-c", "core.fsmonitor=false"]);
    // A clone can hold a folder that looks like a bare repository, in which git would find nothing tracked.
    command
        .args(["-c", "safe.bareRepository=explicit"])
        .args(arguments);
    command
        .env_remove("GIT_DIR")
        .env_remove("GIT_WORK_TREE")
        .env_remove("GIT_INDEX_FILE");
    let status = command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()
        .ok()?;
    match status.code() {
        Some(0) => Some(true),
        Some(1) => Some(false),
        _ => None,
    }
}
