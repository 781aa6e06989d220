//! What the page calls each project.

use std::collections::BTreeMap;

use tooltime_analysis::Options;
use tooltime_core::TaskRecord;

use crate::format::one_line;

const MAX_NAME_WIDTH: usize = 80;
const KEY_SHOWN: usize = 6;

/// A name for each project's key. Projects of the same name are told apart by the start of their keys.
pub(super) fn names<'a>(records: &'a [TaskRecord], options: &Options) -> BTreeMap<&'a str, String> {
    // A stored trace knows only its project's key, and a transcript of the same project its name too.
    let mut known = BTreeMap::<&str, Option<&str>>::new();
    for record in records {
        if let Some(key) = &record.project {
            let name = known.entry(key.as_str()).or_default();
            *name = name.or(options.project_name(record));
        }
    }
    let mut namesakes = BTreeMap::<&str, usize>::new();
    for name in known.values().flatten() {
        *namesakes.entry(name).or_default() += 1;
    }

    let mut names = BTreeMap::new();
    for (key, name) in known {
        let is_digest = key.chars().all(|c| c.is_ascii_hexdigit());
        let short_key = key.get(..KEY_SHOWN).filter(|_| is_digest).unwrap_or(key);
        let name = match name {
            Some(name) if namesakes[name] == 1 => name.into(),
            Some(name) => format!("{name} {short_key}"),
            None if is_digest => format!("project {short_key}"),
            None => key.into(),
        };
        names.insert(key, one_line(&name, MAX_NAME_WIDTH));
    }
    names
}
