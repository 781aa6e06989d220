//! Where Claude Code keeps its transcripts.

use std::path::PathBuf;

use walkdir::WalkDir;

use super::transcript::parent_transcript;
use crate::Environment;
use crate::adapter::Places;

pub(super) const PLACES: Places = Places {
    folders,
    folders_for: |_, _| Vec::new(),
    endings: &[".jsonl"],
    brought_in_by: parent_transcript,
};

/// Holds its settings and transcripts.
pub(super) fn home(environment: &Environment) -> PathBuf {
    environment.folder_or("CLAUDE_CONFIG_DIR", ".claude")
}

fn folders(environment: &Environment) -> Vec<PathBuf> {
    let mut folders = vec![home(environment).join("projects")];
    folders.extend(desktop_folders(environment));
    folders
}

/// Claude Desktop gives each of its own sessions a `.claude`, beside the files that the session worked on.
fn desktop_folders(environment: &Environment) -> Vec<PathBuf> {
    /// Account, organisation, session and `.claude`, with room for a level or two more.
    const MAX_DEPTH: usize = 6;
    let application_data = [
        environment.home().join("Library/Application Support"),
        environment.folder_or("APPDATA", "AppData/Roaming"),
        environment.folder_or("XDG_CONFIG_HOME", ".config"),
    ];
    let mut folders = Vec::new();
    for data in application_data {
        let sessions = data.join("Claude/local-agent-mode-sessions");
        for entry in WalkDir::new(sessions)
            .max_depth(MAX_DEPTH)
            .sort_by_file_name()
            .into_iter()
            .flatten()
        {
            if entry.file_name() == ".claude" && entry.path().join("projects").is_dir() {
                folders.push(entry.path().join("projects"));
            }
        }
    }
    folders
}
