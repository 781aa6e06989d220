//! What a project's files still hold of the changes that were applied to it.

use std::path::Path;

use serde_json::Value;
use tooltime_agents::ADAPTERS;
use tooltime_agents::settings::{Form, read};
use tooltime_analysis::advice::{Facts, InForce, Written};
use tooltime_core::Id;
use tooltime_store::project_key;

use crate::settings::block::Markers;
use crate::settings::guidance::Readers;
use crate::settings::ledger::{Added, Ledger};

pub(super) fn changes(
    ledger: Ledger,
    project: &Path,
    facts: &Facts,
    readers: &Readers<'_>,
) -> Vec<InForce> {
    let key = project_key(project);
    let mut in_force = Vec::new();
    for record in ledger.changes {
        if record.applied.project.as_ref() == Some(&key)
            && let Some(written) = still_written(&record.added, project, facts, readers)
        {
            in_force.push(InForce {
                applied: record.applied,
                written,
            });
        }
    }
    in_force
}

fn still_written(
    added: &[Added],
    project: &Path,
    facts: &Facts,
    readers: &Readers<'_>,
) -> Option<Written> {
    let first = added.first()?;
    let held: Vec<&Added> = added
        .iter()
        .filter(|added| block_holds(added, project))
        .collect();
    match first.target.form {
        Form::RuleList(_) => {
            let owner = ADAPTERS
                .iter()
                .find(|adapter| adapter.project_files.contains(&first.target))?;
            let host = owner.profile.agent;
            let mut rules = facts.settings.get(&host)?.allow.clone();
            rules.retain(|rule| first.entries.contains(&Id::hash(rule)));
            (!rules.is_empty()).then_some(Written::Rules { host, rules })
        }
        _ if held.is_empty() => None,
        Form::Retired(reason) => Some(Written::Unsafe(reason)),
        Form::Page => Some(Written::Guidance {
            hides_instructions: held.iter().any(|added| readers.hides_others(added.target)),
        }),
    }
}

pub(super) fn is_held(added: &[Added], project: &Path) -> bool {
    added.iter().any(|added| match added.target.form {
        Form::RuleList([outer, inner]) => {
            let file = read::json(&project.join(added.target.path)).unwrap_or_default();
            let mut rules = read::items(&file[outer][inner])
                .iter()
                .filter_map(Value::as_str);
            rules.any(|rule| added.entries.contains(&Id::hash(rule)))
        }
        _ => block_holds(added, project),
    })
}

fn block_holds(added: &Added, project: &Path) -> bool {
    let Some(markers) = Markers::of(added.target) else {
        return false;
    };
    let text = read::text_or_nothing(&project.join(added.target.path));
    let entries = markers.entries(&text).unwrap_or_default();
    entries
        .into_iter()
        .any(|entry| added.entries.contains(&Id::hash(entry)))
}
