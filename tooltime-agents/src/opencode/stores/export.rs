//! What `opencode export` writes: one session with its messages, in the form of either line.

use std::io;
use std::path::Path;

use crate::lines::document;
use crate::lines::json::{Index, Json};
use crate::opencode::messages::version_1::{Message, Starts};
use crate::opencode::messages::{Step, version_2};
use crate::opencode::tasks::{Session, Tasks};
use crate::source::Source;
use crate::tasks::error::Cause;
use crate::tasks::sink::Sink;
use crate::{Bookmark, Head, Transcript};

pub(super) struct Export;

impl Source for Export {
    fn list(&self, file: &Path) -> io::Result<Vec<Head>> {
        if !document::opening(file)?.starts_with(r#"{"info":{"#) {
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
        let session = Session::from_json(index.parse(text.trim_start()).get("info"));
        Ok(vec![session.head(first, last.unwrap_or(session.created))])
    }

    fn read(
        &self,
        transcript: &Transcript,
        _: &Bookmark,
        sink: &mut Sink<'_>,
    ) -> Result<(), Cause> {
        let (text, mut index) = (document::text(&transcript.path)?, Index::default());
        let session = Session::from_json(index.parse(text.trim_start()).get("info"));
        let starts = Starts {
            are_stamps_sound: session.has_sound_stamps(),
            ..Starts::default()
        };
        let mut tasks = Tasks::of(&session, sink);
        for message in document::messages(&text)? {
            if let Some(step) = step_of(index.parse(message), &starts, sink) {
                tasks.take(step, sink);
            }
        }
        Ok(())
    }
}

fn step_of(entry: Json<'_>, starts: &Starts, sink: &mut Sink<'_>) -> Option<Step> {
    if !entry.get("info").exists() {
        return version_2::step(entry.get("type").word(), entry, sink);
    }
    let mut message = Message::new(entry.get("info"), sink)?;
    for part in entry.get("parts").items() {
        message.add_part(part.get("id").word(), part, starts, sink);
    }
    Some(message.into_step())
}
