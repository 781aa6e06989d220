//! The store of versions up to 1.1, with a file for each session, message and part.
//!
//! A session is `storage/session/PROJECT/ID.json`. Its messages lie in `storage/message/ID`, and so do theirs in `part`.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tooltime_core::Id;

use crate::lines::document;
use crate::lines::json::Index;
use crate::opencode::messages::version_1::{Message, Starts};
use crate::opencode::tasks::{Header, Tasks};
use crate::source::Source;
use crate::tasks::error::Cause;
use crate::tasks::sink::Sink;
use crate::{Bookmark, Head, Transcript};

pub(super) struct Files;

impl Source for Files {
    fn list(&self, file: &Path) -> io::Result<Vec<Head>> {
        let is_named_so = file
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"ses_"));
        if !is_named_so || storage_of(file).is_none() {
            return Ok(Vec::new());
        }
        let (text, mut index) = (document::text(file)?, Index::default());
        let info = index.parse(&text);
        let updated = info.get("time").get("updated").instant();
        let updated = updated.ok_or_else(|| io::Error::other("it is cut short or damaged"))?;
        Ok(vec![Header::from_json(info).head(None, updated)])
    }

    fn read(
        &self,
        transcript: &Transcript,
        _: &Bookmark,
        sink: &mut Sink<'_>,
    ) -> Result<(), Cause> {
        let storage = storage_of(&transcript.path).ok_or(Cause::Unrecognised)?;
        let (text, mut index) = (document::text(&transcript.path)?, Index::default());
        let session = Header::from_json(index.parse(&text));
        // An id becomes part of a path.
        let id = Id::new(&session.id).map_err(|_| Cause::Unrecognised)?;
        let starts = Starts {
            are_stamps_sound: true,
            ..Starts::default()
        };

        // Ids are in order of time, but for a turn of their clock every two years.
        let mut messages = Vec::new();
        for file in files_in(&storage.join("message").join(id.as_str()))? {
            let text = text_of(&file, sink);
            let info = index.parse(&text);
            let created = info.get("time").get("created").instant();
            messages.extend(Message::new(info, sink).map(|message| (created, file, message)));
        }
        messages.sort_by_key(|&(created, ..)| created);

        let mut tasks = Tasks::of(&session, sink);
        for (_, file, mut message) in messages {
            let parts = storage
                .join("part")
                .join(file.file_stem().unwrap_or_default());
            for file in files_in(&parts)? {
                let text = text_of(&file, sink);
                match index.parse(&text) {
                    part if part.exists() => {
                        message.add_part(part.get("id").word(), part, &starts, sink)
                    }
                    _ => sink.skip_record(),
                }
            }
            tasks.take(message.into_entry(), sink);
        }
        Ok(())
    }
}

fn storage_of(session_file: &Path) -> Option<PathBuf> {
    let file = std::path::absolute(session_file).ok()?;
    let sessions = file
        .ancestors()
        .nth(2)
        .filter(|folder| folder.ends_with("session"))?;
    sessions.parent().map(PathBuf::from)
}

/// In order of name. A session that nobody wrote to has no folder.
fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = match folder.read_dir() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let mut files: Vec<PathBuf> = entries
        .map(|entry| Ok(entry?.path()))
        .collect::<io::Result<_>>()?;
    files.retain(|file| {
        file.extension()
            .is_some_and(|extension| extension == "json")
    });
    files.sort();
    Ok(files)
}

/// A file that cannot be read costs only itself.
fn text_of(file: &Path, sink: &mut Sink<'_>) -> String {
    document::text(file).unwrap_or_else(|error| {
        sink.report(file, error);
        String::new()
    })
}
