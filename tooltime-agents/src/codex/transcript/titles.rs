//! The names of threads, which Codex keeps in one file beside its transcripts.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::head_of;
use crate::tasks::sink::{Author, Sink};

const MAX_INDEX_BYTES: u64 = 64 << 20;

#[derive(Deserialize)]
struct Entry {
    id: String,
    thread_name: String,
}

thread_local! {
    /// The last index, with its names by thread. A reading's threads end with it, so this never goes stale.
    static INDEX: RefCell<(PathBuf, FxHashMap<String, String>)> = RefCell::default();
}

pub(super) fn look_up(thread: &str, sink: &mut Sink<'_>) {
    let Some(file) = index_of(sink.path).filter(|_| sink.keeps_prompts()) else {
        return;
    };
    INDEX.with_borrow_mut(|(known, names)| {
        if *known != file {
            *names = names_in(&file);
            *known = file;
        }
        sink.set_title(thread, Author::User, names.get(thread).map(String::as_str));
    });
}

fn index_of(transcript: &Path) -> Option<PathBuf> {
    let is_top =
        |folder: &&Path| folder.ends_with("sessions") || folder.ends_with("archived_sessions");
    Some(
        transcript
            .ancestors()
            .find(is_top)?
            .with_file_name("session_index.jsonl"),
    )
}

/// A later line renames a thread.
fn names_in(file: &Path) -> FxHashMap<String, String> {
    let bytes = head_of(file, MAX_INDEX_BYTES).unwrap_or_default();
    let lines = bytes.split(|&byte| byte == b'\n');
    let entries = lines.filter_map(|line| serde_json::from_slice::<Entry>(line).ok());
    entries.map(|entry| (entry.id, entry.thread_name)).collect()
}
