//! The real hosts, each with a scratch home directory and a scripted model.
//!
//! A [`Rig`] runs Claude Code or Codex. A [`Driver`] runs Copilot CLI, OpenCode or Gemini CLI.
//!
//! ```no_run
//! use testkit::hosts::{Host, Rig, isolated, shell};
//!
//! isolated(|| {
//!     let rig = Rig::new(Host::Codex);
//!     rig.task("Multiply", [shell("echo $((6 * 7))")]);
//!     assert!(rig.model.request_for("Multiply").contains("42"));
//! });
//! ```

mod api;
mod claude_code;
mod codex;
mod driver;
mod isolation;
mod model;
mod tmux;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, UNIX_EPOCH};

use serde_json::Value;

use self::api::Api;
pub use self::codex::{Terminal, script};
pub use self::driver::{
    Action, COPILOT, Driver, GEMINI, OPENCODE, OPENCODE_1_18, OPENCODE_2, Program, TerminalUi,
};
pub use self::isolation::{find_isolation, isolated};
pub use self::model::{Call, Exchange, Model, Turn, USAGE, shell, tool};
use crate::node;
use crate::sandbox::{Sandbox, write};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(90);
/// The scripted model checks no key, but the hosts want one.
const MADE_UP_KEY: &str = "made-up-key-for-the-scripted-model";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Host {
    ClaudeCode,
    Codex,
}

impl Host {
    pub const BOTH: [Self; 2] = [Self::ClaudeCode, Self::Codex];

    /// As `tooltime` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
        }
    }
}

/// A host that stays open for many prompts, and that can ask for approval.
pub trait Conversation {
    /// Sends a prompt or a slash command.
    fn say(&mut self, line: &str);
    /// Returns once the host asks for an approval.
    fn wait_for_question(&mut self);
    fn approve(&mut self);
    fn refuse(&mut self);
    fn interrupt(&mut self);
    /// Returns once one more task has ended.
    fn wait_for_end(&mut self);
    /// What the host has shown the user: its screen, or its events so far.
    fn shown(&self) -> String;
    fn quit(self: Box<Self>);
}

/// One host, set up to talk to a scripted model. Shell commands and edits need no approval.
pub struct Rig {
    pub host: Host,
    pub sandbox: Sandbox,
    pub model: Model,
    /// Added to every session's command line.
    pub arguments: Vec<String>,
    /// Added to the host's environment.
    pub variables: Vec<(&'static str, String)>,
}

impl Rig {
    /// # Panics
    /// Outside [`isolated`].
    pub fn new(host: Host) -> Self {
        isolation::assert_only_loopback();
        let api = match host {
            Host::ClaudeCode => Api::Messages,
            Host::Codex => Api::Responses,
        };
        let rig = Self {
            host,
            sandbox: sandbox_for_a_host(),
            model: Model::start(api),
            arguments: Vec::new(),
            variables: Vec::new(),
        };
        match host {
            Host::ClaudeCode => claude_code::configure(&rig),
            Host::Codex => codex::configure(&rig),
        }
        rig
    }

    /// The `claude` or `codex` program, in the project, with no arguments.
    pub fn program(&self) -> Command {
        match self.host {
            Host::ClaudeCode => claude_code::program(self),
            Host::Codex => codex::program(self),
        }
    }

    /// A folder that comes first on the host's `PATH`. It does not exist at first.
    pub fn bin(&self) -> PathBuf {
        bin_of(&self.sandbox)
    }

    /// `~/.claude` or `~/.codex`.
    pub fn folder(&self) -> PathBuf {
        self.sandbox.home.join(if self.host == Host::Codex {
            ".codex"
        } else {
            ".claude"
        })
    }

    /// Runs one task in a new headless session, and returns the session's id.
    pub fn task(&self, prompt: &str, turns: impl IntoIterator<Item = Turn>) -> String {
        self.model.script(prompt, turns);
        self.run_headless(prompt, None)
    }

