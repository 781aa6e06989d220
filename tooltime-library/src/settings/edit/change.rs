//! Applying a change to a project's files, and undoing it.

use std::path::Path;

use tooltime_advice::{Action, Applied, Facts, Objection};
use tooltime_core::Agent;
use tooltime_core::format::host_name;
use tooltime_store::project_key;

use super::{Direction, Plan, project};
use crate::file::{At, Error, Problem};
use crate::settings::Settings;
use crate::settings::block::Markers;
use crate::settings::guidance::{Instructions, subfolders};
use crate::settings::hosts::{claude, codex};
use crate::settings::ledger::{Added, Ledger, Record, Target};

impl Settings {
    /// Plans `action` in the project whose root is `project`, to be recorded as `applied`. What a file
    /// already has is not added again, and so is not taken out by an undo.
    pub fn plan_apply(
        &self,
        project: &Path,
        action: &Action,
        applied: Applied,
    ) -> Result<Plan, Error> {
        if self.holds_home(project) {
            return Err(Problem::HoldsHome.at(project));
        }
        let mut plan = Plan::new(self, Direction::Add)?;
        let (targets, entries) = match action {
            Action::Allow {
                host: Agent::ClaudeCode,
                rules,
            } => (vec![Target::ClaudeRules], rules),
            Action::Guide { hosts, lines } => (
                self.pages_for(hosts, lines, project, &mut plan.notes)?,
                lines,
            ),
            _ => return Err(Problem::NothingToWrite.at(project)),
        };

        let earlier = plan.take_record(&applied.id);
        let mut added = earlier.map(|record| record.added).unwrap_or_default();
        for target in targets {
            let file = project::open(self, project, target)?;
            // Two hosts may read one file, also under two names.
            if plan
                .edits
                .iter()
                .any(|edit| edit.file.real_path() == file.real_path())
            {
                continue;
            }
            let digest = file.digest();
            let new = match target.markers() {
                Some(markers) => plan.add_lines(file, markers, entries)?,
                None => plan.add_rules(file, entries)?,
            };
            if new.is_empty() {
                continue;
            }
            if target == Target::ClaudeRules {
                self.check_objections(entries, project)?;
                plan.keep_personal(project)?;
            } else if project::is_ignored(project, target) == Some(true) {
                plan.notes.push(format!(
                    "Git ignores {}, so no other checkout will have it.",
                    target.relative_path()
                ));
            }
            remember(
                &mut added,
                Added {
                    target,
                    file: digest,
                    entries: new,
                },
            );
        }
        plan.ledger.changes.push(Record { applied, added });
        Ok(plan)
    }

    /// Plans taking out what the change with this id added, wherever in its files that now stands.
    pub fn plan_undo(&self, project: &Path, id: &str) -> Result<Plan, Error> {
        let mut plan = Plan::new(self, Direction::Remove)?;
        plan.baseline = Some(self.baseline(id));
        plan.follow_move(self, project, id)?;
        let added = plan
            .take_record(id)
            .map(|record| record.added)
            .unwrap_or_default();
        for Added {
            target,
            file: digest,
            entries,
        } in added
        {
            let file = project::open(self, project, target)?;
            // The user may since have made one of two files a link to the other.
            let is_done = plan
                .edits
                .iter()
                .any(|edit| edit.file.real_path() == file.real_path());
            let digest_now = file.digest();
            let missing = match target.markers() {
                _ if is_done => 0,
                Some(markers) => plan.remove_lines(file, markers, &entries)?,
                None => plan.remove_rules(file, &entries)?,
            };
            if target == Target::ClaudeRules {
                plan.stop_excluding(project, &digest_now)?;
            }
            if missing > 0 {
                let name = target.relative_path();
                plan.notes.push(format!(
                    "{name} no longer has all that was added to it. If you have reworded that, take it out by hand."
                ));
            }
            for digest in [digest, digest_now.clone()] {
                let mut others = plan.ledger.changes.iter().flat_map(|record| &record.added);
                if !others.any(|other| other.file == digest) {
                    plan.ledger.scaffolds.remove(&digest);
                }
            }
        }
        Ok(plan)
    }

