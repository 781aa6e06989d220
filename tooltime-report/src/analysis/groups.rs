//! Breakdowns: the totals for each host, day, project and so on.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::{Totals, TypicalTask, main_model};
use crate::{Entry, Options};

const UNKNOWN: &str = "unknown";

/// What a report can be broken down by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Breakdown {
    /// The agent host.
    Host,
    /// The day on which a task started.
    Day,
    /// [`Entry::project`].
    Project,
    /// The week in which a task started, named by its Monday.
    Week,
    /// The model that took most of a task's model time.
    Model,
    /// [`Entry::tag`].
    Tag,
    /// The mode at a task's start.
    Mode,
}

impl Breakdown {
    pub(crate) fn heading(self) -> &'static str {
        match self {
            Self::Host => "By host",
            Self::Day => "By day",
            Self::Project => "By project",
            Self::Week => "By week",
            Self::Model => "By model",
            Self::Tag => "By tag",
            Self::Mode => "By mode",
        }
    }

    /// What the entries of one group have in common.
    fn key(self, entry: &Entry, options: &Options) -> Option<String> {
        let trace = &entry.trace;
        match self {
            Self::Host => Some(trace.host.to_string()),
            Self::Day => Some(options.local(trace.started_at).date().to_string()),
            Self::Project => entry.project.clone(),
            Self::Week => Some(options.week(trace.started_at).to_string()),
            Self::Model => main_model(trace).map(ToString::to_string),
            Self::Tag => entry.tag.clone(),
            Self::Mode => trace.mode.map(|mode| mode.to_string()),
        }
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Groups {
    pub by: Breakdown,
    pub groups: Vec<Group>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Group {
    pub name: String,
    #[serde(flatten)]
    pub totals: Totals,
    pub typical_task: Option<TypicalTask>,
}

/// Days and weeks in order, and anything else by active time.
pub(crate) fn groups(entries: &[Entry], by: Breakdown, options: &Options) -> Groups {
    let mut members = BTreeMap::<Option<String>, Vec<&Entry>>::new();
    for entry in entries {
        members
            .entry(by.key(entry, options))
            .or_default()
            .push(entry);
    }
    let mut groups = Vec::with_capacity(members.len());
    for (mut name, entries) in members {
        // A stored trace knows only its project's key, and a transcript of the same project its name too.
        let named = entries.iter().find(|entry| entry.project_name.is_some());
        if let (Breakdown::Project, Some(_), Some(entry)) = (by, &name, named) {
            name = options.project_label(entry);
        }
        let traces = || entries.iter().map(|entry| &entry.trace);
        groups.push(Group {
            name: name.unwrap_or_else(|| UNKNOWN.into()),
            totals: Totals::of(traces()),
            typical_task: TypicalTask::of(traces()),
        });
    }
    if !matches!(by, Breakdown::Day | Breakdown::Week) {
        groups.sort_by_key(|group| Reverse(group.totals.active_ms));
    }
    Groups { by, groups }
}
