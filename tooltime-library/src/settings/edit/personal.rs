//! Keeps a file of personal rules out of the user's commits.

use std::path::Path;

use tooltime_agents::settings::ProjectFile;
use tooltime_core::Id;

use super::Plan;
use super::project::{in_repository, is_ignored, is_tracked};
use crate::file::{Error, File, Problem};
use crate::settings::block::Markers;

const EXCLUDE_FILE: &str = ".git/info/exclude";

impl Plan {
    /// For a file of rules, whose edit is the last so far.
    pub(super) fn keep_personal(
        &mut self,
        project: &Path,
        target: ProjectFile,
    ) -> Result<(), Error> {
        let relative = target.path;
        let path = project.join(relative);
        let Some(edit) = self.edits.last().filter(|_| in_repository(&path)) else {
            return Ok(());
        };
        if is_tracked(&path) == Some(true) {
            return Err(Problem::Tracked.at(&path));
        }
        if is_ignored(project, target) != Some(false) {
            return Ok(());
        }
        // Whether a file of the user's is ignored is their choice.
        if edit.file.text().is_some() || !project.join(".git").is_dir() {
            self.notes.push(format!(
                "Git does not ignore {relative}. To keep it personal, add it to {EXCLUDE_FILE}."
            ));
            return Ok(());
        }
        self.ledger
            .scaffolds
            .entry(edit.file.digest())
            .or_default()
            .is_excluded = true;
        let exclude_file = File::open(&project.join(EXCLUDE_FILE))?;
        let digest = exclude_file.digest();
        let rules = self.edits.pop();
        self.add_lines(exclude_file, Markers::HASH, &[pattern(target)])?;
        self.ledger.scaffolds.remove(&digest);
        // The rules are written last, so that a kill cannot leave them unignored.
        self.edits.extend(rules);
        Ok(())
    }

    /// If the file of rules with this digest is gone or about to go, Git need not ignore it any more.
    pub(super) fn stop_excluding(
        &mut self,
        project: &Path,
        target: ProjectFile,
        rules: &Id,
    ) -> Result<(), Error> {
        let is_deleted = self
            .edits
            .iter()
            .any(|edit| edit.after.is_none() && edit.file.digest() == *rules);
        let is_gone = is_deleted || !project.join(target.path).exists();
        if is_gone
            && self
                .ledger
                .scaffolds
                .get(rules)
                .is_some_and(|scaffold| scaffold.is_excluded)
        {
            let file = File::open(&project.join(EXCLUDE_FILE))?;
            let digest = file.digest();
            self.remove_lines(file, Markers::HASH, &[Id::hash(&pattern(target))])?;
            self.ledger.scaffolds.remove(&digest);
        }
        Ok(())
    }
}

/// The line that has Git ignore the file.
fn pattern(file: ProjectFile) -> String {
    format!("/{}", file.path)
}
