//! Where Claude Code keeps its transcripts, and how one is known.

use std::ops::ControlFlow::{self, Break, Continue};
use std::path::PathBuf;

use tooltime_core::Agent;
use walkdir::WalkDir;

use super::Claude;
use crate::hosts::registry::Host;
use crate::json::Json;
use crate::{Environment, Source};

pub(in crate::hosts) const HOST: Host = Host {
    agent: Agent::ClaudeCode,
    name: "Claude Code",
    folders,
    folders_for: |_, _| Vec::new(),
    endings: &[".jsonl"],
    wrote: |record| match record.get("type").word() {
        "user" | "assistant" => record.get("message").get("content").exists(),
        "summary" => record.get("leafUuid").exists(),
        "file-history-snapshot" => true,
        kind => !kind.is_empty() && record.get("sessionId").exists(),
    },
    describe,
    reader: || Box::new(Claude::default()),
};

fn describe(record: Json<'_>, source: &mut Source) -> ControlFlow<()> {
    let kind = record.get("type").word();
    if kind == "worktree-state" {
        let checkout = record.get("worktreeSession").or(record).get("originalCwd");
        source.clues.checkout = checkout.text().map(String::from);
    }
    if source.project.is_none() {
        source.project = record.get("cwd").text().map(String::from);
        source.clues.session = record.get("sessionId").text().map(String::from);
        // Outside a repository it writes `HEAD`.
        source.clues.in_repository = !matches!(record.get("gitBranch").word(), "" | "HEAD");
        source.clues.is_filed_by_path = true;
    }
    // The worktree's line may follow the first prompt.
    if source.project.is_some() && kind == "assistant" {
        Break(())
    } else {
        Continue(())
    }
}

fn folders(environment: &Environment) -> Vec<PathBuf> {
    let mut folders = vec![
        environment
            .folder_or("CLAUDE_CONFIG_DIR", ".claude")
            .join("projects"),
    ];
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
