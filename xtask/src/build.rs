//! The release build.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;
use testkit::root;

use crate::tools::{cargo, run};

pub(crate) fn target_folder() -> Result<PathBuf> {
    let metadata = cargo(&["metadata", "--no-deps", "--format-version", "1"])
        .output()?
        .stdout;
    let metadata: Value = serde_json::from_slice(&metadata)?;
    Ok(metadata["target_directory"]
        .as_str()
        .context("cargo names no target directory")?
        .into())
}

/// Puts the addon beside the extension, and returns the path of the program.
pub(crate) fn release() -> Result<PathBuf> {
    run(&mut cargo(&[
        "build",
        "--release",
        "--package",
        "tooltime-pi",
        "--package",
        "tooltime-cli",
    ]))?;
    let release = target_folder()?.join("release");
    // Writing over the file would crash a Pi that has it loaded.
    let (new, addon) = (
        root().join("tooltime-pi/new.node"),
        root().join("tooltime-pi/tooltime.node"),
    );
    fs::copy(
        release.join(format!("{DLL_PREFIX}tooltime_pi{DLL_SUFFIX}")),
        &new,
    )?;
    fs::rename(new, addon)?;
    Ok(release.join(format!("tooltime{EXE_SUFFIX}")))
}