    /// The settings may have changed since the advice, also by the previous change of the same command.
    fn check_objections(&self, rules: &[String], project: &Path) -> Result<(), Error> {
        let mut facts = Facts::default();
        facts.claude_code = claude::facts(
            &claude::Files::read(self, project, project, &mut drop),
            self,
            project,
        );
        facts.claude_code_elsewhere =
            claude::facts_elsewhere(self, project, &subfolders(project), &mut drop);
        match rules.iter().find_map(|rule| Objection::to(rule, &facts)) {
            Some(objection) => {
                Err(Problem::Objected(objection)
                    .at(&project.join(Target::ClaudeRules.relative_path())))
            }
            None => Ok(()),
        }
    }

    /// A host that has no page gets a note. It is an error if none has.
    fn pages_for(
        &self,
        hosts: &[Agent],
        lines: &[String],
        project: &Path,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Target>, Error> {
        // Without a host's settings, it is not known what that host reads.
        let mut unread = None;
        let mut need =
            |host: Agent, error| unread = unread.take().or(hosts.contains(&host).then_some(error));
        let of_claude = claude::Files::read(self, project, project, &mut |error| {
            need(Agent::ClaudeCode, error)
        });
        let of_codex = codex::configs(self, project, &mut |error| need(Agent::Codex, error));
        unread.map_or(Ok(()), Err)?;

        let starts = subfolders(project);
        let instructions = Instructions::new(self, project, &starts, &of_claude, &of_codex);
        let added_bytes = Markers::MARKDOWN.most_bytes_for(lines);
        let (mut pages, mut refusals) = (Vec::new(), Vec::new());
        // Claude Code comes last, since it can often share another host's page.
        let (claude_code, others): (Vec<Agent>, Vec<Agent>) =
            hosts.iter().partition(|&&host| host == Agent::ClaudeCode);
        for host in others.into_iter().chain(claude_code) {
            match instructions.place(host, &pages, added_bytes) {
                Ok(page) => pages.push(page),
                Err(refusal) => refusals.push((host, refusal)),
            }
        }
        if pages.is_empty()
            && let Some((_, refusal)) = refusals.pop()
        {
            return Err(refusal).at(project);
        }
        notes.extend(
            refusals
                .iter()
                .map(|(host, why)| format!("{} does not get it: {why}.", host_name(*host))),
        );
        Ok(pages)
    }
}

/// A change is applied a second time when the user has taken some of it out by hand.
fn remember(added: &mut Vec<Added>, new: Added) {
    let Some(earlier) = added.iter_mut().find(|earlier| earlier.file == new.file) else {
        return added.push(new);
    };
    earlier.entries.retain(|entry| !new.entries.contains(entry));
    earlier.entries.extend(new.entries);
}

impl Plan {
    /// If the change's project has moved, what is on record of its files moves with them.
    fn follow_move(&mut self, settings: &Settings, project: &Path, id: &str) -> Result<(), Error> {
        let Ledger {
            changes, scaffolds, ..
        } = &mut self.ledger;
        let old_key = changes
            .iter()
            .find(|record| record.applied.id == id)
            .map(|record| record.applied.project.clone());
        let Some(old_key) = old_key.filter(|key| key != project_key(project).as_str()) else {
            return Ok(());
        };
        let records = changes
            .iter_mut()
            .filter(|record| record.applied.project == old_key);
        for added in records.flat_map(|record| &mut record.added) {
            let digest = project::open(settings, project, added.target)?.digest();
            if let Some(scaffold) = scaffolds.remove(&added.file) {
                scaffolds.entry(digest.clone()).or_insert(scaffold);
            }
            added.file = digest;
        }
        Ok(())
    }

    fn take_record(&mut self, id: &str) -> Option<Record> {
        let index = self
            .ledger
            .changes
            .iter()
            .position(|record| record.applied.id == id)?;
        Some(self.ledger.changes.remove(index))
    }
}
