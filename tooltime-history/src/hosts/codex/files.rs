//! Where Codex keeps its transcripts, and how one is known.

use std::ops::ControlFlow::{self, Break, Continue};
use std::path::PathBuf;

use tooltime_core::Agent;

use super::{Codex, is_bare_item};
use crate::hosts::registry::Host;
use crate::json::Json;
use crate::{Environment, Source};

pub(in crate::hosts) const HOST: Host = Host {
    agent: Agent::Codex,
    name: "Codex",
    folders,
    folders_for: |_, _| Vec::new(),
    // It can compress the rollouts that are over a week old.
    endings: &[".jsonl", ".jsonl.zst"],
    wrote: |record| match record.get("type").word() {
        "session_meta" | "turn_context" | "response_item" | "event_msg" => {
            record.get("payload").exists()
        }
        _ => record.get("record_type").exists() || is_bare_item(record),
    },
    describe,
    reader: || Box::new(Codex::default()),
};

fn describe(record: Json<'_>, source: &mut Source) -> ControlFlow<()> {
    let payload = record.get("payload");
    source.project = payload.get("cwd").text().map(String::from);
    source.clues.session = payload.get("id").text().map(String::from);
    source.clues.in_repository = payload.get("git").exists();
    source.clues.remote = payload
        .get("git")
        .get("repository_url")
        .text()
        .map(String::from);
    if source.project.is_some() {
        Break(())
    } else {
        Continue(())
    }
}

fn folders(environment: &Environment) -> Vec<PathBuf> {
    let home = environment.folder_or("CODEX_HOME", ".codex");
    vec![home.join("sessions"), home.join("archived_sessions")]
}
