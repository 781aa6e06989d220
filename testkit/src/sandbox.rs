//! A scratch home directory and project.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use tooltime_core::TaskTrace;

/// Planted in paths, prompts, inputs and results, and never to be found in what Tooltime keeps or sends.
pub const MARKER: &str = "zebra4711";

pub struct Sandbox {
    _folder: TempDir,
    pub home: PathBuf,
    pub agent_dir: PathBuf,
    pub project: PathBuf,
}

impl Default for Sandbox {
    fn default() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap();
        let (agent_dir, project) = (home.join(".pi/agent"), home.join(format!("shop-{MARKER}")));
        for folder in [&agent_dir, &project, &home.join("tmp")] {
            fs::create_dir_all(folder).unwrap();
        }
        Self {
            _folder: folder,
            home,
            agent_dir,
            project,
        }
    }
}

impl Sandbox {
    /// Runs in the project, with nothing of the caller's environment.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.project)
            .env_clear()
            .env("HOME", &self.home)
            .env("TZ", "UTC");
        command.env("TMPDIR", self.home.join("tmp"));
        if cfg!(windows) {
            // Without these, Windows asks the system for the real folders. Nothing starts without the last.
            command
                .env("USERPROFILE", &self.home)
                .env("APPDATA", self.home.join("AppData"));
            command
                .env("LOCALAPPDATA", self.home.join("AppData"))
                .env("TEMP", self.home.join("tmp"));
            command.envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
        }
        command
    }

    /// Writes the user's `tooltime.json`.
    pub fn configure(&self, config: impl ToString) {
        write(&self.agent_dir.join("tooltime.json"), config.to_string());
    }

    pub fn configure_project(&self, config: impl ToString) {
        write(&self.project.join(".pi/tooltime.json"), config.to_string());
    }

    /// The project's folder in the store.
    pub fn store(&self) -> PathBuf {
        let key = tooltime_core::Id::hash(self.project.to_str().unwrap());
        self.agent_dir.join("state/pi-tooltime").join(key.as_str())
    }

    /// Puts traces into the store, in one file.
    pub fn plant(&self, name: &str, traces: &[TaskTrace]) {
        write(&self.store().join(name), json_lines(traces));
    }

    pub fn stored_text(&self) -> String {
        let files = fs::read_dir(self.store()).into_iter().flatten();
        files
            .map(|file| fs::read_to_string(file.unwrap().path()).unwrap())
            .collect()
    }

    /// In order of start.
    pub fn traces(&self) -> Vec<TaskTrace> {
        let mut traces: Vec<_> = self
            .stored_text()
            .lines()
            .map(|line| TaskTrace::from_json(line.as_bytes()).unwrap())
            .collect();
        traces.sort_by_key(|trace| trace.started_at);
        traces
    }
}

/// The standard output of a command that must succeed.
#[track_caller]
pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// Makes the folders on the way.
pub fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

pub fn json_lines<T: serde::Serialize>(values: &[T]) -> String {
    values
        .iter()
        .map(|value| serde_json::to_string(value).unwrap() + "\n")
        .collect()
}
