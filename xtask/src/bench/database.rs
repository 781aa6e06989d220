//! The program on a large database of OpenCode's, beside one with the same sessions and none of the bulk.

use std::path::Path;

use anyhow::Result;
use serde_json::json;
use testkit::opencode::{Database, session};
use testkit::sandbox::Sandbox;

use super::cost::measure;
use super::show;

const ROUNDS: usize = 5;
const SESSIONS: i64 = 2_000;
/// Each has two tasks, and six responses with a call.
const REPEATS_A_SESSION: i64 = 10;
/// Sessions follow each other from March 2026, and the last hundred begin on this day or later.
const START_OF_NEWEST: &str = "2030-07-03";
const HOUR: i64 = 3_600_000;
/// OpenCode keeps a command's output again whenever it grows, up to this size.
const OUTPUT_BYTES: usize = 30_000;
const OUTPUTS_A_SESSION: usize = 72;
/// A user's message holds the diffs of its task, and single ones of this size are reported.
const LARGEST_MESSAGE_BYTES: usize = 400_000_000;

pub(super) fn run(program: &Path) -> Result<()> {
    let (lean_home, large_home) = (generated(false), generated(true));
    let bytes = large_home
        .home
        .join(".local/share/opencode/opencode.db")
        .metadata()?
        .len();
    show("The database", bytes as f64 / 1e9, "GB", None);
    for (what, arguments) in [
        ("One session", &["--session", "ses_0000"][..]),
        (
            "The newest 5% of the sessions",
            &["--since", START_OF_NEWEST],
        ),
        ("All sessions", &[]),
    ] {
        let mut commands = [&lean_home, &large_home].map(|sandbox| sandbox.command(program));
        let commands = commands
            .each_mut()
            .map(|command| command.args(["--all", "--format", "json"]).args(arguments));
        let [lean, large] = measure(ROUNDS, commands)?;
        show(what, large.seconds, "s", None);
        show(
            "  against the same sessions with no bulk",
            large.seconds / lean.seconds,
            "×",
            Some(2.0),
        );
        show("  peak memory", large.mebibytes, "MiB", Some(60.0));
    }
    Ok(())
}

fn generated(has_bulk: bool) -> Sandbox {
    let sandbox = Sandbox::default();
    let database = Database::create(&sandbox.home.join(".local/share/opencode/opencode.db"));
    let output = json!({ "status": "running", "metadata": { "output": "x".repeat(OUTPUT_BYTES) } });
    for number in 0..SESSIONS {
        let id = format!("ses_{number:04}");
        let part = |repeat| {
            session(
                "basic",
                &id,
                (number * REPEATS_A_SESSION + repeat) * 2 * HOUR,
            )
        };
        let mut whole = part(0);
        let mut messages = Vec::new();
        for repeat in 0..REPEATS_A_SESSION {
            messages.append(part(repeat)["messages"].as_array_mut().unwrap());
        }
        for (place, message) in messages.iter_mut().enumerate() {
            message["info"]["id"] = format!("msg_{place:04}").into();
        }
        if has_bulk && number == 0 {
            messages[0]["info"]["summary"] = "x".repeat(LARGEST_MESSAGE_BYTES).into();
        }
        whole["messages"] = messages.into();

        database.run("BEGIN");
        database.add(&whole);
        for _ in 0..if has_bulk { OUTPUTS_A_SESSION } else { 0 } {
            database.add_version(&id, "prt_output", output.clone(), 0);
        }
        database.run("COMMIT");
    }
    sandbox
}
