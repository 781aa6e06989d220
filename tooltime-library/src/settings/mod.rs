//! Reads and edits the settings of Claude Code and Codex, reversibly.
//!
//! [`Settings`] knows where a user's files are. It reads them into the facts that advice rests on, and plans
//! edits. A `Plan` has written nothing: its caller shows the diff, asks, and only then has it written.

mod block;
mod edit;
mod guidance;
mod hooks;
mod hosts;
mod ledger;

use std::path::{Path, PathBuf};

use tooltime_advice::{Applied, Facts};

pub use self::edit::Plan;
pub use self::hooks::Hooks;
pub use self::hosts::Host;
use self::hosts::{claude, codex};
use self::ledger::Ledger;
pub use crate::file::Error;
use crate::{Environment, Home};

/// Where one user's settings are.
#[derive(Clone)]
pub struct Settings {
    home: PathBuf,
    claude: PathBuf,
    codex: PathBuf,
    /// Tooltime's record of what it has added.
    ledger: PathBuf,
}

impl Settings {
    /// Those of the user whose environment this is.
    pub fn new(environment: &Environment) -> Self {
        Self {
            home: environment.home().into(),
            claude: environment.folder_or("CLAUDE_CONFIG_DIR", ".claude"),
            codex: environment.folder_or("CODEX_HOME", ".codex"),
            ledger: Home::find(environment).state_dir().join("applied.json"),
        }
    }

    /// What the settings say for the project whose root is `project`. A file that cannot be read adds
    /// nothing, and goes to `warn`.
    pub fn facts(&self, project: &Path, mut warn: impl FnMut(Error)) -> Facts {
        let mut facts = Facts::default();
        facts.claude_code = claude::facts(self, project, &mut warn);
        facts.codex = codex::facts(self, project, &mut warn);
        facts.guidance = guidance::lines(project, &mut warn);
        facts.holds_home = self.holds_home(project);
        facts
    }

    /// A session can start in the home directory or above it, but what is written there reaches every project.
    fn holds_home(&self, project: &Path) -> bool {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
        self.home.starts_with(project) || real(&self.home).starts_with(real(project))
    }

    /// The changes that are applied and not undone, the oldest first.
    pub fn applied(&self) -> Result<Vec<Applied>, Error> {
        let ledger = Ledger::read(&self.ledger)?;
        Ok(ledger.changes.into_iter().map(|record| record.applied).collect())
    }

    /// Whether the user's settings run Tooltime's hooks in this host.
    pub fn hooks(&self, host: Host) -> Result<Hooks, Error> {
        match host {
            Host::ClaudeCode => claude::hooks(self),
            Host::Codex => codex::hooks(self),
        }
    }

    /// The file that `tooltime setup` adds the hooks to.
    pub fn hooks_file(&self, host: Host) -> PathBuf {
        match host {
            Host::ClaudeCode => self.claude.join("settings.json"),
            Host::Codex => self.codex.join("hooks.json"),
        }
    }
}
