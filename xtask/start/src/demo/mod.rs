//! The whole story in a scratch home: where the time went, a change, and what it won back.
//!
//! The agent and its user are simulated. Everything else is the real program.

mod agent;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use self::agent::Agent;
use crate::cargo;

const SESSIONS: i32 = 14;
const BETWEEN_SESSIONS: SignedDuration = SignedDuration::from_hours(24);

struct Demo {
    program: PathBuf,
    home: PathBuf,
    project: PathBuf,
}

pub(crate) fn run() -> Result<()> {
    let program = build_program()?;
    let folder = tempfile::tempdir()?;
    let demo = Demo {
        program,
        home: folder.path().into(),
        project: folder.path().join("shop"),
    };
    fs::create_dir_all(demo.project.join(".git"))?;
    fs::write(demo.project.join(".git/HEAD"), "ref: refs/heads/main\n")?;
    let mut agent = Agent::new(&demo.home, &demo.project);

    println!(
        "# Two made-up weeks with Claude Code, in a scratch home directory. Where did the time go?"
    );
    for day in -SESSIONS..0 {
        agent.work(Timestamp::now() + BETWEEN_SESSIONS * day)?;
    }
    demo.show(&[])?;

    println!("\n# Make the first change.");
    demo.show(&["apply", &demo.best_change()?, "--yes"])?;

    println!(
        "\n# Two more weeks, in which the agent follows its new settings. What did the change win back?"
    );
    for day in 1..=SESSIONS {
        agent.work(Timestamp::now() + BETWEEN_SESSIONS * day)?;
    }
    demo.show(&["compare"])
}

/// Unoptimised, which builds in a fraction of the time and is fast enough for this.
fn build_program() -> Result<PathBuf> {
    ensure!(
        cargo()
            .args(["build", "--package", "tooltime-cli"])
            .status()?
            .success(),
        "the build failed"
    );
    // Cargo puts both programs in one folder.
    Ok(
        std::env::current_exe()?
            .with_file_name(format!("tooltime{}", std::env::consts::EXE_SUFFIX)),
    )
}

impl Demo {
    fn tooltime(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command
            .args(arguments)
            .current_dir(&self.project)
            .env_clear();
        command
            .env("HOME", &self.home)
            .env("USERPROFILE", &self.home)
            .env("APPDATA", &self.home);
        command.envs(std::env::var_os("TERM").map(|terminal| ("TERM", terminal)));
        command
    }

    fn show(&self, arguments: &[&str]) -> Result<()> {
        println!("\n$ {}", [&["tooltime"], arguments].concat().join(" "));
        ensure!(
            self.tooltime(arguments).status()?.success(),
            "the program failed"
        );
        Ok(())
    }

    fn best_change(&self) -> Result<String> {
        let output = self.tooltime(&["advise", "--format", "json"]).output()?;
        ensure!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        let advice: Value = serde_json::from_slice(&output.stdout)?;
        let best = advice["changes"]
            .as_array()
            .into_iter()
            .flatten()
            .find(|change| change["canApply"] == true);
        Ok(best
            .and_then(|change| change["id"].as_str())
            .context("no change can be applied")?
            .into())
    }
}
