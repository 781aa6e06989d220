//! A table, as the terminal, Markdown and the page all show it.

use std::cmp::Reverse;

use serde::Serialize;
use tooltime_core::format::Notation;

use super::{Book, Figure, Ledger, Phrase, Place, label, say, when, written};

/// How to get a table from a book: a line for each row of one ledger, the most time first.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct TableSpec {
    /// Where its rows come from.
    pub ledger: Ledger,
    /// What it is called.
    pub title: &'static str,
    /// A row's name.
    pub name: Phrase,
    /// Whether the tasks have anything in a row.
    pub is_present: Figure,
    /// What ranks the rows.
    pub time: Figure,
    /// Those after the name. One in which no row has anything is left out.
    pub columns: Vec<Column>,
    /// What a reader must know of its figures.
    pub remarks: Vec<Phrase>,
    /// For the page: what its columns mean.
    pub about: &'static str,
    /// For the page: a line under a row's name.
    pub detail: Phrase,
    /// For the page: whether a row's name is that of a command or a tool.
    pub is_code: bool,
    /// For the page: the title of the list of a row's tasks.
    pub tasks_title: Phrase,
    /// For the page: what that list calls a task's part of `time`.
    pub measure: &'static str,
    /// For the page: what stands before that time, such as `≤`.
    pub time_mark: Phrase,
    /// For the page: whether what went on side by side counts more than once in it.
    pub is_added_up: bool,
    /// For the page: the cause whose colour its bars have, if it has any.
    pub ink: Option<&'static str>,
}

/// One column of a [`TableSpec`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Column {
    /// Its heading.
    pub name: &'static str,
    /// What a row has in it. That is empty where it is not known.
    pub cell: Phrase,
    /// How its figure is written, unless it is text.
    pub notation: Option<Notation>,
    /// The page sorts by this, divided by `per`.
    pub value: Figure,
    /// See `value`.
    pub per: Figure,
    /// Whether the terminal has no room for it.
    pub is_only_in_page: bool,
}

/// A table in words, without the columns that only the page has.
pub struct WrittenTable {
    /// The title, and then the heading of each column.
    pub header: Vec<String>,
    /// A name and then a cell for each column.
    pub rows: Vec<Vec<String>>,
    /// The remarks that apply.
    pub remarks: Vec<String>,
}

impl TableSpec {
    /// One with no columns yet, whose rows go by their first label and are there if they have any time.
    pub(crate) fn new(ledger: Ledger, title: &'static str, time: Figure) -> Self {
        Self {
            ledger,
            title,
            name: label(0),
            is_present: time.clone(),
            time,
            columns: Vec::new(),
            remarks: Vec::new(),
            about: "",
            detail: "".into(),
            is_code: false,
            tasks_title: say!["Tasks with ", label(0)],
            measure: "Time",
            time_mark: "".into(),
            is_added_up: false,
            ink: None,
        }
    }

    /// The table of this book.
    pub fn write(&self, book: &Book) -> WrittenTable {
        let mut places = Vec::from_iter(book.places_in(self.ledger));
        places.retain(|&place| self.is_present.read(place) > 0);
        places.sort_by_cached_key(|&place| Reverse(self.time.read(place)));

        let names = places.iter().map(|&place| self.name.read(place));
        let mut table = self.write_rows(names.collect(), &places);
        table.remarks = self.remarks.iter().map(|it| book.say(it)).collect();
        table.remarks.retain(|remark| !remark.is_empty());
        table
    }

    /// A table with a line for each of these named books, from its first row.
    pub fn write_each<'a>(&self, books: impl Iterator<Item = (String, &'a Book)>) -> WrittenTable {
        let first_row =
            |(name, book): (String, &'a Book)| Some((name, book.places_in(self.ledger).next()?));
        let (names, places): (Vec<_>, Vec<_>) = books.filter_map(first_row).unzip();
        self.write_rows(names, &places)
    }

    fn write_rows(&self, names: Vec<String>, places: &[Place<'_>]) -> WrittenTable {
        let mut header = vec![self.title.to_owned()];
        let mut rows = Vec::from_iter(names.into_iter().map(|name| vec![name]));
        for column in self.columns.iter().filter(|it| !it.is_only_in_page) {
            let cells = Vec::from_iter(places.iter().map(|&it| column.cell.read(it)));
            if cells.iter().any(|cell| !cell.is_empty()) {
                header.push(column.name.into());
                for (row, cell) in rows.iter_mut().zip(cells) {
                    row.push(cell);
                }
            }
        }
        WrittenTable {
            header,
            rows,
            remarks: Vec::new(),
        }
    }
}

impl Column {
    pub(crate) fn new(name: &'static str, notation: Notation, value: Figure, per: Figure) -> Self {
        Self {
            name,
            cell: written(notation, value.clone(), per.clone()),
            notation: Some(notation),
            value,
            per,
            is_only_in_page: false,
        }
    }

    pub(crate) fn time(name: &'static str, millis: Figure) -> Self {
        Self::new(name, Notation::Duration, millis, 1.into())
    }

    pub(crate) fn number(name: &'static str, value: Figure) -> Self {
        Self::new(name, Notation::Number, value, 1.into())
    }

    /// A share of nothing is not known.
    pub(crate) fn share(name: &'static str, part: Figure, whole: Figure) -> Self {
        Self::new(name, Notation::Percent, part, whole.clone()).only_if(whole)
    }

    pub(crate) fn text(name: &'static str, cell: Phrase) -> Self {
        Self {
            cell,
            notation: None,
            ..Self::number(name, 0.into())
        }
    }

    /// Its cell is empty unless the test holds.
    pub(crate) fn only_if(self, test: Figure) -> Self {
        Self {
            cell: when(test, self.cell),
            ..self
        }
    }

    pub(crate) fn unless_zero(self) -> Self {
        let value = self.value.clone();
        self.only_if(value)
    }

    /// Its cell has these words before it.
    pub(crate) fn prefixed(self, mark: Phrase) -> Self {
        Self {
            cell: say![mark, self.cell],
            ..self
        }
    }

    /// Its cell has a mark behind it, where the test holds.
    pub(crate) fn suffixed(self, mark: &'static str, test: Figure) -> Self {
        Self {
            cell: say![self.cell, when(test, mark)],
            ..self
        }
    }

    pub(crate) fn only_in_page(self) -> Self {
        Self {
            is_only_in_page: true,
            ..self
        }
    }
}
