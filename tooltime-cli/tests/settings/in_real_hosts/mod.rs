//! What the real Claude Code and Codex make of the edits.

mod changes;
mod guidance;
mod installing;

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use testkit::hosts::{Host, Rig, isolated};
use tooltime_library::Environment;
use tooltime_library::settings::Settings;

use super::*;

fn environment(rig: &Rig) -> Environment {
    let home = rig.sandbox.home.clone();
    Environment::new("/", move |name| {
        (name == "HOME").then(|| home.clone().into())
    })
}

fn settings(rig: &Rig) -> Settings {
    Settings::new(&environment(rig))
}

/// Puts a program on the host's `PATH` that only writes `line` to a log outside the project. Returns the log.
fn stand_in(rig: &Rig, name: &str, line: &str) -> PathBuf {
    let (program, log) = (
        rig.bin().join(name),
        rig.sandbox.home.join(format!("{name}.log")),
    );
    write(
        &program,
        format!("#!/bin/sh\necho \"{line}\" >>'{}'\n", log.display()),
    );
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    log
}
