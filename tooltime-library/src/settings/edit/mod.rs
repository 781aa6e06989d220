//! Planning an edit, and writing it once the user has seen it.

mod block;
mod change;
mod diff;
mod json;
mod project;
mod setup;

use std::path::PathBuf;

use serde_json::Value;

use self::json::Document;
use crate::file::File;
use crate::file::read;
use crate::file::{At, Error, Problem};
use crate::settings::Settings;
use crate::settings::ledger::Ledger;

/// Edits that are worked out and not yet written.
pub struct Plan {
    edits: Vec<Edit>,
    notes: Vec<String>,
    ledger: Ledger,
    ledger_file: File,
    direction: Direction,
}

/// What one file will become.
struct Edit {
    file: File,
    /// `None` deletes it.
    after: Option<String>,
    /// How many folders above a deleted file go with it, if they are empty.
    folders: usize,
    hunks: String,
}

#[derive(Clone, Copy)]
enum Direction {
    Add,
    Remove,
}

impl Plan {
    fn new(settings: &Settings, direction: Direction) -> Result<Self, Error> {
        let ledger_file = File::open(&settings.ledger)?.private();
        let mut ledger = Ledger::parse(ledger_file.text(), &settings.ledger)?;
        if ledger_file.text().is_none() {
            ledger.new_folders = ledger_file.missing_folders();
        }
        Ok(Self { edits: Vec::new(), notes: Vec::new(), ledger, ledger_file, direction })
    }

    /// Notes in the ledger what an edit creates, and deletes a file of ours that it leaves empty.
    fn push(&mut self, file: File, after: String, hunks: String) -> Result<(), Error> {
        if after == file.text().unwrap_or_default() {
            return Ok(());
        }
        file.check_writable()?;
        self.ledger_file.check_writable()?;
        // It could not be read again, and so not be undone.
        if after.len() as u64 > read::MAX_BYTES {
            return Err(Problem::TooLarge { max_bytes: read::MAX_BYTES }.at(file.path()));
        }
        let scaffold = self.ledger.scaffolds.entry(file.digest()).or_default();
        if file.text().is_none_or(str::is_empty) {
            scaffold.new_file = file.text().is_none();
            scaffold.new_folders = file.missing_folders();
        }
        let is_spent = scaffold.new_file && after.is_empty();
        let folders = scaffold.new_folders;
        self.edits.push(Edit { file, after: (!is_spent).then_some(after), folders, hunks });
        Ok(())
    }

    fn document(&self, file: &File) -> Result<Document, Error> {
        let scaffold = self.ledger.scaffolds.get(&file.digest()).cloned().unwrap_or_default();
        Document::parse(file.text().unwrap_or_default(), scaffold.containers).at(file.path())
    }

    /// `place` says where in the file the edit is, and `ours` has the words that the diff may show.
    fn push_json(
        &mut self,
        file: File,
        document: Document,
        place: &str,
        ours: &[Value],
    ) -> Result<(), Error> {
        let after = document.text();
        let ours: Vec<String> = ours.iter().map(Value::to_string).collect();
        let hunks = diff::of_json(file.text().unwrap_or_default(), &after, place, &ours);
        self.ledger.scaffolds.entry(file.digest()).or_default().containers = document.scaffold;
        self.push(file, after, hunks)
    }

    /// Whether no file of the user's would change.
    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    /// The files that would change, as the user knows them.
    pub fn files(&self) -> Vec<PathBuf> {
        self.edits.iter().map(|edit| edit.file.path().into()).collect()
    }

    /// A unified diff that is safe to print: it has no control character but tabs and line ends, and the
    /// user's own text on a changed line shows as `…`.
    pub fn diff(&self) -> String {
        self.edits.iter().map(|edit| diff::header(&edit.file, edit.after.is_some()) + &edit.hunks).collect()
    }

    /// What the user should know before saying yes, in sentences.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Writes the files and the record, unless one of them has changed since it was read.
    pub fn write(self) -> Result<(), Error> {
        for edit in &self.edits {
            edit.file.check_unchanged()?;
        }
        self.ledger_file.check_unchanged()?;
        // Whenever this is cut short, all that a file holds of ours is on record, and can be undone.
        match self.direction {
            Direction::Add if self.edits.is_empty() => Ok(()),
            Direction::Add => {
                self.write_ledger()?;
                for (index, edit) in self.edits.iter().enumerate() {
                    let written = edit.write();
                    if written.is_err() && index == 0 {
                        self.restore_ledger()?;
                    }
                    written?;
                }
                Ok(())
            }
            Direction::Remove => {
                self.edits.iter().try_for_each(Edit::write)?;
                self.write_ledger()
            }
        }
    }

    fn write_ledger(&self) -> Result<(), Error> {
        if self.ledger.changes.is_empty() && self.ledger.scaffolds.is_empty() {
            return self.ledger_file.delete(self.ledger.new_folders);
        }
        let text = serde_json::to_string_pretty(&self.ledger).expect("its keys are text");
        self.ledger_file.replace(&(text + "\n"))
    }

    fn restore_ledger(&self) -> Result<(), Error> {
        let written = File::open(self.ledger_file.path())?.private();
        match self.ledger_file.text() {
            Some(text) => written.replace(text),
            None => written.delete(self.ledger.new_folders),
        }
    }
}

impl Edit {
    fn write(&self) -> Result<(), Error> {
        match &self.after {
            Some(text) => self.file.replace(text),
            None => self.file.delete(self.folders),
        }
    }
}

/// The line end that a text uses, going by its first line.
fn line_end(text: &str) -> &'static str {
    let first = text.split_inclusive('\n').next().unwrap_or_default();
    if first.ends_with("\r\n") { "\r\n" } else { "\n" }
}
