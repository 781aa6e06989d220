//! A session's subagents, whose transcripts lie in a folder that is named after it.

use std::io;
use std::ops::ControlFlow::Continue;
use std::path::Path;

use tooltime_core::Id;
use walkdir::WalkDir;

use super::Gemini;
use crate::lines::{Reader, records};
use crate::tasks::draft::mark;
use crate::tasks::sink::Sink;

pub(super) fn read_all(session: &Id, sink: &mut Sink<'_>) {
    let folder = sink.path.with_file_name(session.as_str());
    for entry in WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten()
    {
        let file = entry.path();
        if file
            .extension()
            .is_some_and(|extension| extension == "jsonl")
        {
            let aside = sink.aside(mark(file));
            if let Err(error) = read(file, session, aside) {
                aside.report(file, error);
            }
        }
    }
}

fn read(file: &Path, parent: &Id, sink: &mut Sink<'_>) -> io::Result<()> {
    let mut reader = Gemini {
        parent: Some(mark(parent.as_str())),
        ..Gemini::default()
    };
    let mut records = records::open(file)?;
    let end = loop {
        let line = records.next_line(|record| {
            reader.record(record, sink);
            Continue::<()>(())
        });
        if !matches!(line, Ok(Continue(()))) {
            break line;
        }
    };
    reader.finish(sink);
    sink.report_losses(file, &records, end.err());
    Ok(())
}
