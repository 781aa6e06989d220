//! What Tooltime's tests, benchmarks and xtask share. Everything here talks only to loopback.

pub mod approvals;
pub mod hosts;
pub mod http;
pub mod model;
pub mod node;
pub mod opencode;
pub mod pi;
pub mod sample;
pub mod sandbox;
pub mod scenario;
pub mod story;
#[cfg(unix)]
pub mod terminal;

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use tooltime_core::{Agent, Provenance, TaskRecord, TaskTrace};

pub const PI: Agent = Agent::named("pi");
pub const CLAUDE_CODE: Agent = Agent::named("claude-code");
pub const CODEX: Agent = Agent::named("codex");

/// A stored task of which nothing else is known.
pub fn stored(trace: TaskTrace) -> TaskRecord {
    TaskRecord::new(trace, Provenance::Live)
}

/// The repository's root.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn fixture(name: &str) -> PathBuf {
    root().join("fixtures").join(name)
}

/// The values in a fixture of JSON Lines.
pub fn fixture_lines<T: DeserializeOwned>(name: &str) -> Vec<T> {
    let text =
        std::fs::read_to_string(fixture(name)).unwrap_or_else(|error| panic!("{name}: {error}"));
    let values = serde_json::Deserializer::from_str(&text).into_iter();
    values
        .map(|value| value.unwrap_or_else(|error| panic!("{name}: {error}")))
        .collect()
}

/// Runs insta assertions with their snapshots in `fixtures/snapshots`.
pub fn with_snapshots(assertions: impl FnOnce()) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(fixture("snapshots"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(assertions);
}

/// A quick, seeded proptest configuration, so that every run tries the same cases.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}
