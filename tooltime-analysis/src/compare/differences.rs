//! What else differed between the two sides of a before and after.

use std::collections::BTreeMap;

use crate::advice::Applied;
use serde::Serialize;
use tooltime_core::{TaskRecord, Timestamp};

use crate::figures::main_model;

/// A value is named once its share of the tasks moves by this much.
const NOTABLE: f64 = 0.25;

type Trait = (&'static str, fn(&TaskRecord) -> Option<String>);

const TRAITS: &[Trait] = &[
    ("project", |record| {
        Some(record.project.as_ref()?.to_string())
    }),
    ("host", |record| Some(record.trace.host.to_string())),
    ("model", |record| {
        Some(main_model(&record.trace)?.to_string())
    }),
    ("effort", |record| {
        Some(
            record
                .trace
                .model_turns
                .iter()
                .find_map(|turn| turn.effort)?
                .to_string(),
        )
    }),
    ("permission mode", |record| {
        Some(record.trace.permission_mode?.to_string())
    }),
    ("Policy Version", |record| {
        Some(record.trace.policy_version.as_ref()?.to_string())
    }),
];

#[derive(Debug, Serialize)]
#[serde(
    tag = "type",
    rename_all = "lowercase",
    rename_all_fields = "camelCase"
)]
pub(super) enum OtherDifference {
    /// The shares of the tasks after and before that had this value.
    Share {
        of: &'static str,
        value: String,
        shares: [f64; 2],
    },
    /// Another change was applied while these tasks ran.
    Change { id: String, applied_at: Timestamp },
}

pub(super) fn differences<'a>(
    sides: &[Vec<&TaskRecord>; 2],
    applied: impl Iterator<Item = &'a Applied>,
) -> Vec<OtherDifference> {
    if sides.iter().any(Vec::is_empty) {
        return Vec::new();
    }
    let mut found: Vec<OtherDifference> = TRAITS
        .iter()
        .filter_map(|it| largest_move(sides, it))
        .collect();
    for change in applied {
        let in_project = sides
            .iter()
            .flatten()
            .filter(|record| record.project.as_ref() == Some(&change.project));
        let (earlier, later): (Vec<&&TaskRecord>, Vec<_>) =
            in_project.partition(|record| record.trace.started_at < change.applied_at);
        if !earlier.is_empty() && !later.is_empty() {
            found.push(OtherDifference::Change {
                id: change.id.clone(),
                applied_at: change.applied_at,
            });
        }
    }
    found
}

fn largest_move(sides: &[Vec<&TaskRecord>; 2], &(of, value_of): &Trait) -> Option<OtherDifference> {
    let mut shares: BTreeMap<String, [f64; 2]> = BTreeMap::new();
    for (index, side) in sides.iter().enumerate() {
        for value in side.iter().filter_map(|record| value_of(record)) {
            shares.entry(value).or_default()[index] += 1.0 / side.len() as f64;
        }
    }
    let size = |[after, before]: &[f64; 2]| (after - before).abs();
    let (value, shares) = shares
        .into_iter()
        .max_by(|a, b| size(&a.1).total_cmp(&size(&b.1)))?;
    (size(&shares) >= NOTABLE).then_some(OtherDifference::Share { of, value, shares })
}
