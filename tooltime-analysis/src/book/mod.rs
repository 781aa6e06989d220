//! The sums of some tasks in one plain shape, and the tables and sentences that are read from them.
//!
//! A [`Book`] has ledgers, a ledger has rows, and a row has fields: the ledger of tools has a row for `bash`, whose
//! field `times` holds the time of each call. Two books add up field by field, whatever the fields mean.
//!
//! A [`Figure`], a [`Phrase`] and a [`TableSpec`] say how to read a book, and are data themselves. The terminal reads
//! them against the book of a whole report. The page gets them with a book for each task, and its script reads them
//! against the tasks that the reader has chosen. So the script knows no table and no sentence.

mod figure;
mod phrase;
mod table;

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use tooltime_core::Millis;

pub use self::figure::{Figure, across, count, in_row, percentile, sum};
pub(crate) use self::phrase::say;
pub use self::phrase::{
    Phrase, by_row, counted, either, joined, label, number, ranked, share, time, when, written,
};
pub use self::table::{Column, TableSpec, WrittenTable};
use crate::distribution::{Distribution, Settled};

/// Names a list of rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Ledger(pub &'static str);

/// Names one thing that the rows of a ledger keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Field(pub &'static str);

/// Which row. It has no `Debug`, since it may be a command as it was written.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct RowName {
    /// Its ledger.
    pub ledger: Ledger,
    /// Of rows with the same time, the lower comes first.
    order: usize,
    /// Such as `tool:bash`. No two rows of a book have the same, and a page's address has it.
    pub id: String,
    /// Its words, which a [`label`] picks from.
    pub labels: Vec<String>,
}

impl RowName {
    /// The row with the id `kind:key`, whose one label is that key.
    pub fn new(ledger: Ledger, kind: &str, key: &str) -> Self {
        Self {
            ledger,
            order: 0,
            id: format!("{kind}:{key}"),
            labels: vec![key.into()],
        }
    }

    /// The same row with other labels.
    #[must_use]
    pub fn labelled<const N: usize>(self, labels: [&str; N]) -> Self {
        Self {
            labels: labels.map(String::from).into(),
            ..self
        }
    }

    pub(crate) fn in_place(self, order: usize) -> Self {
        Self { order, ..self }
    }
}

/// The sums of some tasks.
#[derive(Clone, Default)]
pub struct Book {
    ledgers: BTreeMap<Ledger, BTreeMap<RowName, Row>>,
}

impl fmt::Debug for Book {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.ledgers.keys()).finish()
    }
}

/// The fields of one row. One that it lacks reads as 0.
#[derive(Clone, Default)]
pub struct Row {
    amounts: BTreeMap<Field, Amount>,
}

#[derive(Clone)]
enum Amount {
    Sum(u64),
    /// Each value is kept, for a count or a percentile.
    Each(Settled),
    /// No sum, such as what a fit has found. It holds only for exactly the book's tasks.
    Fixed(u64),
}

/// Where a figure or a phrase is read: in a book, and perhaps in one of its rows.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    book: &'a Book,
    row: Option<(&'a RowName, &'a Row)>,
}

impl Book {
    /// A row to add to. It is made if it is new.
    pub fn row(&mut self, name: RowName) -> &mut Row {
        let rows = self.ledgers.entry(name.ledger).or_default();
        rows.entry(name).or_default()
    }

    /// Every row, ledger by ledger.
    pub fn into_rows(self) -> impl Iterator<Item = (RowName, Row)> {
        self.ledgers.into_values().flatten()
    }

    /// The words of a phrase.
    pub fn say(&self, phrase: &Phrase) -> String {
        phrase.read(self.whole())
    }

    /// The same in one row, which may have no sums.
    pub(crate) fn say_of(&self, name: &RowName, phrase: &Phrase) -> String {
        let empty = Row::default();
        let row = self.ledgers.get(&name.ledger).and_then(|it| it.get(name));
        phrase.read(Place {
            book: self,
            row: Some((name, row.unwrap_or(&empty))),
        })
    }

    fn whole(&self) -> Place<'_> {
        Place {
            book: self,
            row: None,
        }
    }

    fn places_in(&self, ledger: Ledger) -> impl Iterator<Item = Place<'_>> {
        let rows = self.ledgers.get(&ledger).into_iter().flatten();
        rows.map(|row| Place {
            book: self,
            row: Some(row),
        })
    }
}

impl Row {
    /// Adds to a sum.
    pub fn add(&mut self, field: Field, value: u64) -> &mut Self {
        let before = self.sum(field);
        let sum = Amount::Sum(before.saturating_add(value));
        self.amounts.insert(field, sum);
        self
    }

    /// The same for a time.
    pub fn add_time(&mut self, field: Field, time: Millis) -> &mut Self {
        self.add(field, time.get())
    }

    pub(crate) fn keep_each(&mut self, field: Field, values: &Distribution) -> &mut Self {
        self.amounts.insert(field, Amount::Each(values.settled()));
        self
    }

    pub(crate) fn fix(&mut self, field: Field, value: u64) -> &mut Self {
        self.amounts.insert(field, Amount::Fixed(value));
        self
    }

    /// The values that add up with those of other books. A sum of 0 is left out.
    pub fn values(&self) -> impl Iterator<Item = (Field, Vec<u64>)> {
        self.amounts
            .iter()
            .filter_map(|(&field, amount)| match amount {
                Amount::Sum(0) | Amount::Fixed(_) => None,
                Amount::Sum(sum) => Some((field, vec![*sum])),
                Amount::Each(each) => Some((field, each.values().collect())),
            })
    }

    /// The values that hold only for exactly this book's tasks.
    pub fn fixed_values(&self) -> impl Iterator<Item = (Field, u64)> {
        self.amounts
            .iter()
            .filter_map(|(&field, amount)| match amount {
                Amount::Fixed(value) => Some((field, *value)),
                Amount::Sum(_) | Amount::Each(_) => None,
            })
    }

    fn sum(&self, field: Field) -> u64 {
        match self.amounts.get(&field) {
            Some(Amount::Sum(value) | Amount::Fixed(value)) => *value,
            Some(Amount::Each(each)) => each.sum(),
            None => 0,
        }
    }

    fn each(&self, field: Field) -> Option<&Settled> {
        match self.amounts.get(&field)? {
            Amount::Each(each) => Some(each),
            Amount::Sum(_) | Amount::Fixed(_) => None,
        }
    }
}
