//! What the page calls each project.

use std::collections::{BTreeMap, BTreeSet};

use tooltime_analysis::{Options, ProjectNames};
use tooltime_core::{Id, TaskRecord};

use crate::format::one_line;

const MAX_NAME_WIDTH: usize = 80;
const KEY_SHOWN: usize = 6;

/// A name for each project's key.
pub(super) fn names<'a>(records: &'a [TaskRecord], options: &Options) -> BTreeMap<&'a str, String> {
    let known = ProjectNames::of(records, options);
    let keys: BTreeSet<&Id> = records.iter().flat_map(|it| &it.project).collect();
    let name_of = |key: &Id| {
        let is_digest = key.as_str().chars().all(|c| c.is_ascii_hexdigit());
        match (known.name(key), key.as_str().get(..KEY_SHOWN)) {
            (Some(name), _) => one_line(name, MAX_NAME_WIDTH),
            (None, Some(start)) if is_digest => format!("project {start}"),
            (None, _) => key.to_string(),
        }
    };
    let named = keys.into_iter().map(|key| (key.as_str(), name_of(key)));
    named.collect()
}
