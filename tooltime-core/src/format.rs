//! How figures and users' text are written, the same in every output.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;

pub use crate::notation::{Band, Notation, Scale};
use crate::{Millis, Timestamp};

/// Such as `250ms`, `4.2s`, `3m 05s` or `2h 10m`.
pub fn duration(time: Millis) -> String {
    Notation::Duration.write(time.get(), 1)
}

/// Such as `40s`, `1m 40s` or `23m`, for a time that is not known any more exactly.
pub fn rough(time: Millis) -> String {
    let rounded = |step: u64| (time.get() + step / 2) / step * step / 1_000;
    let seconds = match time.get() {
        ..60_000 => rounded(1_000).max(u64::from(time > Millis::ZERO)),
        60_000..300_000 => rounded(10_000),
        _ => rounded(60_000),
    };
    match (seconds / 3_600, seconds / 60 % 60, seconds % 60) {
        (0, 0, seconds) => format!("{seconds}s"),
        (0, minutes, 0) => format!("{minutes}m"),
        (0, minutes, seconds) => format!("{minutes}m {seconds}s"),
        (hours, minutes, _) => format!("{}h {minutes:02}m", number(hours)),
    }
}

/// A number of tokens, such as `850`, `174k` or `1,020k`.
pub fn tokens(value: u64) -> String {
    Notation::Tokens.write(value, 1)
}

/// From 0 to 1 where `part` is part of `whole`, and 0 of nothing.
pub fn fraction(part: Millis, whole: Millis) -> f64 {
    part.get() as f64 / whole.get().max(1) as f64
}

/// Such as `12%`. A share that would round to nothing is `<1%`.
pub fn percent(part: Millis, whole: Millis) -> String {
    Notation::Percent.write(part.get(), whole.get())
}

/// With commas between the thousands.
pub fn number(value: u64) -> String {
    match value {
        ..1_000 => value.to_string(),
        _ => format!("{},{:03}", number(value / 1_000), value % 1_000),
    }
}

/// Such as `1 task` or `2 tasks`.
pub fn count(value: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        number(value),
        if value == 1 { "" } else { "s" }
    )
}

/// `a`, `a and b`, or `a, b and c`.
pub fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    joined(items, "and")
}

/// `a`, `a or b`, or `a, b or c`.
pub fn choices(items: impl IntoIterator<Item = impl ToString>) -> String {
    joined(items, "or")
}

fn joined(items: impl IntoIterator<Item = impl ToString>, word: &str) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() {
        last
    } else {
        format!("{} {word} {last}", items.join(", "))
    }
}

/// The date and time that a clock in this zone showed.
pub fn local(at: Timestamp, zone: &TimeZone) -> DateTime {
    let instant = jiff::Timestamp::from_millisecond(at.unix_millis()).unwrap_or_default();
    zone.to_datetime(instant)
}

/// Such as `12 March`.
pub fn day(at: Timestamp, zone: &TimeZone) -> String {
    local(at, zone).strftime("%-d %B").to_string()
}

/// Such as `2026-03-12 09:30`.
pub fn clock(at: Timestamp, zone: &TimeZone) -> String {
    local(at, zone).strftime("%Y-%m-%d %H:%M").to_string()
}

/// Makes text safe for one line of a terminal: control characters, and those that reorder text, become spaces.
pub fn printable(text: &str) -> String {
    let unsafe_char =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(unsafe_char, " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rough_time_has_two_or_three_digits() {
        let written = [0, 200, 40_400, 59_600, 101_000, 1_390_000, 3_580_000];
        assert_eq!(
            written.map(|millis| rough(Millis::new(millis))),
            ["0s", "1s", "40s", "1m", "1m 40s", "23m", "1h 00m"]
        );
    }

    #[test]
    fn a_share_rounds_its_half_up() {
        let shares = [(0, 0), (4, 1_000), (5, 1_000), (1, 8), (3, 8), (1, 1)];
        assert_eq!(
            shares.map(|(part, whole)| percent(Millis::new(part), Millis::new(whole))),
            ["0%", "<1%", "1%", "13%", "38%", "100%"]
        );
    }

    #[test]
    fn durations_round_into_the_next_unit() {
        let written = [
            0,
            999,
            1_000,
            59_949,
            59_950,
            3_599_499,
            3_599_500,
            3_600_000_000,
        ];
        assert_eq!(
            written.map(|millis| duration(Millis::new(millis))),
            [
                "0s",
                "999ms",
                "1.0s",
                "59.9s",
                "1m 00s",
                "59m 59s",
                "1h 00m",
                "1,000h 00m"
            ]
        );
    }
}
