//! Edits of real files, in a scratch home directory.

mod facts;
#[cfg(unix)]
mod files;
mod guidance;
mod levers;
mod offers;
mod projects;
mod rules;
mod setup;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use testkit::sandbox::{MARKER, Sandbox, write};
use testkit::{CLAUDE_CODE, CODEX, assert_has};
use tooltime_agents::Hooked;
use tooltime_analysis::advice::{Action, Applied};
use tooltime_core::Agent;
use tooltime_library::Environment;
use tooltime_library::settings::{Error, Plan, Settings};

const LOCAL: &str = ".claude/settings.local.json";

struct User {
    sandbox: Sandbox,
    environment: Environment,
    settings: Settings,
}

impl User {
    fn new() -> Self {
        let sandbox = Sandbox::default();
        let home = sandbox.home.clone();
        let environment = environment_with([
            ("HOME", home.clone()),
            ("TOOLTIME_HOME", home.join("state/tooltime")),
        ]);
        Self {
            sandbox,
            settings: Settings::new(&environment),
            environment,
        }
    }

    /// With this file in the project.
    fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        let user = Self::new();
        write(&user.path(name), content);
        user
    }

    /// A name is in the project, unless it starts with `~/`.
    fn path(&self, name: &str) -> PathBuf {
        match name.strip_prefix("~/") {
            Some(name) => self.sandbox.home.join(name),
            None => self.sandbox.project.join(name),
        }
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(self.read(name).trim_start_matches('\u{feff}')).unwrap()
    }

    fn plan(&self, id: &str, action: &Action) -> Result<Plan, Error> {
        self.settings
            .plan_apply(action, &[(&self.sandbox.project, record(id))])
    }

    fn apply(&self, id: &str, action: &Action) {
        self.plan(id, action).unwrap().write().unwrap();
    }

    fn plan_undo(&self, id: &str) -> Result<Plan, Error> {
        self.settings
            .plan_undo(&[(&self.sandbox.project, record(id))])
    }

    fn undo(&self, id: &str) {
        self.plan_undo(id).unwrap().write().unwrap();
    }

    /// Why the action is refused. Nothing may have changed.
    #[track_caller]
    fn refusal(&self, action: &Action) -> String {
        let before = self.everything();
        let message = self
            .plan("a1", action)
            .err()
            .expect("a refusal")
            .to_string();
        assert_eq!(self.everything(), before);
        message
    }

    /// Every file, link and folder of the home directory.
    fn everything(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let mut found = BTreeMap::new();
        let mut folders = vec![self.sandbox.home.clone()];
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
                let kind = entry.file_type().unwrap();
                if kind.is_dir() {
                    folders.push(entry.path());
                }
                found.insert(
                    entry.path(),
                    kind.is_file().then(|| fs::read(entry.path()).unwrap()),
                );
            }
        }
        found
    }
}

fn hooked(agent: Agent) -> Hooked {
    Hooked::of(agent).unwrap()
}

fn settings_with<const N: usize>(folders: [(&'static str, PathBuf); N]) -> Settings {
    Settings::new(&environment_with(folders))
}

fn environment_with<const N: usize>(folders: [(&'static str, PathBuf); N]) -> Environment {
    let folders = BTreeMap::from(folders);
    let lookup = move |name: &str| {
        folders
            .get(if name == "USERPROFILE" { "HOME" } else { name })
            .map(Into::into)
    };
    Environment::new("/", lookup)
}

fn record(id: &str) -> Applied {
    let record = json!({
        "id": id,
        "kind": "permission",
        "title": "A change",
        "appliedAt": "2026-03-01T10:00:00.000Z",
        "project": "key",
        "aim": { "at": "task-time" },
    });
    serde_json::from_value(record).unwrap()
}

fn allow(host: Agent, rules: &[&str]) -> Action {
    Action::Allow {
        host,
        rules: rules.iter().map(|&rule| rule.into()).collect(),
    }
}

fn make_test() -> Action {
    allow(CLAUDE_CODE, &["Bash(make test)"])
}

fn guide(hosts: &[Agent], line: &str) -> Action {
    Action::Guide {
        hosts: hosts.into(),
        lines: vec![line.into()],
    }
}
