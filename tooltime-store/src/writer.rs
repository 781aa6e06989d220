//! Durable appends.

use std::io::{self, Read, Seek, SeekFrom, Write};

use cap_std::fs::OpenOptions;
use tooltime_core::{Id, Millis, TaskTrace, Timestamp};
use uuid::Uuid;

use crate::{Project, StoreError, folder};

/// Appends to a file of its own, and starts a new one for each session and each day.
///
/// It holds nothing open between appends, so it carries on when its folder is deleted.
#[derive(Debug)]
pub struct Writer {
    project: Project,
    current: Option<OwnFile>,
}

#[derive(Debug)]
struct OwnFile {
    name: String,
    session: Id,
    day: u64,
}

impl Writer {
    pub(crate) fn new(project: Project) -> Self {
        Self { project, current: None }
    }

    /// Writes the trace as one line, which is on disk when this returns. The cost does not grow with the store.
    pub fn append(&mut self, trace: &TaskTrace) -> Result<(), StoreError> {
        let day = trace.completed_at.since(Timestamp::default()).get() / Millis::from_days(1).get();
        let session = &trace.session_id;
        let current = self.current.take().filter(|file| (&file.session, file.day) == (session, day));
        // A file that has been tampered with must not cost the trace. If both end up holding it, it counts once.
        self.current = current.filter(|file| self.write(&file.name, trace).is_ok());
        if self.current.is_none() {
            let name = format!("{session}-{}.jsonl", Uuid::new_v4());
            self.write(&name, trace).map_err(StoreError::doing("write to", self.project.path()))?;
            self.current = Some(OwnFile { name, session: session.clone(), day });
        }
        Ok(())
    }

    fn write(&self, name: &str, trace: &TaskTrace) -> io::Result<()> {
        let folder = self.project.create()?;
        let mut file =
            folder::open_file(&folder, name, OpenOptions::new().read(true).append(true).create(true))?;
        let is_new = file.metadata()?.len() == 0;
        let mut last = [b'\n'];
        if !is_new {
            file.seek(SeekFrom::End(-1))?;
            file.read_exact(&mut last)?;
        }
        // Ends a torn line, so that this one stands alone.
        let mut line = if last == *b"\n" { Vec::new() } else { vec![b'\n'] };
        serde_json::to_writer(&mut line, trace)?;
        line.push(b'\n');
        file.write_all(&line)?;
        folder::where_supported(file.sync_data())?;
        if is_new { folder::sync(&folder) } else { Ok(()) }
    }
}
