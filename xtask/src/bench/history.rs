//! The program on a large history, beside ccusage.

use std::fs::File;
use std::path::Path;
use std::process::Command;
use std::time::SystemTime;

use anyhow::Result;
use serde_json::Value;
use testkit::node;
use testkit::sample::recent_history;
use testkit::sandbox::Sandbox;

use super::cost::measure;
use super::{corpus, show};

const ROUNDS: usize = 15;
const ROUNDS_OF_GIGABYTES: usize = 3;
/// 300 such files make 500 MB.
const FILE_MEGABYTES: f64 = 1.66;
/// About so many fit in one.
const TASKS_A_FILE: usize = 20;

/// `given` is a home directory. Then it only compares with ccusage, on that.
pub(super) fn run(program: &Path, given: Option<&Path>) -> Result<()> {
    if let Some(home) = given {
        return beside_ccusage(program, &std::path::absolute(home)?);
    }
    let whole = generated(300, FILE_MEGABYTES)?;
    beside_ccusage(program, &whole.home)?;
    narrowed(program, &whole)?;

    let tenth = generated(30, FILE_MEGABYTES)?;
    let [small, large] = measure(
        ROUNDS,
        [&mut report(program, &tenth), &mut report(program, &whole)],
    )?;
    show(
        "500 MB against 50 MB",
        large.seconds / small.seconds,
        "×",
        Some(12.0),
    );

    Ok(())
}

pub(super) fn memory(program: &Path) -> Result<()> {
    growth(program)?;

    for (what, files, megabytes, target) in [
        ("5 GB", 3_000, FILE_MEGABYTES, 60.0),
        ("One file of 1 GB", 1, 1_000.0, 100.0),
    ] {
        let history = generated(files, megabytes)?;
        let [cost] = measure(ROUNDS_OF_GIGABYTES, [&mut report(program, &history)])?;
        show(what, cost.seconds, "s", None);
        show("  peak memory", cost.mebibytes, "MiB", Some(target));
    }
    Ok(())
}

/// Peak memory for ten times the tasks. It is of the text, which also has advice.
fn growth(program: &Path) -> Result<()> {
    let transcribed = |tasks: usize| generated(tasks / TASKS_A_FILE, FILE_MEGABYTES);
    let stored = |tasks| {
        let sandbox = Sandbox::default();
        sandbox.plant("sample.jsonl", &recent_history(tasks));
        sandbox
    };
    for (what, few, many) in [
        ("transcripts", transcribed(2_000)?, transcribed(20_000)?),
        ("a store", stored(2_000), stored(20_000)),
    ] {
        let [few_tasks, many_tasks] = [&few, &many].map(|it| task_count(program, it));
        let counts = format!("{} tasks of {what} against {}", many_tasks?, few_tasks?);
        let mut commands = [&few, &many].map(|sandbox| sandbox.command(program));
        let commands = commands.each_mut().map(|command| command.arg("--all"));
        let [few, many] = measure(ROUNDS_OF_GIGABYTES, commands)?;
        show(
            &format!("Peak memory, {counts}"),
            many.mebibytes / few.mebibytes,
            "×",
            Some(2.0),
        );
        show("  the larger", many.mebibytes, "MiB", None);
    }
    Ok(())
}

fn task_count(program: &Path, sandbox: &Sandbox) -> Result<Value> {
    let mut figures: Value = serde_json::from_slice(&report(program, sandbox).output()?.stdout)?;
    Ok(figures["taskCount"].take())
}

fn generated(files: usize, megabytes: f64) -> Result<Sandbox> {
    let sandbox = Sandbox::default();
    corpus::write(&sandbox.home, files, megabytes)?;
    Ok(sandbox)
}

fn report(program: &Path, sandbox: &Sandbox) -> Command {
    let mut command = sandbox.command(program);
    command.args(["report", "--all", "--format", "json"]);
    command
}

fn beside_ccusage(program: &Path, home: &Path) -> Result<()> {
    let sandbox = &Sandbox::default();
    let is_mixed = [".claude", ".codex"]
        .iter()
        .any(|folder| home.join(folder).exists());
    let summary: &[&str] = if is_mixed {
        &["monthly"]
    } else {
        &["pi", "session"]
    };
    let mut ccusage = sandbox.command(node::program());
    ccusage
        .arg(node::package("ccusage").join("src/cli.js"))
        .args(summary)
        .args(["--offline", "--json"]);
    let [ours, theirs] = measure(
        ROUNDS,
        [
            report(program, sandbox).env("HOME", home),
            ccusage.env("HOME", home),
        ],
    )?;
    show(
        &format!("ccusage {} on the history", summary.join(" ")),
        theirs.seconds,
        "s",
        None,
    );
    show("tooltime on the history", ours.seconds, "s", None);
    show(
        "  as a share of ccusage's time",
        ours.seconds / theirs.seconds,
        "×",
        Some(0.33),
    );
    show("  peak memory", ours.mebibytes, "MiB", Some(40.0));
    Ok(())
}

/// Questions that need few of the files, each against reading all.
fn narrowed(program: &Path, sandbox: &Sandbox) -> Result<()> {
    let share = |arguments: &[&str]| -> Result<f64> {
        let mut narrow = sandbox.command(program);
        let [few, all] = measure(
            ROUNDS,
            [
                narrow.args(arguments).arg("--all"),
                &mut report(program, sandbox),
            ],
        )?;
        Ok(few.seconds / all.seconds)
    };
    show(
        "--since 7d over old files, against reading all",
        share(&["--since", "7d"])?,
        "×",
        Some(0.1),
    );
    show(
        "--session",
        share(&["--session", "no-such-session"])?,
        "×",
        None,
    );
    show("status", share(&["status"])?, "×", None);
    for folder in sandbox.agent_dir.join("sessions").read_dir()? {
        for file in folder?.path().read_dir()? {
            File::options()
                .write(true)
                .open(file?.path())?
                .set_modified(SystemTime::now())?;
        }
    }
    show(
        "--since 7d after a copy has renewed the files' dates",
        share(&["--since", "7d"])?,
        "×",
        None,
    );
    Ok(())
}
