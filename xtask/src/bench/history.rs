//! The program on a large history, beside ccusage.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use testkit::node;
use testkit::sandbox::Sandbox;
use wait4::Wait4;

use super::{corpus, median, show};

const ROUNDS: usize = 15;

pub(super) fn run(program: &Path, given: Option<&Path>) -> Result<()> {
    let tooltime = |sandbox: &Sandbox| {
        let mut command = sandbox.command(program);
        command.args(["report", "--all", "--format", "json"]);
        command
    };
    let generated = |files, megabytes| -> Result<Sandbox> {
        let sandbox = Sandbox::default();
        corpus::write(&sandbox.home, files, megabytes)?;
        Ok(sandbox)
    };

    let (tenth, whole) = (generated(30, 1.66)?, generated(300, 1.66)?);
    let home = std::path::absolute(given.unwrap_or(&whole.home))?;
    let mut ccusage = whole.command(node::program());
    ccusage.arg(node::package("ccusage").join("src/cli.js")).args(["pi", "session", "--offline", "--json"]);
    let [ours, theirs] = measure([tooltime(&whole).env("HOME", &home), ccusage.env("HOME", &home)])?;
    show("ccusage on the history", theirs.seconds, "s", None);
    show("tooltime on the history", ours.seconds, "s", None);
    show("  as a share of ccusage's time", ours.seconds / theirs.seconds, "×", Some(0.5));
    show("  peak memory", ours.mebibytes, "MiB", Some(100.0));

    let [small, large] = measure([&mut tooltime(&tenth), &mut tooltime(&whole)])?;
    show("500 MB against 50 MB", large.seconds / small.seconds, "×", Some(12.0));
    drop((tenth, whole));

    let one_file = generated(1, 1_000.0)?;
    let [single] = measure([&mut tooltime(&one_file)])?;
    show("One file of 1 GB", single.seconds, "s", None);
    show("  peak memory", single.mebibytes, "MiB", Some(100.0));
    Ok(())
}

struct Cost {
    seconds: f64,
    mebibytes: f64,
}

/// Median time and peak memory. The commands take turns, so that a busy moment hits them alike.
fn measure<const N: usize>(mut commands: [&mut Command; N]) -> Result<[Cost; N]> {
    let mut runs = [(); N].map(|()| (Vec::new(), 0));
    for _ in 0..ROUNDS {
        for (command, (times, peak)) in commands.iter_mut().zip(&mut runs) {
            let began = Instant::now();
            let used = command.stdout(Stdio::null()).spawn()?.wait4()?;
            ensure!(used.status.success(), "{command:?} failed");
            times.push(began.elapsed().as_secs_f64());
            *peak = used.rusage.maxrss.max(*peak);
        }
    }
    Ok(runs.map(|(times, peak)| Cost { seconds: median(times), mebibytes: peak as f64 / f64::from(1 << 20) }))
}
