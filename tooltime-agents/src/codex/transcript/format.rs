//! How one of Codex's transcripts is known.

use std::ops::ControlFlow::{self, Break, Continue};
use std::path::Path;

use super::{Codex, is_bare_item};
use crate::Head;
use crate::lines::LineFormat;
use crate::lines::json::Json;

pub(crate) static FORMAT: LineFormat = LineFormat {
    wrote: |record| match record.get("type").word() {
        "session_meta" | "turn_context" | "response_item" | "event_msg" => {
            record.get("payload").exists()
        }
        _ => record.get("record_type").exists() || is_bare_item(record),
    },
    describe,
    reader: || Box::new(Codex::default()),
};

fn describe(record: Json<'_>, _: &Path, head: &mut Head) -> ControlFlow<()> {
    let payload = record.get("payload");
    head.directory = payload.get("cwd").text().map(String::from);
    head.session = payload.get("id").text().map(String::from);
    head.in_repository = payload.get("git").exists();
    head.remote = payload
        .get("git")
        .get("repository_url")
        .text()
        .map(String::from);
    if head.directory.is_some() {
        Break(())
    } else {
        Continue(())
    }
}
