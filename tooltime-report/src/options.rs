//! What a report needs to know besides its traces.

use jiff::Span;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use tooltime_advice::Advice;
use tooltime_core::{Agent, Timestamp};

use crate::analysis::Caveat;
use crate::format::one_line;
use crate::{Breakdown, Entry};

/// As much of a project's key as tells it from another of the same name.
const KEY_SHOWN: usize = 6;
const MAX_VERSION_WIDTH: usize = 32;

/// What a report needs to know besides its traces.
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(crate) scope: String,
    pub(crate) time_zone: TimeZone,
    pub(crate) why_empty: String,
    pub(crate) by: Vec<Breakdown>,
    pub(crate) skipped_lines: u64,
    pub(crate) left_out: u64,
    pub(crate) off_tasks: u64,
    pub(crate) is_off_by_mistake: bool,
    pub(crate) unread_files: u64,
    pub(crate) untested_hosts: Vec<Caveat>,
    pub(crate) project_names: bool,
    pub(crate) details: bool,
    pub(crate) advice: Option<Advice>,
    pub(crate) hint: Option<String>,
}

impl Options {
    /// `scope` says which tasks these are, such as "this project, last 7 days". Times are shown in UTC.
    pub fn new(scope: impl Into<String>) -> Self {
        Self {
            scope: scope.into(),
            time_zone: TimeZone::UTC,
            why_empty: String::new(),
            by: Vec::new(),
            skipped_lines: 0,
            left_out: 0,
            off_tasks: 0,
            is_off_by_mistake: false,
            unread_files: 0,
            untested_hosts: Vec::new(),
            project_names: false,
            details: false,
            advice: None,
            hint: None,
        }
    }

    /// Sets the time zone of days and clock times.
    pub fn time_zone(self, time_zone: TimeZone) -> Self {
        Self { time_zone, ..self }
    }

    /// Adds a breakdown.
    pub fn by(mut self, breakdown: Breakdown) -> Self {
        self.by.retain(|&other| other != breakdown);
        self.by.push(breakdown);
        self
    }

    /// Says how many lines could not be read.
    pub fn skipped_lines(self, skipped_lines: u64) -> Self {
        Self {
            skipped_lines,
            ..self
        }
    }

    /// Says how many older tasks `maxTasks` left out.
    pub fn left_out(self, left_out: u64) -> Self {
        Self { left_out, ..self }
    }

    /// Says how many tasks were left out because they were done in Off Mode.
    pub fn off_tasks(self, off_tasks: u64) -> Self {
        Self { off_tasks, ..self }
    }

    /// Says whether a mistake in the config keeps Tooltime in Off Mode.
    pub fn off_by_mistake(self, is_off_by_mistake: bool) -> Self {
        Self {
            is_off_by_mistake,
            ..self
        }
    }

    /// Sets the explanation that is shown if there is no task.
    pub fn why_empty(self, why_empty: impl Into<String>) -> Self {
        Self {
            why_empty: why_empty.into(),
            ..self
        }
    }

    /// Sets whether projects are shown by name. A name is part of a path, so by default they are shown by key.
    pub fn project_names(self, project_names: bool) -> Self {
        Self {
            project_names,
            ..self
        }
    }

    /// Sets whether text has every table in full. By default it is about a screen long.
    pub fn details(self, details: bool) -> Self {
        Self { details, ..self }
    }

    /// Gives the ranked changes, whose first three open the report.
    pub fn advice(self, advice: Advice) -> Self {
        Self {
            advice: Some(advice),
            ..self
        }
    }

    /// Sets the last line of the text, which says how to see more.
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self {
            hint: Some(hint.into()),
            ..self
        }
    }

    /// Says that transcripts come from a newer version of a host than any that was tested.
    pub fn untested_host(mut self, host: Agent, version: &str, tested: &str) -> Self {
        let version = one_line(version, MAX_VERSION_WIDTH);
        self.untested_hosts.push(Caveat::UntestedHost {
            host,
            version,
            tested_version: tested.into(),
        });
        self
    }

    /// Says how many files hold work that no reader understood.
    pub fn unread_files(self, unread_files: u64) -> Self {
        Self {
            unread_files,
            ..self
        }
    }

    pub(crate) fn local(&self, at: Timestamp) -> DateTime {
        self.time_zone
            .to_datetime(jiff::Timestamp::from_millisecond(at.unix_millis()).unwrap_or_default())
    }

    pub(crate) fn clock(&self, at: Timestamp) -> String {
        self.local(at).strftime("%Y-%m-%d %H:%M").to_string()
    }

    /// The Monday that begins the week.
    pub(crate) fn week(&self, at: Timestamp) -> Date {
        let day = self.local(at).date();
        day.saturating_sub(Span::new().days(day.weekday().to_monday_zero_offset()))
    }

    /// The project's readable name, if it has one and names may be shown.
    pub(crate) fn project_name<'a>(&self, entry: &'a Entry) -> Option<&'a str> {
        entry.project_name.as_deref().filter(|_| self.project_names)
    }

    /// What to call an entry's project: its key, or its name and the start of its key.
    pub(crate) fn project_label(&self, entry: &Entry) -> Option<String> {
        match (self.project_name(entry), entry.project.as_deref()) {
            (Some(name), Some(key)) => {
                Some(format!("{name} {}", key.get(..KEY_SHOWN).unwrap_or(key)))
            }
            (name, key) => name.or(key).map(String::from),
        }
    }
}
