//! Applying a change to a project's files, and undoing it.

use std::path::Path;

use serde_json::{Value, json};
use tooltime_advice::format::host_name;
use tooltime_advice::{Action, Applied, Objection};
use tooltime_core::{Agent, Id};

use super::json::{Document, Step};
use super::{Baseline, Direction, Plan, block, diff, project};
use crate::file::File;
use crate::file::read::{items, split_mark};
use crate::file::{At, Error, Problem};
use crate::settings::Settings;
use crate::settings::block::Markers;
use crate::settings::guidance::Instructions;
use crate::settings::hosts::{claude, codex};
use crate::settings::ledger::{Added, Record, Target};

/// The only list of Claude Code's permissions that is ever touched.
const ALLOW: [&str; 2] = ["permissions", "allow"];

impl Settings {
    /// Plans `action` in the project whose root is `project`, to be recorded as `applied`. What a file
    /// already has is not added again, and so is not taken out by an undo.
    pub fn plan_apply(&self, project: &Path, action: &Action, applied: Applied) -> Result<Plan, Error> {
        if self.holds_home(project) {
            return Err(Problem::HoldsHome.at(project));
        }
        let mut plan = Plan::new(self, Direction::Add)?;
        let (targets, entries) = match action {
            Action::Allow { host: Agent::ClaudeCode, rules } => (vec![Target::ClaudeRules], rules),
            Action::Guide { hosts, lines } => {
                (self.pages_for(hosts, lines, project, &mut plan.notes)?, lines)
            }
            _ => return Err(Problem::NothingToWrite.at(project)),
        };

        let earlier = plan.take_record(&applied.id);
        let mut added = earlier.map(|record| record.added).unwrap_or_default();
        for target in targets {
            let file = project::open(self, project, target)?;
            // Two hosts may read one file, also under two names.
            if plan.edits.iter().any(|edit| edit.file.real_path() == file.real_path()) {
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
            }
            remember(&mut added, Added { target, file: digest, entries: new });
        }
        plan.baseline = Some(Baseline { path: self.baseline(&applied.id), lines: Vec::new() });
        plan.ledger.changes.push(Record { applied, added });
        Ok(plan)
    }

    /// Plans taking out what the change with this id added, wherever in its files that now stands.
    pub fn plan_undo(&self, project: &Path, id: &str) -> Result<Plan, Error> {
        let mut plan = Plan::new(self, Direction::Remove)?;
        plan.baseline = Some(Baseline { path: self.baseline(id), lines: Vec::new() });
        let added = plan.take_record(id).map(|record| record.added).unwrap_or_default();
        for Added { target, file: digest, entries } in added {
            let file = project::open(self, project, target)?;
            // The user may since have made one of two files a link to the other.
            let is_done = plan.edits.iter().any(|edit| edit.file.real_path() == file.real_path());
            let digests = [digest, file.digest()];
            let missing = match target.markers() {
                _ if is_done => 0,
                Some(markers) => plan.remove_lines(file, markers, &entries)?,
                None => plan.remove_rules(file, &entries)?,
            };
            plan.stop_excluding(project)?;
            if missing > 0 {
                let name = target.relative_path();
                plan.notes.push(format!(
                    "{name} no longer has all that was added to it. If you have reworded that, take it out by hand."
                ));
            }
            for digest in digests {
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
        let facts = claude::facts(&claude::Files::read(self, project, &mut drop), self, project);
        match rules.iter().find_map(|rule| Objection::to(rule, &facts)) {
            Some(objection) => {
                Err(Problem::Objected(objection).at(&project.join(Target::ClaudeRules.relative_path())))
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
        let mut need = |host: Agent, error| unread = unread.take().or(hosts.contains(&host).then_some(error));
        let of_claude = claude::Files::read(self, project, &mut |error| need(Agent::ClaudeCode, error));
        let of_codex = codex::configs(self, project, &mut |error| need(Agent::Codex, error));
        unread.map_or(Ok(()), Err)?;

        let instructions = Instructions::new(self, project, &of_claude, &of_codex);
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
            refusals.iter().map(|(host, why)| format!("{} does not get it: {why}.", host_name(*host))),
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
    fn take_record(&mut self, id: &str) -> Option<Record> {
        let index = self.ledger.changes.iter().position(|record| record.applied.id == id)?;
        Some(self.ledger.changes.remove(index))
    }

    /// Returns the digests of those that were not there yet.
    pub(super) fn add_lines(
        &mut self,
        file: File,
        markers: Markers,
        lines: &[String],
    ) -> Result<Vec<Id>, Error> {
        let before = file.text().unwrap_or_default();
        let mut text = before.to_owned();
        let mut added = Vec::new();
        for line in lines {
            let entry = markers.entry(line);
            if !markers.entries(split_mark(&text).1).at(file.path())?.contains(&entry) {
                text = block::add(&text, markers, line).at(file.path())?;
                added.push(Id::hash(entry));
            }
        }
        let hunks = diff::of_lines(before, &text);
        self.push(file, text, hunks)?;
        Ok(added)
    }

    /// Returns how many were not found.
    pub(super) fn remove_lines(
        &mut self,
        file: File,
        markers: Markers,
        digests: &[Id],
    ) -> Result<usize, Error> {
        let before = file.text().unwrap_or_default();
        let mut text = before.to_owned();
        let mut missing = 0;
        for digest in digests {
            match block::remove(&text, markers, |entry| Id::hash(entry) == *digest).at(file.path())? {
                Some(shorter) => text = shorter,
                None => missing += 1,
            }
        }
        let hunks = diff::of_lines(before, &text);
        self.push(file, text, hunks)?;
        Ok(missing)
    }

    /// Returns the digests of those that were not there yet.
    fn add_rules(&mut self, file: File, rules: &[String]) -> Result<Vec<Id>, Error> {
        let mut document = self.document(&file)?;
        let mut added = Vec::new();
        for rule in rules {
            if !allowed(&document).at(file.path())?.iter().any(|other| other == rule) {
                document.push(&ALLOW, rule).at(file.path())?;
                added.push(Id::hash(rule));
            }
        }
        self.push_json(file, document, &ALLOW.join("."), &[json!(ALLOW), json!(rules)])?;
        Ok(added)
    }

    /// Returns how many were not found.
    fn remove_rules(&mut self, file: File, digests: &[Id]) -> Result<usize, Error> {
        let mut document = self.document(&file)?;
        let mut removed = Vec::new();
        for digest in digests {
            let mut rules = allowed(&document).at(file.path())?;
            let is_wanted = |rule: &Value| rule.as_str().is_some_and(|rule| Id::hash(rule) == *digest);
            if let Some(index) = rules.iter().rposition(is_wanted) {
                document.remove(&ALLOW.map(Step::Key), index).at(file.path())?;
                removed.push(rules.swap_remove(index));
            }
        }
        self.push_json(file, document, &ALLOW.join("."), &[json!(ALLOW), json!(removed)])?;
        Ok(digests.len() - removed.len())
    }
}

fn allowed(document: &Document) -> Result<Vec<Value>, Problem> {
    document.check_list(&ALLOW)?;
    Ok(items(&document.value()?[ALLOW[0]][ALLOW[1]]).to_vec())
}
