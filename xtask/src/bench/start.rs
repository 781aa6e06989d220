//! Pi's start with Tooltime, beside its start with an empty extension.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;
use serde_json::json;
use testkit::pi::{Rig, Version};
use testkit::{fixture, root};

use super::{full_store, median, show};

const ROUNDS: usize = 41;

pub(super) fn run() -> Result<()> {
    let rig = Rig::new(Version::Newest);
    rig.sandbox.plant("full.jsonl", &full_store());
    let (mut empty, mut analytics, mut coach) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        empty.push(start(&rig, &fixture("extensions/empty.ts"), "off")?);
        analytics.push(start(&rig, root(), "analytics")?);
        // Only Coach Mode reads the store at the start.
        coach.push(start(&rig, root(), "coach")?);
    }
    let figures = [
        ("Pi's start, from its first extension", "ms", 20.0),
        ("Pi's memory", "MiB", 15.0),
    ];
    for (figure, (what, unit, target)) in figures.into_iter().enumerate() {
        show(
            &format!("{what}, with an empty one"),
            median(empty.iter().map(|run| run[figure]).collect()),
            unit,
            None,
        );
        for (mode, runs) in [
            ("Analytics Mode", &analytics),
            ("Coach Mode, with a full store", &coach),
        ] {
            let added = runs
                .iter()
                .zip(&empty)
                .map(|(with, without)| with[figure] - without[figure]);
            show(
                &format!("  added in {mode}"),
                median(added.collect()),
                unit,
                Some(target),
            );
        }
    }
    Ok(())
}

/// Milliseconds until Pi answers, and its resident MiB once background work is over.
///
/// The time runs from a mark, since Node's own start varies by more than the whole target.
fn start(rig: &Rig, extension: &Path, mode: &str) -> Result<[f64; 2]> {
    let (mark, mut command) = (rig.sandbox.home.join("mark"), rig.pi());
    command
        .arg("-e")
        .arg(fixture("extensions/mark-time.js"))
        .arg("-e")
        .arg(extension);
    let mut pi = rig.spawn(
        command
            .env("MARK_FILE", &mark)
            .env("PI_TOOLTIME_MODE", mode),
    );
    pi.request(json!({ "type": "get_state" }));
    let answered = UNIX_EPOCH.elapsed()?.as_secs_f64() * 1e3;
    std::thread::sleep(Duration::from_millis(300));
    let resident = Command::new("ps")
        .args(["-o", "rss=", "-p", &pi.id().to_string()])
        .output()?
        .stdout;
    let began: f64 = std::fs::read_to_string(mark)?.parse()?;
    Ok([
        answered - began,
        str::from_utf8(&resident)?.trim().parse::<f64>()? / 1024.0,
    ])
}
