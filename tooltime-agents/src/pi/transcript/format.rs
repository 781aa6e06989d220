//! How one of Pi's transcripts is known.

use std::ops::ControlFlow::{self, Break, Continue};
use std::path::Path;

use super::Pi;
use crate::Head;
use crate::lines::LineFormat;
use crate::lines::json::Json;

pub(crate) static FORMAT: LineFormat = LineFormat {
    wrote: |record| match record.get("type").word() {
        "session" => record.get("id").exists() && record.get("cwd").exists(),
        "message" => record.get("message").get("role").exists(),
        _ => false,
    },
    describe,
    reader: || Box::new(Pi::default()),
};

fn describe(record: Json<'_>, _: &Path, head: &mut Head) -> ControlFlow<()> {
    head.directory = record.get("cwd").text().map(String::from);
    head.session = record.get("id").text().map(String::from);
    head.is_filed_by_path = true;
    if head.directory.is_some() {
        Break(())
    } else {
        Continue(())
    }
}
