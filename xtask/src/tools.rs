//! Finds, installs and runs other programs.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use testkit::{node, root};

pub(crate) fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().to_string_lossy().into_owned();
    let status = command
        .status()
        .with_context(|| format!("cannot run {program}"))?;
    let arguments: Vec<_> = command.get_args().map(OsStr::to_string_lossy).collect();
    ensure!(
        status.success(),
        "`{program} {}` failed: {status}",
        arguments.join(" ")
    );
    Ok(())
}

pub(crate) fn cargo(arguments: &[&str]) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root()).args(arguments);
    // `cargo run` sets these for xtask, and build scripts that watch them would run again each time.
    let is_inherited =
        |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_inherited))
    {
        cargo.env_remove(name);
    }
    cargo
}

pub(crate) fn node(script: PathBuf) -> Command {
    let mut node = Command::new(node::program());
    node.current_dir(root())
        .env("PATH", node::path())
        .arg("--no-warnings")
        .arg(script);
    node
}

pub(crate) fn npm() -> Command {
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.env("PATH", node::path()).stdout(io::stderr());
    npm
}

pub(crate) fn chromium() -> Result<PathBuf> {
    node::chromium()
        .context("Chromium is not on the PATH; install it, or set CHROMIUM to its program")
}

pub(crate) fn install_node() -> Result<()> {
    if node::find().is_some() {
        return Ok(());
    }
    eprintln!("Pi needs Node 22.19 or later, and the PATH has none. Trying conda-forge.");
    let mut micromamba = Command::new("micromamba");
    micromamba.args([
        "create",
        "--yes",
        "--quiet",
        "--channel",
        "conda-forge",
        "nodejs=22",
        "--prefix",
    ]);
    match micromamba
        .arg(node::conda_prefix())
        .stdout(io::stderr())
        .status()
    {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!(
                "install Node 22.19 or later from https://nodejs.org, or install micromamba, and run this again"
            )
        }
        status => {
            ensure!(
                status?.success() && node::find().is_some(),
                "micromamba could not install Node 22"
            )
        }
    }
    Ok(())
}

/// Installs the pinned npm packages, unless this lock file's are there.
pub(crate) fn install_packages() -> Result<()> {
    install_node()?;
    let lock = fs::read(node::folder().join("package-lock.json"))?;
    let stamp = node::folder().join("node_modules/.installed-from");
    if fs::read(&stamp).ok().as_ref() != Some(&lock) {
        run(npm().current_dir(node::folder()).args([
            "ci",
            "--ignore-scripts",
            "--no-audit",
            "--no-fund",
        ]))?;
        fs::write(stamp, lock)?;
    }
    Ok(())
}
