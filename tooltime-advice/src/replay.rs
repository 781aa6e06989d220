//! A test of the advice itself: do changes that are chosen from the past save time later?

use serde::Serialize;
use tooltime_core::Millis;

use crate::kinds::{guidance, hook, permission};
use crate::project::Project;
use crate::{Action, Aim, Behind, Change, Facts, Objection, Options, Task, advise};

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

/// Chooses changes as [`advise`] would have half-way through each project, with no settings, and replays them.
pub fn replay(tasks: &[Task<'_>]) -> Replay {
    let everything = Options {
        window: None,
        ..Options::default()
    };
    let mut total = Replay::default();
    for whole in Project::group(tasks, |_| Facts::default(), &everything) {
        let mut elapsed = Millis::ZERO;
        let in_first_half = |task: &&Task| {
            let started_in_it = elapsed + elapsed < whole.active;
            elapsed += task.trace.active_time();
            started_in_it
        };
        let (first, second) = whole
            .tasks
            .split_at(whole.tasks.iter().take_while(in_first_half).count());
        let chosen = advise(first, |_| Facts::default(), &Options::default()).changes;
        for later in Project::group(second, |_| Facts::default(), &everything) {
            total.add(&later, &chosen);
        }
    }
    total.saves_ms = total.rules_ms + total.guidance_ms + total.hook_ms;
    total
}

impl Replay {
    fn add(&mut self, later: &Project<'_>, chosen: &[Change]) {
        self.active_ms += later.active;
        self.approval_ms += later
            .traces()
            .filter_map(|trace| Some(trace.causes?.approval_ms))
            .sum();
        // Some rules exclude each other, so they are taken in order, as `apply` would.
        let mut facts = Facts::default();
        for change in chosen {
            if let Some(Action::Allow { rules, .. }) = &change.action
                && rules
                    .iter()
                    .all(|rule| Objection::to(rule, &facts).is_none())
            {
                facts.claude_code.allow.extend(rules.clone());
            }
        }
        let (saved, refused) =
            permission::replay(later, |rule| facts.claude_code.allow.contains(rule));
        self.rules_ms += saved;
        self.refused_count += refused;
        self.whole_table_ms += permission::replay(later, |_| true).0;

        let is_chosen = |aim: Aim| chosen.iter().any(|change| change.aim == aim);
        let time = |behind: &[Behind]| behind.iter().map(|part| part.time_ms).sum::<Millis>();
        for (rule, answered) in guidance::answered(later) {
            if is_chosen(Aim::Findings { rule }) {
                self.guidance_ms += time(&answered.behind);
            }
        }
        for ((host, event), runs) in hook::runs(later) {
            if is_chosen(Aim::Hooks { host, event }) {
                self.hook_ms += time(&runs.behind);
            }
        }
    }
}
