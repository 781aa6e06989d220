//! The table of programs as a tree of command words, and the labels that it gives.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::kind::Kind;
use super::label::{Label, Labels, Names};
use super::programs::TABLES;
use super::row::{Role, Row, does};
use super::script_name::LABELLED_SCRIPTS;

pub(super) fn labels() -> &'static Labels {
    &CATALOGUE.labels
}

/// A program, or one of its subcommands.
pub(super) struct Entry {
    pub row: &'static Row,
    pub label: Label,
    /// For a script runner, its label with each of the `LABELLED_SCRIPTS`.
    pub script_labels: Vec<Label>,
    subcommands: FxHashMap<&'static str, usize>,
}

impl Entry {
    pub(super) fn subcommand(&self, word: &str) -> Option<&'static Entry> {
        self.subcommands
            .get(word)
            .map(|&index| &CATALOGUE.entries[index])
    }
}

/// Looks a program up by the word that starts it, which may be a path or carry a version.
pub(super) fn program(word: &str) -> Option<&'static Entry> {
    let programs = &CATALOGUE.entries[0];
    if let Some(entry) = programs.subcommand(word) {
        return Some(entry);
    }
    let (directory, file) = word.rsplit_once(['/', '\\']).unwrap_or(("", word));
    let suffixes = if directory.contains("node_modules") {
        [".js", ".mjs", ".cmd"]
    } else {
        [".exe", ".cmd", ".bat"]
    };
    let name = file.split('@').next()?.to_ascii_lowercase();
    let name = suffixes
        .iter()
        .find_map(|suffix| name.strip_suffix(suffix))
        .unwrap_or(&name);
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
    let entry = programs
        .subcommand(name)
        .or_else(|| programs.subcommand(unversioned))?;
    // The project's own `./test` or `bin/sort` is not the system's harmless one.
    let is_utility = match entry.row.role {
        Role::Does(kind) => kind.is_harmless_utility(),
        Role::Prefix { .. } => !directory.contains("node_modules"),
        role => matches!(role, Role::Xargs | Role::Shell(_) | Role::ChangeDirectory),
    };
    let is_system =
        directory.is_empty() || directory.starts_with('/') && directory.ends_with("/bin");
    let has_exact_name = name == unversioned || programs.subcommand(name).is_some();
    if is_utility && !(is_system && has_exact_name) {
        return None;
    }
    Some(entry)
}

/// What a program does when the table knows only some of its subcommands.
static ANY_COMMAND: Row = does(Kind::Command, "");

static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    let mut catalogue = Catalogue::default();
    catalogue.add_entry("other");
    for row in TABLES.iter().copied().flatten() {
        let mut parent = (0, String::new());
        for name in row.names.split(", ") {
            let (leading, last) = name.rsplit_once(' ').unwrap_or(("", name));
            if !name.starts_with('~') {
                parent = (0, String::new());
                for word in leading.split_whitespace() {
                    parent = catalogue.descend(&parent, word);
                }
            }
            let (index, label) = catalogue.descend(&parent, last.trim_start_matches('~'));
            catalogue.describe(index, &label, row);
        }
    }
    catalogue
});

#[derive(Default)]
struct Catalogue {
    entries: Vec<Entry>,
    labels: Labels,
}

impl Catalogue {
    /// The index and label of the entry below `parent`, made if need be.
    fn descend(
        &mut self,
        (parent, label): &(usize, String),
        spellings: &'static str,
    ) -> (usize, String) {
        let first = spellings.split('|').next().unwrap_or(spellings);
        let label = if label.is_empty() {
            first.to_owned()
        } else {
            format!("{label} {first}")
        };
        let known = self.entries[*parent].subcommands.get(first).copied();
        let index = known.unwrap_or_else(|| self.add_entry(&label));
        self.entries[*parent]
            .subcommands
            .extend(spellings.split('|').map(|spelling| (spelling, index)));
        (index, label)
    }

    fn describe(&mut self, index: usize, label: &str, row: &'static Row) {
        debug_assert!(
            self.entries[index].row.names.is_empty(),
            "{label} has two rows"
        );
        self.entries[index].row = row;
        if matches!(row.role, Role::Script | Role::Targets) {
            self.labels.add(label.to_owned(), Names::Runner);
            let labels = LABELLED_SCRIPTS
                .iter()
                .map(|script| self.labels.add(format!("{label} {script}"), Names::Script))
                .collect();
            self.entries[index].script_labels = labels;
        }
    }

    fn add_entry(&mut self, label: &str) -> usize {
        let label = self.labels.add(label.to_owned(), Names::Program);
        self.entries.push(Entry {
            row: &ANY_COMMAND,
            label,
            script_labels: Vec::new(),
            subcommands: Default::default(),
        });
        self.entries.len() - 1
    }
}
