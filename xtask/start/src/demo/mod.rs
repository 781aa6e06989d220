//! The whole story in a scratch home: where the time went, a change, its trial, and what it won back.
//!
//! The agent and its user are simulated. Everything else is the real program.

mod agent;

use std::ffi::OsStr;
use std::ops::Range;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

pub(crate) use self::agent::run_headless;
use self::agent::{Agent, CART, MENDED};
use crate::cargo;

/// Under this name, the demo's own program is the simulated agent.
pub(crate) const AGENT: &str = "claude";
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
    let home = dunce::canonicalize(folder.path())?;
    let demo = Demo {
        program,
        project: home.join("shop"),
        home,
    };
    demo.set_up()?;

    println!(
        "# Two made-up weeks with Claude Code in auto mode, in a scratch home directory. Where did the time go?"
    );
    demo.work(-SESSIONS..0)?;
    demo.show(&[])?;

    println!(
        "\n# The first change trades quality. Does it help? Repeat a past task with and without it."
    );
    let (change, task) = (demo.best_change()?, demo.first_task()?);
    let check = format!("git grep -q {MENDED}");
    demo.show(&[
        "try", &change, "--task", &task, "--check", &check, "--seed", "1", "--yes",
    ])?;

    println!("\n# Make the change.");
    demo.show(&["apply", &change, "--yes"])?;

    println!(
        "\n# Two more weeks, in which the agent follows its new settings. What did the change win back?"
    );
    demo.work(1..SESSIONS + 1)?;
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
    Ok(env::current_exe()?.with_file_name(format!("tooltime{}", env::consts::EXE_SUFFIX)))
}

impl Demo {
    /// Makes the repository, and installs the simulated agent.
    fn set_up(&self) -> Result<()> {
        for folder in [&self.project, &self.home.join("bin")] {
            fs::create_dir_all(folder)?;
        }
        let agent = format!("bin/{AGENT}{}", env::consts::EXE_SUFFIX);
        fs::copy(env::current_exe()?, self.home.join(agent))?;

        fs::write(self.project.join(CART), "price\n")?;
        let long_ago = Timestamp::now() - BETWEEN_SESSIONS * (SESSIONS + 1);
        let commit =
            "-c user.name=Demo -c user.email=demo@example.com commit --quiet --message=Begin";
        for arguments in ["init --quiet --initial-branch=main", "add .", commit] {
            let mut git = self.command("git")?;
            git.args(arguments.split(' '))
                .env("GIT_COMMITTER_DATE", format!("{long_ago:.0}"));
            ensure!(
                git.status().context("the demo needs git")?.success(),
                "git failed"
            );
        }
        Ok(())
    }

    /// One session on each of these days, counted from today.
    fn work(&self, days: Range<i32>) -> Result<()> {
        for day in days {
            let start = Timestamp::now() + BETWEEN_SESSIONS * day;
            Agent::new(&self.home, &self.project, start)?.work()?;
        }
        Ok(())
    }

    /// Runs in the project, with the scratch home. The simulated agent comes before any real one.
    fn command(&self, program: impl AsRef<OsStr>) -> Result<Command> {
        let outer_path = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths(
            [self.home.join("bin")]
                .into_iter()
                .chain(env::split_paths(&outer_path)),
        )?;
        let mut command = Command::new(program);
        command
            .current_dir(&self.project)
            .env_clear()
            .env("PATH", path);
        command.envs(["HOME", "USERPROFILE", "APPDATA", "TEMP"].map(|name| (name, &self.home)));
        for name in ["TERM", "SystemRoot"] {
            command.envs(env::var_os(name).map(|value| (name, value)));
        }
        Ok(command)
    }

    fn show(&self, arguments: &[&str]) -> Result<()> {
        let quoted = |word: &&str| {
            if word.contains(' ') {
                format!(" '{word}'")
            } else {
                format!(" {word}")
            }
        };
        println!(
            "\n$ tooltime{}",
            String::from_iter(arguments.iter().map(quoted))
        );
        let status = self.command(&self.program)?.args(arguments).status()?;
        ensure!(status.success(), "the program failed");
        Ok(())
    }

    /// The first JSON value that the program prints.
    fn ask(&self, arguments: &str) -> Result<Value> {
        let output = self
            .command(&self.program)?
            .args(arguments.split(' '))
            .output()?;
        ensure!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        let mut values = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
        Ok(values.next().context("the program printed nothing")??)
    }

    fn best_change(&self) -> Result<String> {
        let advice = self.ask("advise --format json")?;
        Ok(advice["changes"][0]["id"]
            .as_str()
            .context("no change is proposed")?
            .into())
    }

    fn first_task(&self) -> Result<String> {
        let task = self.ask("export --format jsonl")?;
        Ok(task["taskId"].as_str().context("there is no task")?[..8].into())
    }
}