    /// Runs one more task in that session.
    pub fn resume(&self, session: &str, prompt: &str, turns: impl IntoIterator<Item = Turn>) {
        self.model.script(prompt, turns);
        self.run_headless(prompt, Some(session));
    }

    /// Opens a session that asks before a command changes anything: Codex's terminal UI, or Claude Code over
    /// stream-json, since its terminal UI does not start offline.
    pub fn open(&self) -> Box<dyn Conversation + '_> {
        match self.host {
            Host::ClaudeCode => Box::new(claude_code::Stream::open(self)),
            Host::Codex => Box::new(Terminal::open(self).ready()),
        }
    }

    /// Every transcript, those of subagents included, in order of path.
    pub fn transcripts(&self) -> Vec<PathBuf> {
        let folder = self.folder().join(if self.host == Host::Codex {
            "sessions"
        } else {
            "projects"
        });
        let mut files = files_below(&folder);
        files.retain(|file| {
            file.extension()
                .is_some_and(|extension| extension == "jsonl")
        });
        files
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = host_command(&self.sandbox, program.as_ref());
        command.envs(self.variables.clone());
        command
    }

    fn run_headless(&self, prompt: &str, resume: Option<&str>) -> String {
        let (mut command, session_key) = match self.host {
            Host::ClaudeCode => (claude_code::headless(self, prompt, resume), "session_id"),
            Host::Codex => (codex::headless(self, prompt, resume), "thread_id"),
        };
        let (events, errors) = run_to_exit(&mut command);
        let mut events = events
            .lines()
            .filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let session = events.find_map(|event| Some(event[session_key].as_str()?.to_owned()));
        session.unwrap_or_else(|| panic!("no session began: {errors}"))
    }
}

fn sandbox_for_a_host() -> Sandbox {
    let sandbox = Sandbox::default();
    // Some hosts run commands in a login shell, which sets the `PATH` anew.
    write(
        &sandbox.home.join(".bash_profile"),
        "PATH=$HOME/bin:$PATH\n",
    );
    sandbox
}

fn bin_of(sandbox: &Sandbox) -> PathBuf {
    sandbox.home.join("bin")
}

/// A program in the sandbox's project, with the little environment that every host needs.
fn host_command(sandbox: &Sandbox, program: &Path) -> Command {
    isolation::assert_only_loopback();
    let path = format!(
        "{}:{}:/usr/bin:/bin",
        bin_of(sandbox).display(),
        node::program().parent().unwrap().display()
    );
    let mut command = sandbox.command(program);
    command.env("PATH", path);
    command.env("SHELL", "/bin/bash").env("LANG", "C.UTF-8");
    command
}

/// Returns what the host wrote to its standard output, and to its standard error.
fn run_to_exit(host: &mut Command) -> (String, String) {
    // Files, since a background command would hold a pipe open.
    let output = tempfile::NamedTempFile::new().unwrap();
    let errors = tempfile::NamedTempFile::new().unwrap();
    host.stdin(Stdio::null())
        .stdout(output.reopen().unwrap())
        .stderr(errors.reopen().unwrap());
    let mut child = host.spawn().expect("the host starts");
    wait_until("the host exits", || child.try_wait().unwrap().is_some());
    (
        fs::read_to_string(output).unwrap(),
        fs::read_to_string(errors).unwrap(),
    )
}

/// The driver's own clock, in Unix milliseconds.
pub fn now() -> u64 {
    UNIX_EPOCH.elapsed().unwrap().as_millis() as u64
}

/// The files in a folder and its subfolders, in order of path.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if path.is_dir() {
            files.extend(files_below(&path))
        } else {
            files.push(path)
        }
    }
    files.sort();
    files
}

/// Waits for something that a host does.
#[track_caller]
pub fn wait_until(what: &str, happened: impl FnMut() -> bool) {
    assert!(happens(happened), "still waiting until {what}");
}

fn happens(mut happened: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !happened() {
        if start.elapsed() > PATIENCE {
            return false;
        }
        std::thread::sleep(Duration::from_millis(25));
    }
    true
}
