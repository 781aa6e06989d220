//! What `opencode export` writes: one session with its messages, in the form of either line.

use std::io;
use std::path::Path;

use crate::lines::document;
use crate::lines::json::{Index, Json};
use crate::opencode::messages::version_1::{Message, Starts};
use crate::opencode::messages::{Entry, version_2};
use crate::opencode::tasks::{Header, Tasks};
use crate::source::Source;
use crate::tasks::error::Cause;
use crate::tasks::sink::Sink;
use crate::{Bookmark, Head, Transcript};

pub(super) struct Export;

impl Source for Export {
    fn list(&self, file: &Path) -> io::Result<Vec<Head>> {
        let opening = document::opening(file)?;
        if !opening.starts_with(r#"{"info":{"#) && !opening.starts_with(r#"{"messages":["#) {
            return Ok(Vec::new());
        }
        let (text, mut index) = (document::text(file)?, Index::default());
        if !text.contains(r#""ses_"#) {
            return Ok(Vec::new());
        }
        let messages = document::messages(&text)?;
        let mut created = |text: &&str| {
            let message = index.parse(text);
            message
                .get("info")
                .or(message)
                .get("time")
                .get("created")
                .instant()
        };
        let (first, last) = (
            messages.first().and_then(&mut created),
            messages.last().and_then(created),
        );
        let session = Header::from_json(index.parse(&text).get("info"));
        let head = session.head(first, last.unwrap_or(session.created));
        Ok(Vec::from_iter(
            session.id.starts_with("ses_").then_some(head),
        ))
    }

    fn read(
        &self,
        transcript: &Transcript,
        _: &Bookmark,
        sink: &mut Sink<'_>,
    ) -> Result<(), Cause> {
        let (text, mut index) = (document::text(&transcript.path)?, Index::default());
        let session = Header::from_json(index.parse(&text).get("info"));
        let starts = Starts {
            are_stamps_sound: session.has_sound_stamps(),
            ..Starts::default()
        };
        let mut tasks = Tasks::of(&session, sink);
        for message in document::messages(&text)? {
            if let Some(entry) = entry_of(index.parse(message), &starts, sink) {
                tasks.take(entry, sink);
            }
        }
        Ok(())
    }
}

fn entry_of(item: Json<'_>, starts: &Starts, sink: &mut Sink<'_>) -> Option<Entry> {
    if !item.get("info").exists() {
        return version_2::entry(item.get("type").word(), item, sink);
    }
    let mut message = Message::new(item.get("info"), sink)?;
    for part in item.get("parts").items() {
        message.add_part(part.get("id").word(), part, starts, sink);
    }
    Some(message.into_entry())
}
