//! A test of the advice itself: do changes that are chosen from the past save time later?

use std::collections::BTreeMap;

use serde::Serialize;
use tooltime_core::{Agent, AgentSettings, Millis, Profiles, RuleBook, TaskRecord};

use super::kinds::{guidance, permission};
use super::project::ProjectCase;
use super::work::Work;
use super::{Action, Adviser, Aim, Change, Facts, WINDOW};
use crate::{Accumulator, Options};

/// What changes from the first half of each project's active time would have saved in the second half.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Replay {
    /// The active time of the second halves.
    pub active_ms: Millis,
    /// The approvals in them.
    pub approval_ms: Millis,
    /// Saved by permission rules.
    pub rules_ms: Millis,
    /// Saved by guidance, at most.
    pub guidance_ms: Millis,
    /// Saved by not waiting for hooks.
    pub hook_ms: Millis,
    /// The sum of the three.
    pub saves_ms: Millis,
    /// Refused calls that the rules would have let through.
    pub refused_count: u64,
    /// What every rule of the table would have saved, chosen or not.
    pub whole_table_ms: Millis,
}

/// Chooses changes as an [`Adviser`] would have half-way through each project, with no settings, and replays them.
///
/// The tasks are in order of start.
pub fn replay(records: &[TaskRecord], options: &Options) -> Replay {
    let mut by_project = BTreeMap::<_, Vec<&TaskRecord>>::new();
    for record in records {
        by_project.entry(&record.project).or_default().push(record);
    }
    let mut total = Replay::default();
    for (key, records) in by_project {
        let whole: Millis = records.iter().map(|it| it.trace.active_time()).sum();
        let mut first_half = Adviser::new(options, Some(WINDOW));
        let mut second_half = Work::default();
        let mut elapsed = Millis::ZERO;
        for record in records {
            if elapsed + elapsed < whole {
                first_half.add(record);
            } else {
                second_half.add(record);
                total.approval_ms += record.trace.causes.unwrap_or_default().approval_ms;
            }
            elapsed += record.trace.active_time();
        }
        let chosen = first_half.finish(|_, _| Facts::default()).changes;
        let later = ProjectCase::new(key.clone(), second_half, Facts::default());
        total.add(&later, &chosen, options.agents);
    }
    total.saves_ms = total.rules_ms + total.guidance_ms + total.hook_ms;
    total
}

impl Replay {
    fn add(&mut self, later: &ProjectCase, chosen: &[Change], agents: Profiles) {
        self.active_ms += later.active;
        for (profile, approvals) in agents.that_ask() {
            let (host, Ok(book)) = (profile.agent, approvals.rules) else {
                continue;
            };
            let allowed = allowed_rules(chosen, host, book);
            let replayed =
                permission::replay(later, host, book, |rule| allowed.contains(&rule.text));
            self.rules_ms += replayed.saved;
            self.refused_count += replayed.refused_count;
            self.whole_table_ms += permission::replay(later, host, book, |_| true).saved;
        }

        let is_chosen = |aim: Aim| chosen.iter().any(|change| change.aim == aim);
        for (rule, answered) in guidance::answered(later) {
            if is_chosen(Aim::Findings { rule }) {
                self.guidance_ms += answered.behind.iter().map(|part| part.time_ms).sum();
            }
        }
        for (&(host, event), shares) in later.work.hooks.iter() {
            if is_chosen(Aim::Hooks { host, event }) {
                self.hook_ms += shares.iter().map(|(_, share)| share.time_alone).sum();
            }
        }
    }
}

/// Some rules exclude each other, so they are taken in order, as `apply` would.
fn allowed_rules(chosen: &[Change], agent: Agent, book: &dyn RuleBook) -> Vec<String> {
    let mut settings = AgentSettings::default();
    for change in chosen {
        if let Some(Action::Allow { host, rules }) = &change.action
            && *host == agent
            && rules
                .iter()
                .all(|rule| book.objection(rule, &settings).is_none())
        {
            settings.allow.extend(rules.clone());
        }
    }
    settings.allow
}
