//! How tasks are grouped and named.

use jiff::Span;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use tooltime_core::format::{clock, local};
use tooltime_core::{Profiles, Timestamp};

use crate::Breakdown;

/// How tasks are grouped and named.
#[derive(Clone, Debug)]
pub struct Options {
    /// The zone of days and clock times.
    pub time_zone: TimeZone,
    /// Whether projects are shown by name. A name is part of a path, so by default they are shown by key.
    pub project_names: bool,
    /// Whether hooks, scripts and subagents are shown by the names that the user gave them, which are content.
    pub shows_names: bool,
    /// The breakdowns of a report, each once.
    pub by: Vec<Breakdown>,
    /// The agents that are known.
    pub agents: Profiles,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            time_zone: TimeZone::UTC,
            project_names: false,
            shows_names: false,
            by: Vec::new(),
            agents: Profiles::default(),
        }
    }
}

impl Options {
    /// The day of an instant.
    pub fn day(&self, at: Timestamp) -> Date {
        local(at, &self.time_zone).date()
    }

    /// The day and the time.
    pub fn clock(&self, at: Timestamp) -> String {
        clock(at, &self.time_zone)
    }

    /// The Monday that begins the week.
    pub(crate) fn week(&self, at: Timestamp) -> Date {
        let day = self.day(at);
        day.saturating_sub(Span::new().days(day.weekday().to_monday_zero_offset()))
    }
}
