//! Reads and edits the settings of Claude Code and Codex, reversibly.
//!
//! [`Settings`] knows where a user's files are. It reads them into the facts that advice rests on, and plans
//! edits. A `Plan` has written nothing: its caller shows the diff, asks, and only then has it written.

mod baseline;
mod block;
mod edit;
mod guidance;
mod hooks;
mod hosts;
mod in_force;
mod ledger;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use tooltime_advice::{Applied, Facts};
use tooltime_report::Entry;

use self::edit::Lock;
pub use self::edit::Plan;
use self::guidance::Instructions;
pub(crate) use self::guidance::NoPlace;
pub use self::hooks::Hooks;
pub use self::hosts::Host;
use self::hosts::{claude, codex};
use self::ledger::Ledger;
pub use crate::file::Error;
use crate::file::read;
use crate::{Environment, Home};

/// Where one user's settings are.
#[derive(Clone)]
pub struct Settings {
    home: PathBuf,
    claude: PathBuf,
    /// Claude Code's file of state, which also lists the user's MCP servers.
    claude_state: PathBuf,
    /// Those servers, which are read once for all projects.
    users_servers: Arc<OnceLock<Option<claude::UsersServers>>>,
    codex: PathBuf,
    pi: PathBuf,
    /// Tooltime's record of what it has added.
    ledger: PathBuf,
    lock: Option<Arc<Lock>>,
}

impl Settings {
    /// Those of the user whose environment this is.
    pub fn new(environment: &Environment) -> Self {
        Self {
            home: environment.home().into(),
            claude: environment.folder_or("CLAUDE_CONFIG_DIR", ".claude"),
            codex: environment.folder_or("CODEX_HOME", ".codex"),
            claude_state: environment
                .folder_or("CLAUDE_CONFIG_DIR", "")
                .join(".claude.json"),
            users_servers: Arc::default(),
            pi: environment.pi_agent_dir(),
            ledger: Home::find(environment).state_dir().join("applied.json"),
            lock: None,
        }
    }

    /// Waits for any other command that is changing settings, and keeps them out until this value and its plans
    /// are dropped. Without it, a plan takes its turn only to write, and fails if another came between.
    #[must_use]
    pub fn locked(self) -> Self {
        // Where no lock can be made, the record cannot be written either, and that error says more.
        Self {
            lock: Lock::take(&self.ledger).ok().map(Arc::new),
            ..self
        }
    }

    /// What the settings say for the project whose root is `project`, wherever these tasks of it began. A file that
    /// cannot be read adds nothing, and goes to `warn`.
    pub fn facts<'a>(
        &self,
        project: &Path,
        tasks: impl IntoIterator<Item = &'a Entry>,
        mut warn: impl FnMut(Error),
    ) -> Facts {
        let directories: BTreeSet<&str> = tasks
            .into_iter()
            .filter_map(|task| task.directory.as_deref())
            .collect();
        let starts: Vec<PathBuf> = directories
            .into_iter()
            .map(PathBuf::from)
            .filter(|it| it.is_absolute())
            .collect();
        let of_claude = claude::Files::read(self, project, project, &mut warn);
        let of_codex = codex::configs(self, project, &mut warn);
        let instructions = Instructions::new(self, project, &starts, &of_claude, &of_codex);

        let mut facts = Facts::default();
        facts.claude_code = claude::facts(&of_claude, self, project);
        facts.claude_code_elsewhere = claude::facts_elsewhere(self, project, &starts, &mut warn);
        facts.codex = codex::facts(&of_codex);
        facts.guidance = instructions.lines(&mut warn);
        let ledger = read::or_warn(Ledger::read(&self.ledger), &mut warn);
        facts.in_force = in_force::changes(ledger, project, &facts.claude_code, &instructions);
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
        Ok(ledger
            .changes
            .into_iter()
            .map(|record| record.applied)
            .collect())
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
