//! Keeps a file of personal rules out of the user's commits.

use std::path::Path;

use tooltime_core::Id;

use super::Plan;
use super::project::{git, in_repository, is_tracked};
use crate::file::{Error, File, Problem};
use crate::settings::block::Markers;
use crate::settings::ledger::Target;

const EXCLUDE_FILE: &str = ".git/info/exclude";
const PATTERN: &str = "/.claude/settings.local.json";

impl Plan {
    /// For the file of Claude Code's rules, whose edit is the last so far.
    pub(super) fn keep_personal(&mut self, project: &Path) -> Result<(), Error> {
        let relative = Target::ClaudeRules.relative_path();
        let path = project.join(relative);
        let Some(edit) = self.edits.last().filter(|_| in_repository(&path)) else { return Ok(()) };
        if is_tracked(&path) == Some(true) {
            return Err(Problem::Tracked.at(&path));
        }
        if git(project, &["check-ignore", "--quiet", "--", relative]) != Some(false) {
            return Ok(());
        }
        // Whether a file of the user's is ignored is their choice.
        if edit.file.text().is_some() || !project.join(".git").is_dir() {
            self.notes.push(format!(
                "Git does not ignore {relative}. To keep it personal, add it to {EXCLUDE_FILE}."
            ));
            return Ok(());
        }
        self.ledger.scaffolds.entry(edit.file.digest()).or_default().is_excluded = true;
        self.add_lines(File::open(&project.join(EXCLUDE_FILE))?, Markers::HASH, &[PATTERN.into()]).map(drop)
    }

    /// If the last edit deletes a file that Git was told to ignore, that goes too.
    pub(super) fn stop_excluding(&mut self, project: &Path) -> Result<(), Error> {
        let Some(edit) = self.edits.last().filter(|edit| edit.after.is_none()) else { return Ok(()) };
        if self.ledger.scaffolds.get(&edit.file.digest()).is_some_and(|scaffold| scaffold.is_excluded) {
            let file = File::open(&project.join(EXCLUDE_FILE))?;
            let digest = file.digest();
            self.remove_lines(file, Markers::HASH, &[Id::hash(PATTERN)])?;
            self.ledger.scaffolds.remove(&digest);
        }
        Ok(())
    }
}
