//! The extension inside the real Pi. These need Node and the release build, so `cargo xtask test` runs them.

mod causes;
mod coaching;
mod faults;
mod history;
mod off;
mod recording;
mod remote_export;

use serde_json::json;
use testkit::assert_has;
use testkit::model::{Turn, bash, call, read};
use testkit::pi::{Rig, Version};
use testkit::sandbox::MARKER;
use tooltime_core::*;

fn both_versions() -> impl Iterator<Item = Rig> {
    Version::BOTH
        .into_iter()
        .inspect(|version| println!("In the {} Pi", version.name()))
        .map(Rig::new)
}
