//! Breakdowns: the totals for each host, day, project and so on.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use tooltime_core::{Id, TaskRecord, UNKNOWN};

use super::models::main_effort;
use super::totals::TaskSum;
use super::{Totals, TypicalTask, main_model};
use crate::Options;
use crate::accumulate::merge_fields;
use crate::book::Book;
use crate::project_names::NamesSeen;

/// What a report can be broken down by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Breakdown {
    /// The agent host.
    Host,
    /// The day on which a task started.
    Day,
    /// [`TaskRecord::project`].
    Project,
    /// The week in which a task started, named by its Monday.
    Week,
    /// The model that took most of a task's model time.
    Model,
    /// [`TaskRecord::tag`].
    Tag,
    /// The mode at a task's start.
    Mode,
    /// The session's id.
    Session,
    /// The effort of most of a task's model time.
    Effort,
    /// The host and its version.
    Version,
    /// The host's permission mode at a task's end.
    PermissionMode,
}

impl Breakdown {
    pub fn heading(self) -> &'static str {
        match self {
            Self::Host => "By host",
            Self::Day => "By day",
            Self::Project => "By project",
            Self::Week => "By week",
            Self::Model => "By model",
            Self::Tag => "By tag",
            Self::Mode => "By mode",
            Self::Session => "By session",
            Self::Effort => "By effort",
            Self::Version => "By version",
            Self::PermissionMode => "By permission mode",
        }
    }

    /// What the records of one group have in common.
    fn key(self, record: &TaskRecord, options: &Options) -> Option<String> {
        let trace = &record.trace;
        match self {
            Self::Host => Some(trace.host.to_string()),
            Self::Day => Some(options.day(trace.started_at).to_string()),
            Self::Project => record.project.as_ref().map(ToString::to_string),
            Self::Week => Some(options.week(trace.started_at).to_string()),
            Self::Model => main_model(trace).map(ToString::to_string),
            Self::Tag => record.tag.clone(),
            Self::Mode => trace.mode.map(|mode| mode.to_string()),
            Self::Session => Some(trace.session_id.to_string()),
            Self::Effort => main_effort(trace).map(|effort| effort.to_string()),
            Self::Version => Some(format!("{} {}", trace.host, trace.host_version.as_ref()?)),
            Self::PermissionMode => trace.permission_mode.map(|mode| mode.to_string()),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Groups {
    pub by: Breakdown,
    pub groups: Vec<Group>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Group {
    pub name: String,
    #[serde(flatten)]
    pub totals: Totals,
    pub typical_task: Option<TypicalTask>,
    /// The same two, for [`group_table`](super::tables::group_table).
    #[serde(skip)]
    pub book: Book,
}

/// The groups of every breakdown that was asked for, by [`Breakdown::key`].
#[derive(Default)]
pub(super) struct GroupSums {
    sums: BTreeMap<(Breakdown, Option<String>), TaskSum>,
    projects: NamesSeen,
}

merge_fields!(GroupSums { sums, projects });

impl GroupSums {
    pub(super) fn add(&mut self, record: &TaskRecord, totals: Totals, options: &Options) {
        for &by in &options.by {
            let sum = self.sums.entry((by, by.key(record, options))).or_default();
            sum.add(&record.trace, totals);
            if by == Breakdown::Project {
                self.projects.add(record, options);
            }
        }
    }

    /// Days and weeks in order, and anything else by active time.
    pub(super) fn breakdowns(self, options: &Options) -> Vec<Groups> {
        let projects = self.projects.finish();
        let mut groups = BTreeMap::<Breakdown, Vec<Group>>::new();
        for ((by, key), sum) in self.sums {
            let name = match key {
                Some(key) if by == Breakdown::Project => projects.label(&Id::or_hash(&key)),
                key => key.unwrap_or_else(|| UNKNOWN.into()),
            };
            let book = sum.book();
            let (totals, typical_task) = sum.finish();
            groups.entry(by).or_default().push(Group {
                name,
                totals,
                typical_task,
                book,
            });
        }
        let mut breakdowns = Vec::new();
        for &by in &options.by {
            let mut groups = groups.remove(&by).unwrap_or_default();
            if !matches!(by, Breakdown::Day | Breakdown::Week) {
                groups.sort_by_key(|group| Reverse(group.totals.active_ms));
            }
            breakdowns.push(Groups { by, groups });
        }
        breakdowns
    }
}
