//! Where Codex keeps its transcripts.

use std::path::PathBuf;

use crate::Environment;
use crate::adapter::Places;

pub(super) const PLACES: Places = Places {
    folders,
    folders_for: |_, _| Vec::new(),
    // It can compress the rollouts that are over a week old.
    endings: &[".jsonl", ".jsonl.zst"],
    brought_in_by: |_| None,
};

/// Holds its settings and transcripts.
pub(super) fn home(environment: &Environment) -> PathBuf {
    environment.folder_or("CODEX_HOME", ".codex")
}

fn folders(environment: &Environment) -> Vec<PathBuf> {
    let home = home(environment);
    vec![home.join("sessions"), home.join("archived_sessions")]
}
