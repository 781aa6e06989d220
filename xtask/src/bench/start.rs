//! Pi's start with Tooltime, beside its start with an empty extension.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;
use testkit::pi::{Rig, Version};
use testkit::{fixture, root};

use super::{full_store, median, show};

const ROUNDS: usize = 25;

pub(super) fn run() -> Result<()> {
    let rig = Rig::new(Version::Newest);
    rig.sandbox.plant("full.jsonl", &full_store());
    // Only Coach Mode reads the store at the start, so it is the heavier case.
    rig.sandbox.configure(json!({ "mode": "coach" }));
    let (mut empty, mut added) = ([vec![], vec![]], [vec![], vec![]]);
    for _ in 0..ROUNDS {
        let (without, with) = (start(&rig, &fixture("extensions/empty.ts"))?, start(&rig, root())?);
        for figure in 0..2 {
            empty[figure].push(without[figure]);
            added[figure].push(with[figure] - without[figure]);
        }
    }
    let ([time, memory], [added_time, added_memory]) = (empty.map(median), added.map(median));
    show("Pi's start with an empty extension", time, "ms", None);
    show("  added by Tooltime, in Coach Mode with a full store", added_time, "ms", Some(20.0));
    show("Pi's memory with an empty extension", memory, "MiB", None);
    show("  added by Tooltime", added_memory, "MiB", Some(15.0));
    Ok(())
}

/// Milliseconds until Pi answers, and its resident MiB once background work is over.
fn start(rig: &Rig, extension: &Path) -> Result<[f64; 2]> {
    let began = Instant::now();
    let mut pi = rig.spawn(rig.pi().arg("-e").arg(extension));
    pi.request(json!({ "type": "get_state" }));
    let time = began.elapsed().as_secs_f64() * 1e3;
    std::thread::sleep(Duration::from_millis(300));
    let resident = Command::new("ps").args(["-o", "rss=", "-p", &pi.id().to_string()]).output()?.stdout;
    Ok([time, str::from_utf8(&resident)?.trim().parse::<f64>()? / 1024.0])
}
