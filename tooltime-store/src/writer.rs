//! Durable appends.

use std::io::{self, Read, Seek, SeekFrom, Write};

use cap_std::fs::{File, OpenOptions};
use tooltime_core::{Id, Millis, TaskTrace, Timestamp};
use uuid::Uuid;

use crate::{ProjectFolder, StoreError, folder};

/// Appends to a file of its own, and starts a new one for each session and each day.
///
/// It holds nothing open between appends, so it carries on when its folder is deleted.
#[derive(Debug)]
pub struct Writer {
    project: ProjectFolder,
    shares_files: bool,
    current: Option<CurrentFile>,
}

#[derive(Debug)]
struct CurrentFile {
    name: String,
    session: Id,
    day: u64,
}

/// A line that readers see and that outlives the process, but not yet a power cut.
#[derive(Debug)]
#[must_use = "the line is durable only after `sync`"]
pub struct Written {
    project: ProjectFolder,
    name: String,
    began_file: bool,
}

impl Writer {
    pub(crate) fn new(project: ProjectFolder, shares_files: bool) -> Self {
        Self {
            project,
            shares_files,
            current: None,
        }
    }

    /// Writes the trace as one line, which is on disk when this returns. The cost does not grow with the store.
    pub fn append(&mut self, trace: &TaskTrace) -> Result<(), StoreError> {
        self.write(trace)?.sync()
    }

    /// The same without the wait for the disk.
    pub fn write(&mut self, trace: &TaskTrace) -> Result<Written, StoreError> {
        let day = trace.completed_at.since(Timestamp::default()).get() / Millis::from_days(1).get();
        let session = &trace.session_id;
        let current = self
            .current
            .take()
            .filter(|file| (&file.session, file.day) == (session, day));
        let usual = current
            .map(|file| file.name)
            .or_else(|| self.shared_name(session, day));
        // A file that has been tampered with must not cost the trace. If both end up holding it, it counts once.
        let written = match usual.map(|name| self.write_to(name, trace)) {
            Some(Ok(written)) => written,
            _ => self
                .write_to(format!("{session}-{}.jsonl", Uuid::new_v4()), trace)
                .map_err(StoreError::doing("write to", self.project.path()))?,
        };
        self.current = Some(CurrentFile {
            name: written.name.clone(),
            session: session.clone(),
            day,
        });
        Ok(written)
    }

    fn shared_name(&self, session: &Id, day: u64) -> Option<String> {
        self.shares_files.then(|| format!("{session}-{day}.jsonl"))
    }

    fn write_to(&self, name: String, trace: &TaskTrace) -> io::Result<Written> {
        let folder = self.project.create()?;
        let mut file = folder::open_file(
            &folder,
            &name,
            OpenOptions::new().read(true).append(true).create(true),
        )?;
        let began_file = file.metadata()?.len() == 0;
        // Ends a torn line, so that this one stands alone.
        let mut line = if began_file || ends_with_newline(&mut file)? {
            Vec::new()
        } else {
            vec![b'\n']
        };
        serde_json::to_writer(&mut line, trace)?;
        line.push(b'\n');
        if let Err(error) = file.write_all(&line) {
            drop(file);
            // On a full disk, each try would leave one more file.
            if began_file {
                let _ = folder.remove_file(&name);
            }
            return Err(error);
        }
        Ok(Written {
            project: self.project.clone(),
            name,
            began_file,
        })
    }
}

fn ends_with_newline(file: &mut File) -> io::Result<bool> {
    let mut last = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last)?;
    Ok(last == *b"\n")
}

impl Written {
    /// Whether both lines are in one file, so that a sync of the earlier one serves both.
    pub fn shares_file_with(&self, other: &Self) -> bool {
        self.name == other.name && self.project.key == other.project.key
    }

    /// Waits until all that the file holds by now is on disk.
    pub fn sync(&self) -> Result<(), StoreError> {
        let sync = || {
            let Some(folder) = self.project.open()? else {
                return Err(io::ErrorKind::NotFound.into());
            };
            let file = folder::open_file(&folder, &self.name, OpenOptions::new().write(true))?;
            folder::where_supported(file.sync_data())?;
            if self.began_file {
                folder::sync_path(&self.project.store.state, &self.project.names())?;
            }
            Ok(())
        };
        sync().map_err(StoreError::doing("write to", self.project.path()))
    }
}
