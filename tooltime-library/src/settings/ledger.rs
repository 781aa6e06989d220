//! Tooltime's record of what it has added. It holds no path, and of the user's text only a setting's earlier word.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use tooltime_agents::settings::{Literal, ProjectFile, Step, UserFile, read};
use tooltime_analysis::advice::Applied;
use tooltime_core::Id;

use crate::file::{Error, Problem, missing_folders};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Ledger {
    /// How many folders were made for this record itself. They go with it, unless they have come into use.
    #[serde(default)]
    pub new_folders: usize,
    /// The oldest first.
    pub changes: Vec<Record>,
    /// By the digest of a file's real path. It belongs to the file and not to a change, so that whichever
    /// change is undone last takes it down.
    pub scaffolds: BTreeMap<Id, Scaffold>,
    /// The digests of the folders that were made for those files, since two files can share one.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    folders: BTreeSet<Id>,
}

/// A change in one project, or in the user's own settings.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    #[serde(flatten)]
    pub applied: Applied,
    pub added: Vec<Added>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub moved: Vec<Moved>,
}

/// One value that a change set in a file of the user's own.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Moved {
    pub target: UserFile,
    /// The digest of the path at which the agent looks for it, which stays if the user makes the file a link.
    pub file: Id,
    pub path: Vec<Step>,
    /// The digest of the new value, as JSON.
    pub written: Id,
    /// `None` if the key was missing.
    pub earlier: Option<Literal>,
    /// A value that was set later has a higher one.
    pub order: u64,
}

impl Moved {
    pub(crate) fn is_same_setting(&self, other: &Self) -> bool {
        self.file == other.file && self.path == other.path
    }
}

/// What one change added to one file.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Added {
    pub target: ProjectFile,
    /// The digest of the file's real path.
    pub file: Id,
    /// The digest of each rule or line.
    pub entries: Vec<Id>,
}

/// What had to be put up around the entries: all that an undo cannot tell from the file itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Scaffold {
    pub new_file: bool,
    /// How many of the folders directly above the file were made for it.
    pub new_folders: usize,
    /// The objects, lists and tables that were missing or empty, by their fixed keys joined with dots.
    pub containers: BTreeMap<String, Was>,
    /// Whether Git was told to ignore the new file.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_excluded: bool,
}

/// An object, a list or a table before its first entry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Was {
    Missing,
    /// With this white space between its brackets.
    Empty(String),
}

impl Ledger {
    /// Notes the folders that must be made for this file. Returns how many of those directly above it are ours.
    pub(crate) fn claim_folders(&mut self, file: &Path) -> usize {
        let digest = |folder: &Path| Id::hash(&folder.to_string_lossy());
        self.folders.extend(missing_folders(file).map(digest));
        file.ancestors()
            .skip(1)
            .take_while(|folder| self.folders.contains(&digest(folder)))
            .count()
    }

    /// Takes out the record of a change in one project, or with `None` that of a setting.
    pub(crate) fn take(&mut self, id: &str, project: Option<&Id>) -> Option<Record> {
        let index = self.position(id, project)?;
        Some(self.changes.remove(index))
    }

    pub(crate) fn position(&self, id: &str, project: Option<&Id>) -> Option<usize> {
        let mut all = self.changes.iter().map(|record| &record.applied);
        all.position(|it| it.id == id && it.project.as_ref() == project)
    }

    pub(crate) fn next_order(&self) -> u64 {
        let all = self.changes.iter().flat_map(|record| &record.moved);
        all.map(|moved| moved.order + 1).max().unwrap_or(0)
    }

    /// Whether a change has a value in the user's file with this digest.
    pub(crate) fn has_setting_in(&self, file: &Id) -> bool {
        let mut all = self.changes.iter().flat_map(|record| &record.moved);
        all.any(|moved| moved.file == *file)
    }

    pub(crate) fn read(path: &Path) -> Result<Self, Error> {
        Self::parse(read::text(path)?.as_deref(), path)
    }

    pub(crate) fn parse(text: Option<&str>, path: &Path) -> Result<Self, Error> {
        let body = read::split_mark(text.unwrap_or_default()).1;
        if body.trim().is_empty() {
            return Ok(Self::default());
        }
        serde_json::from_str(body).map_err(|_| Problem::NotALedger.at(path))
    }
}
