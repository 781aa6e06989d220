//! Running `git`, with the user's own config.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::Error;

/// These would point a command in a clone at the user's repository. They are set inside a Git hook, for one.
const OTHER_REPOSITORY: [&str; 7] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
];

/// A command that works in this folder, and knows of no other.
pub(crate) fn command_in(folder: &Path, program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command
        .current_dir(folder)
        .env("PWD", folder)
        .env_remove("OLDPWD");
    for name in OTHER_REPOSITORY {
        command.env_remove(name);
    }
    command
}

/// What it printed, without the last line end.
pub(crate) fn git(folder: &Path, arguments: &[&str]) -> Result<String, Error> {
    let mut command = command_in(folder, "git");
    // Without these, even `git status` writes to the repository, or starts its file monitor.
    command.args(["--no-optional-locks", "-c", "core.fsmonitor=false"]);
    // Nor may it run the user's hooks, or fetch anything from a server.
    command.args(["-c", "core.hooksPath=/dev/null"]);
    command
        .env("GIT_LFS_SKIP_SMUDGE", "1")
        .env("GIT_NO_LAZY_FETCH", "1");
    let output = command.args(arguments).stdin(Stdio::null()).output();
    let output = output.map_err(Error::NoGit)?;
    if !output.status.success() {
        let errors = String::from_utf8_lossy(&output.stderr);
        let fatal = errors.lines().find_map(|line| line.strip_prefix("fatal: "));
        return Err(Error::Git {
            command: arguments[0].into(),
            message: fatal.or(errors.lines().next()).unwrap_or_default().into(),
        });
    }
    Ok(String::from_utf8_lossy(&output.stdout)
        .trim_end_matches('\n')
        .into())
}

/// The paths that `git ls-files` gives for these options, among these files and folders.
pub(crate) fn list_files(
    folder: &Path,
    options: &[&str],
    among: &[String],
) -> Result<Vec<String>, Error> {
    let among: Vec<String> = among
        .iter()
        .map(|path| format!(":(literal){path}"))
        .collect();
    let mut arguments = [&["ls-files", "-z"], options, &["--"]].concat();
    arguments.extend(among.iter().map(String::as_str));
    Ok(git(folder, &arguments)?
        .split_terminator('\0')
        .map(String::from)
        .collect())
}
