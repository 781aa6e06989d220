//! What else differed between the two sides of a before and after.

use std::collections::BTreeMap;

use super::pair::Pair;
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
        shares: Pair<f64>,
    },
    /// Another change was applied while these tasks ran.
    Change { id: String, applied_at: Timestamp },
}

pub(super) fn differences<'a>(
    sides: &Pair<Vec<&TaskRecord>>,
    applied: impl Iterator<Item = &'a Applied>,
) -> Vec<OtherDifference> {
    if sides.both().any(Vec::is_empty) {
        return Vec::new();
    }
    let mut found: Vec<OtherDifference> = TRAITS
        .iter()
        .filter_map(|it| largest_move(sides, it))
        .collect();
    for change in applied {
        let in_project = sides
            .both()
            .flatten()
            .filter(|record| change.reaches(record.place_key()));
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

fn largest_move(
    sides: &Pair<Vec<&TaskRecord>>,
    &(of, value_of): &Trait,
) -> Option<OtherDifference> {
    let mut shares: BTreeMap<String, Pair<f64>> = BTreeMap::new();
    for value in sides.treated.iter().filter_map(|record| value_of(record)) {
        shares.entry(value).or_default().treated += 1.0 / sides.treated.len() as f64;
    }
    for value in sides.control.iter().filter_map(|record| value_of(record)) {
        shares.entry(value).or_default().control += 1.0 / sides.control.len() as f64;
    }
    let size = |shares: &Pair<f64>| (shares.treated - shares.control).abs();
    let (value, shares) = shares
        .into_iter()
        .max_by(|a, b| size(&a.1).total_cmp(&size(&b.1)))?;
    (size(&shares) >= NOTABLE).then_some(OtherDifference::Share { of, value, shares })
}
