//! Packages that install with no Rust toolchain.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use testkit::root;
use testkit::sandbox::write;

use crate::{build, tools};

pub(crate) fn run() -> Result<()> {
    let program = build::release()?;
    tools::install_node()?;
    let mut manifest: Value = serde_json::from_slice(&fs::read(root().join("package.json"))?)?;
    let version = manifest["version"].as_str().context("package.json has no version")?.to_owned();
    let (dist, stage) = (build::target_folder()?.join("dist"), tempfile::tempdir()?);
    fs::create_dir_all(&dist)?;

    let files =
        manifest["files"].as_array().context("package.json lists no files")?.iter().filter_map(Value::as_str);
    for file in files.chain(["README.md", "LICENSE"]) {
        write(&stage.path().join(file), fs::read(root().join(file))?);
    }
    // The addon is built, and npm refuses it on a platform that it does not fit.
    manifest.as_object_mut().context("package.json is no object")?.remove("scripts");
    manifest["os"] = json!([node_name(OS)]);
    manifest["cpu"] = json!([node_name(ARCH)]);
    write(&stage.path().join("package.json"), serde_json::to_string_pretty(&manifest)?);
    tools::run(tools::npm().current_dir(&stage).args(["pack", "--silent", "--pack-destination"]).arg(&dist))?;

    let name = program.file_name().context("the program has no name")?;
    fs::copy(&program, stage.path().join(name))?;
    let archive = dist.join(format!("tooltime-{version}-{ARCH}-{OS}.tar.gz"));
    tools::run(
        Command::new("tar")
            .current_dir(&stage)
            .arg("-czf")
            .arg(&archive)
            .arg(name)
            .args(["README.md", "LICENSE"]),
    )?;

    println!("{}\n{}", dist.join(format!("tooltime-{version}.tgz")).display(), archive.display());
    Ok(())
}

fn node_name(rust_name: &str) -> &str {
    match rust_name {
        "macos" => "darwin",
        "windows" => "win32",
        "x86_64" => "x64",
        "aarch64" => "arm64",
        same => same,
    }
}
