//! `cargo xtask`: builds, tests, measures and packages Tooltime.

mod bench;
mod build;
mod dist;
mod fixtures;
mod hosts;
mod reference;
mod tools;

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use testkit::sample::fixed_history;
use testkit::sandbox::Sandbox;
use testkit::{node, root};

use self::tools::{cargo, run};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the Pi addon and the program, in release mode
    Build,
    /// Show a report, a change, its trial and its gain, on a simulated history
    Demo,
    /// Run every test but those of `hosts`: in the real Pi too, and in Chromium and Firefox if they are installed
    Test,
    /// Run the tests in the real hosts besides Pi, where they can be cut off from the network
    Hosts,
    /// Run the tests of the HTML report in Chromium, and in Firefox if it is installed
    Browser,
    /// Check formatting, lints and types, in Rust and TypeScript
    Lint,
    /// Regenerate recorded events and transcripts, snapshots, schemas and docs/findings.md
    Fixtures {
        /// Change nothing, and fail if any is stale
        #[arg(long)]
        check: bool,
        /// Leave the histories that those hosts recorded as they are
        #[arg(long)]
        no_hosts: bool,
    },
    /// Measure speed and weight against their targets
    Bench {
        /// Run only these parts
        #[arg(value_enum)]
        parts: Vec<bench::Part>,
        /// A home directory with history to read in the part `history`, instead of a generated one
        #[arg(long, value_name = "HOME")]
        corpus: Option<PathBuf>,
    },
    /// Run a program for a benchmark
    #[command(hide = true)]
    Cost {
        program: OsString,
        arguments: Vec<OsString>,
    },
    /// Make the npm packages in target/dist, and try installing them
    Dist {
        /// The platform to build for [default: this one]
        #[arg(long, value_enum)]
        platform: Option<dist::Platform>,
    },
    /// Redraw docs/report.png from the fixtures
    Screenshot,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Build => build::release().map(drop),
        Task::Demo => run(&mut cargo(&["xtask", "demo"])),
        Task::Test => test(),
        Task::Hosts => hosts::test(),
        Task::Browser => browser(),
        Task::Lint => lint(),
        Task::Fixtures { check, no_hosts } => fixtures::run(check, no_hosts),
        Task::Bench { parts, corpus } => bench::run(&parts, corpus),
        Task::Cost { program, arguments } => bench::cost::print(program, arguments),
        Task::Dist { platform } => dist::run(platform),
        Task::Screenshot => screenshot(),
    }
}

fn test() -> Result<()> {
    tools::install_packages()?;
    build::release()?;
    let mut tests = cargo(&[
        "test",
        "--workspace",
        "--no-fail-fast",
        "--",
        "--include-ignored",
    ]);
    tests.args(hosts::MODULES.iter().flat_map(|module| ["--skip", module]));
    if let Err(missing) = tools::chromium() {
        eprintln!("Skipping the test of the HTML page: {missing}");
        tests.args(["--skip", "in_chromium"]);
    }
    skip_firefox_if_missing(&mut tests);
    run(&mut tests)?;
    run(&mut cargo(&[
        "run",
        "--package",
        "xtask-start",
        "--",
        "demo",
    ]))?;
    fixtures::generate(true)
}

fn browser() -> Result<()> {
    tools::chromium()?;
    tools::install_packages()?;
    let mut tests = cargo(&["test", "--workspace", "--test", "page", "--", "--ignored"]);
    skip_firefox_if_missing(&mut tests);
    run(&mut tests)
}

fn skip_firefox_if_missing(tests: &mut std::process::Command) {
    if node::firefox().is_none() {
        eprintln!("Skipping the test of the HTML page in Firefox: it is not on the PATH");
        tests.args(["--skip", "in_firefox"]);
    }
}

fn lint() -> Result<()> {
    run(&mut cargo(&["fmt", "--all", "--check"]))?;
    // Macros declare these modules, so `cargo fmt` does not see them.
    let folders = [
        "tooltime-detect/src/detectors",
        "tooltime-analysis/src/advice/topics",
    ];
    let files = folders.map(|folder| testkit::hosts::files_below(&root().join(folder)));
    run(std::process::Command::new("rustfmt")
        .args(["--check", "--edition", "2024"])
        .args(files.concat()))?;
    run(&mut cargo(&[
        "clippy",
        "--workspace",
        "--all-targets",
        "--locked",
        "--",
        "-D",
        "warnings",
    ]))?;
    run(cargo(&["doc", "--workspace", "--no-deps"]).env("RUSTDOCFLAGS", "-D warnings"))?;
    tools::install_packages()?;
    let scripts = [
        "npm",
        "tooltime-cli/tests/page",
        "tooltime-pi",
        "tooltime-report/templates",
        "xtask/node",
        "fixtures/extensions",
    ];
    run(tools::node(node::package("oxlint").join("bin/oxlint"))
        .arg("--deny-warnings")
        .args(scripts))?;
    run(tools::node(node::package("typescript").join("bin/tsc"))
        .arg("-p")
        .arg(node::folder()))
}

fn screenshot() -> Result<()> {
    let (chromium, program) = (tools::chromium()?, build::release()?);
    tools::install_packages()?;
    let sandbox = Sandbox::default();
    sandbox.plant("sample.jsonl", &fixed_history(60));
    let page = sandbox.home.join("report.html");
    run(sandbox
        .command(program)
        .args(["--format", "html"])
        .stdout(std::fs::File::create(&page)?))?;
    run(tools::node(node::folder().join("screenshot.ts")).args([
        chromium,
        page,
        root().join("docs/report.png"),
    ]))
}
