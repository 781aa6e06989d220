//! What a project's files still hold of the changes that were applied to it.

use std::path::Path;

use tooltime_advice::{HostFacts, InForce, Written};
use tooltime_core::Id;
use tooltime_store::project_key;

use crate::settings::guidance::{Instructions, text_of};
use crate::settings::ledger::{Added, Ledger, Target};

pub(super) fn changes(
    ledger: Ledger,
    project: &Path,
    claude: &HostFacts,
    pages: &Instructions<'_>,
) -> Vec<InForce> {
    let key = project_key(project);
    let mut in_force = Vec::new();
    for record in ledger
        .changes
        .into_iter()
        .filter(|record| record.applied.project == key.as_str())
    {
        let mut held = record
            .added
            .iter()
            .filter(|added| block_holds(added, project))
            .peekable();
        let written = match record.added.first() {
            Some(Added {
                target: Target::ClaudeRules,
                entries,
                ..
            }) => {
                let rules = claude
                    .allow
                    .iter()
                    .filter(|rule| entries.contains(&Id::hash(rule)));
                let rules: Vec<String> = rules.cloned().collect();
                (!rules.is_empty()).then_some(Written::ClaudeCodeRules(rules))
            }
            _ if held.peek().is_none() => None,
            Some(Added {
                target: Target::CodexRules,
                ..
            }) => Some(Written::CodexRules),
            _ => Some(Written::Guidance {
                hides_instructions: held.any(|added| pages.hides_others(added.target)),
            }),
        };
        in_force.extend(written.map(|written| InForce {
            applied: record.applied,
            written,
        }));
    }
    in_force
}

fn block_holds(added: &Added, project: &Path) -> bool {
    let Some(markers) = added.target.markers() else {
        return false;
    };
    let text = text_of(&project.join(added.target.relative_path()));
    let entries = markers.entries(&text).unwrap_or_default();
    entries
        .into_iter()
        .any(|entry| added.entries.contains(&Id::hash(entry)))
}
