//! Where Pi keeps its transcripts, and how one is known.

use std::io::Read;
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::{Path, PathBuf};

use tooltime_core::Agent;

use super::Pi;
use crate::hosts::registry::Host;
use crate::json::Json;
use crate::{Environment, Source, open_text};

pub(in crate::hosts) const HOST: Host = Host {
    agent: Agent::Pi,
    name: "Pi",
    folders,
    folders_for,
    endings: &[".jsonl"],
    wrote: |record| match record.get("type").word() {
        "session" => record.get("id").exists() && record.get("cwd").exists(),
        "message" => record.get("message").get("role").exists(),
        _ => false,
    },
    describe,
    reader: || Box::new(Pi::default()),
};

fn describe(record: Json<'_>, source: &mut Source) -> ControlFlow<()> {
    source.project = record.get("cwd").text().map(String::from);
    source.clues.session = record.get("id").text().map(String::from);
    source.clues.is_filed_by_path = true;
    if source.project.is_some() {
        Break(())
    } else {
        Continue(())
    }
}

/// Every folder that Pi may have been told to use, since older sessions stay where they were written.
fn folders(environment: &Environment) -> Vec<PathBuf> {
    let mut folders = vec![environment.pi_agent_dir().join("sessions")];
    folders.extend(environment.folder("PI_CODING_AGENT_SESSION_DIR"));
    folders
}

/// A relative `sessionDir` starts at the working directory, in the user's settings too.
fn folders_for(environment: &Environment, directory: &Path) -> Vec<PathBuf> {
    let settings = [
        environment.pi_agent_dir().join("settings.json"),
        directory.join(".pi/settings.json"),
    ];
    let named = settings.iter().filter_map(|file| session_dir(file));
    named
        .map(|path| directory.join(environment.expand(path.as_ref())))
        .collect()
}

/// Settings that cannot be read are Pi's to complain about, and it then uses its usual folder too.
fn session_dir(settings: &Path) -> Option<String> {
    const MAX_SETTINGS_BYTES: u64 = 1 << 20;
    let mut text = String::new();
    open_text(settings)
        .ok()?
        .take(MAX_SETTINGS_BYTES)
        .read_to_string(&mut text)
        .ok()?;
    let settings: serde_json::Value = serde_json::from_str(&text).ok()?;
    settings["sessionDir"]
        .as_str()
        .filter(|path| !path.is_empty())
        .map(String::from)
}
