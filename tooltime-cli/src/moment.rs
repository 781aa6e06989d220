//! The values of `--since` and `--until`.

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use tooltime_core::Timestamp;

#[derive(Clone)]
pub(crate) struct Moment {
    pub at: Timestamp,
    pub words: String,
}

impl Moment {
    /// A date stands for its first instant.
    pub(crate) fn start(text: &str) -> Result<Self, &'static str> {
        Self::parse(text.trim(), Some)
    }

    /// A date stands for its end.
    pub(crate) fn end(text: &str) -> Result<Self, &'static str> {
        Self::parse(text.trim(), |date| date.tomorrow().ok())
    }

    fn parse(text: &str, bound: fn(Date) -> Option<Date>) -> Result<Self, &'static str> {
        let local = || {
            let time: DateTime = text.parse().ok()?;
            let time = if text.contains(['T', 't', ' ']) {
                time
            } else {
                bound(time.date())?.into()
            };
            TimeZone::system().to_timestamp(time).ok()
        };
        let ago = ago(text).map(|at| (at, format!("{text} ago")));
        let (at, words) = ago.or_else(|| Some((text.parse().ok().or_else(local)?, text.into()))).ok_or(
            "expected a time ago such as 12h, 7d or 2w, or a date such as 2026-08-05 or 2026-08-05T14:30",
        )?;
        Ok(Self {
            at: Timestamp::from_unix_millis(at.as_millisecond()),
            words,
        })
    }
}

fn ago(text: &str) -> Option<jiff::Timestamp> {
    let units = [('h', 1), ('d', 24), ('w', 168)];
    let (count, hours) = units
        .into_iter()
        .find_map(|(unit, hours)| Some((text.strip_suffix(unit)?, hours)))?;
    let hours = i64::from(count.parse::<u32>().ok()?) * hours;
    jiff::Timestamp::now()
        .saturating_sub(SignedDuration::from_hours(hours))
        .ok()
}
