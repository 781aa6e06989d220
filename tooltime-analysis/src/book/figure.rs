//! A number that is read from a book. `read.js` in the page's script does the same.

use std::ops::{Add, Mul, Not, Sub};

use serde::Serialize;

use super::{Field, Ledger, Place, RowName};

/// How to get a whole number from a book. As a condition, 0 is no and anything else is yes.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "is", rename_all = "camelCase")]
#[allow(missing_docs, reason = "the functions that make each say what it is")]
pub enum Figure {
    Constant { value: u64 },
    Sum { field: Field },
    Count { field: Field },
    Percentile { field: Field, percent: u64 },
    Plus { both: Box<[Figure; 2]> },
    Minus { both: Box<[Figure; 2]> },
    Times { both: Box<[Figure; 2]> },
    Exceeds { both: Box<[Figure; 2]> },
    Across { ledger: Ledger, of: Box<Figure> },
    TheRow { id: String },
}

/// The sum of a field in the row at hand.
pub fn sum(field: Field) -> Figure {
    Figure::Sum { field }
}

/// How many values the row at hand has in a field that keeps each.
pub fn count(field: Field) -> Figure {
    Figure::Count { field }
}

/// The percentile of those values, by nearest rank.
pub fn percentile(field: Field, percent: u64) -> Figure {
    Figure::Percentile { field, percent }
}

/// A figure of each row of a ledger, added up.
pub fn across(ledger: Ledger, of: Figure) -> Figure {
    Figure::Across {
        ledger,
        of: Box::new(of),
    }
}

/// A figure of one row.
pub fn in_row(row: &RowName, of: Figure) -> Figure {
    across(row.ledger, Figure::is_row(row) * of)
}

impl Figure {
    pub(super) fn is_row(row: &RowName) -> Self {
        Self::TheRow { id: row.id.clone() }
    }

    /// Whether it is more than the other.
    #[must_use]
    pub fn exceeds(self, other: impl Into<Self>) -> Self {
        let both = Box::new([self, other.into()]);
        Self::Exceeds { both }
    }

    /// Whether it is at least so many percent of the whole, and more than nothing.
    #[must_use]
    pub fn reaches(self, percent: u64, whole: Self) -> Self {
        self.clone().and(!(whole * percent).exceeds(self * 100))
    }

    /// Whether both hold.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        self.exceeds(0) * other.exceeds(0)
    }

    /// Whether either holds.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        self + other
    }

    pub(super) fn read(&self, place: Place<'_>) -> u64 {
        let row = place.row.map(|(_, row)| row);
        let each = |field| row.and_then(|row| row.each(field));
        match self {
            Self::Constant { value } => *value,
            Self::Sum { field } => row.map_or(0, |row| row.sum(*field)),
            Self::Count { field } => each(*field).map_or(0, |each| each.count()),
            Self::Percentile { field, percent } => each(*field)
                .and_then(|each| each.percentile(*percent))
                .unwrap_or(0),
            Self::Plus { both } => both[0].read(place).saturating_add(both[1].read(place)),
            Self::Minus { both } => both[0].read(place).saturating_sub(both[1].read(place)),
            Self::Times { both } => both[0].read(place).saturating_mul(both[1].read(place)),
            Self::Exceeds { both } => (both[0].read(place) > both[1].read(place)).into(),
            Self::Across { ledger, of } => {
                let figures = place.book.places_in(*ledger).map(|row| of.read(row));
                figures.fold(0, u64::saturating_add)
            }
            Self::TheRow { id } => place.row.is_some_and(|(name, _)| name.id == *id).into(),
        }
    }
}

impl From<u64> for Figure {
    fn from(value: u64) -> Self {
        Self::Constant { value }
    }
}

impl<T: Into<Figure>> Add<T> for Figure {
    type Output = Self;

    fn add(self, other: T) -> Self {
        let both = Box::new([self, other.into()]);
        Self::Plus { both }
    }
}

/// It stops at 0.
impl<T: Into<Figure>> Sub<T> for Figure {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        let both = Box::new([self, other.into()]);
        Self::Minus { both }
    }
}

impl<T: Into<Figure>> Mul<T> for Figure {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        let both = Box::new([self, other.into()]);
        Self::Times { both }
    }
}

impl Not for Figure {
    type Output = Self;

    fn not(self) -> Self {
        Self::from(1).exceeds(self)
    }
}
