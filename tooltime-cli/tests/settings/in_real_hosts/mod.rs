//! What the real hosts make of the edits.

mod changes;
mod guidance;
mod in_other_hosts;
mod installing;
mod levers;
mod levers_of_claude_code;
mod levers_of_codex;
mod levers_of_pi;

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use testkit::hosts::{Host, Rig, isolated};

use super::*;

fn environment(rig: &Rig) -> Environment {
    environment_in(&rig.sandbox)
}

fn settings(rig: &Rig) -> Settings {
    settings_in(&rig.sandbox)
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
