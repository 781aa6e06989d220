//! How figures are written, the same in advice and in every report.

use jiff::tz::TimeZone;
use tooltime_core::{Agent, Millis, Timestamp};

pub fn duration(time: Millis) -> String {
    let millis = time.get();
    let (tenths, seconds, minutes) = (
        (millis + 50) / 100,
        (millis + 500) / 1_000,
        (millis + 30_000) / 60_000,
    );
    match millis {
        0 => "0s".into(),
        1..1_000 => format!("{millis}ms"),
        _ if tenths < 600 => format!("{}.{}s", tenths / 10, tenths % 10),
        _ if seconds < 3_600 => format!("{}m {:02}s", seconds / 60, seconds % 60),
        _ => format!("{}h {:02}m", number(minutes / 60), minutes % 60),
    }
}

/// From 0 to 1 where `part` is part of `whole`, and 0 of nothing.
pub fn fraction(part: Millis, whole: Millis) -> f64 {
    part.get() as f64 / whole.get().max(1) as f64
}

pub fn percent(part: Millis, whole: Millis) -> String {
    match fraction(part, whole) * 100.0 {
        share if share > 0.0 && share < 0.5 => "<1%".into(),
        share => format!("{share:.0}%"),
    }
}

pub fn number(value: u64) -> String {
    match value {
        ..1_000 => value.to_string(),
        _ => format!("{},{:03}", number(value / 1_000), value % 1_000),
    }
}

pub fn count(value: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        number(value),
        if value == 1 { "" } else { "s" }
    )
}

/// `a`, `a and b`, or `a, b and c`.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() {
        last
    } else {
        format!("{} and {last}", items.join(", "))
    }
}

/// Such as `12 March`.
pub fn day(at: Timestamp, zone: &TimeZone) -> String {
    let instant = jiff::Timestamp::from_millisecond(at.unix_millis()).unwrap_or_default();
    zone.to_datetime(instant).strftime("%-d %B").to_string()
}

pub fn host_name(host: Agent) -> &'static str {
    match host {
        Agent::Pi => "Pi",
        Agent::ClaudeCode => "Claude Code",
        Agent::Codex => "Codex",
        _ => "your agent",
    }
}
