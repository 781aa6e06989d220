//! Words with figures in them. `read.js` in the page's script reads them in the same way.

use std::cmp::Reverse;

use serde::Serialize;
use tooltime_core::format::Notation;

use super::{Figure, Ledger, Place, RowName};

/// How to get some words from a book. They may come out empty.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "is", rename_all = "camelCase")]
#[allow(missing_docs, reason = "the functions that make each say what it is")]
pub enum Phrase {
    Text {
        text: &'static str,
    },
    Label {
        index: usize,
    },
    Written {
        notation: Notation,
        value: Figure,
        per: Figure,
    },
    Joined {
        between: &'static str,
        parts: Vec<Phrase>,
    },
    Either {
        test: Figure,
        yes: Box<Phrase>,
        no: Box<Phrase>,
    },
    Ranked {
        ledger: Ledger,
        by: Figure,
        rank: usize,
        phrase: Box<Phrase>,
    },
}

/// Texts and phrases, one after the other.
macro_rules! say {
    ($($part:expr),+ $(,)?) => {
        $crate::book::joined("", [$($crate::book::Phrase::from($part)),+])
    };
}
pub(crate) use say;

/// One of the labels of the row at hand.
pub fn label(index: usize) -> Phrase {
    Phrase::Label { index }
}

/// `value` divided by `per`.
pub fn written(notation: Notation, value: Figure, per: impl Into<Figure>) -> Phrase {
    Phrase::Written {
        notation,
        value,
        per: per.into(),
    }
}

/// Such as `3m 05s`.
pub fn time(millis: Figure) -> Phrase {
    written(Notation::Duration, millis, 1)
}

/// Such as `1,200`.
pub fn number(value: Figure) -> Phrase {
    written(Notation::Number, value, 1)
}

/// Such as `12%`.
pub fn share(part: Figure, whole: Figure) -> Phrase {
    written(Notation::Percent, part, whole)
}

/// Such as `1 task` or `2 tasks`.
pub fn counted(value: Figure, noun: &'static str) -> Phrase {
    let is_plural = value.clone().exceeds(1).or(!value.clone());
    say![number(value), " ", noun, when(is_plural, "s")]
}

/// The parts that are not empty, with some text between them.
pub fn joined(between: &'static str, parts: impl IntoIterator<Item = Phrase>) -> Phrase {
    Phrase::Joined {
        between,
        parts: parts.into_iter().collect(),
    }
}

/// The first phrase if the test holds, and else the second.
pub fn either(test: Figure, yes: impl Into<Phrase>, no: impl Into<Phrase>) -> Phrase {
    Phrase::Either {
        test,
        yes: Box::new(yes.into()),
        no: Box::new(no.into()),
    }
}

/// Nothing, unless the test holds.
pub fn when(test: Figure, phrase: impl Into<Phrase>) -> Phrase {
    either(test, phrase, "")
}

/// The phrase that goes with the row at hand, or else nothing.
pub fn by_row(cases: impl IntoIterator<Item = (RowName, Phrase)>) -> Phrase {
    let case = |(row, phrase): (RowName, Phrase)| when(Figure::is_row(&row), phrase);
    joined("", cases.into_iter().map(case))
}

/// A phrase about the row with the largest figure, or at rank 1 the second largest. Rows with 0 have no rank.
pub fn ranked(ledger: Ledger, by: Figure, rank: usize, phrase: Phrase) -> Phrase {
    Phrase::Ranked {
        ledger,
        by,
        rank,
        phrase: Box::new(phrase),
    }
}

impl From<&'static str> for Phrase {
    fn from(text: &'static str) -> Self {
        Self::Text { text }
    }
}

impl Phrase {
    pub(super) fn read(&self, place: Place<'_>) -> String {
        match self {
            Self::Text { text } => (*text).into(),
            Self::Label { index } => {
                let label = place.row.and_then(|(name, _)| name.labels.get(*index));
                label.cloned().unwrap_or_default()
            }
            Self::Written {
                notation,
                value,
                per,
            } => notation.write(value.read(place), per.read(place)),
            Self::Joined { between, parts } => {
                let mut texts = Vec::from_iter(parts.iter().map(|part| part.read(place)));
                texts.retain(|text| !text.is_empty());
                texts.join(between)
            }
            Self::Either { test, yes, no } => match test.read(place) {
                0 => no.read(place),
                _ => yes.read(place),
            },
            Self::Ranked {
                ledger,
                by,
                rank,
                phrase,
            } => {
                let mut rows = Vec::from_iter(place.book.places_in(*ledger));
                rows.retain(|&row| by.read(row) > 0);
                rows.sort_by_cached_key(|&row| Reverse(by.read(row)));
                let row = rows.get(*rank);
                row.map(|&row| phrase.read(row)).unwrap_or_default()
            }
        }
    }
}
