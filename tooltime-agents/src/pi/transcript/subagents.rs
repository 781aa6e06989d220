//! Pi's subagents are extensions, whose children write ordinary sessions. These are the ties that they leave.

use std::path::Path;

use crate::lines::json::Json;
use crate::tasks::adopt::Kinship;
use crate::tasks::draft::{CallRef, Mark, mark};
use crate::tasks::sink::Sink;

/// A history can be moved, so only the end of a path names a file.
const NAMING_PARTS: usize = 3;

/// Some extensions keep a child below a folder that is named after its parent's file, `<time>_<session id>`.
pub(super) fn kinship(transcript: &Path) -> Kinship {
    let mut folders = transcript
        .ancestors()
        .skip(1)
        .filter_map(|folder| folder.file_name()?.to_str());
    let parent_id = folders.find_map(|name| Some(name.split_once("Z_")?.1));
    Kinship {
        parent_session: parent_id.map(mark),
        file: Some(file_mark(&transcript.to_string_lossy())),
        ..Kinship::default()
    }
}

/// Notes the sessions that a result lists as the children of its call.
pub(super) fn note_children(call: CallRef, details: Json<'_>, sink: &mut Sink<'_>) {
    let results = details
        .get("results")
        .or(details.get("result").get("results"));
    let mut children = Vec::new();
    for result in results.items().chain([details]) {
        children.extend(result.get("sessionId").text().map(|id| mark(&*id)));
        let file = result.get("sessionFile").or(result.get("sessionPath"));
        children.extend(file.text().map(|path| file_mark(&path)));
    }
    if children.is_empty() {
        return;
    }
    if let Some(facts) = sink.facts(call) {
        facts.runs_subagent = true;
    }
    if let Some(task) = sink.task() {
        task.kinship.children.append(&mut children);
    }
}

fn file_mark(path: &str) -> Mark {
    mark(
        path.rsplit(['/', '\\'])
            .take(NAMING_PARTS)
            .collect::<Vec<_>>(),
    )
}
