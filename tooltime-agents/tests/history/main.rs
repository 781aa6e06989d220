//! Reads the transcripts in `fixtures/transcripts`, as they are and as they get damaged.

mod background;
mod conformance;
mod copies;
mod evidence;
mod for_advice;
mod nobody_asked;
mod origins;
mod outages;
mod recording;
mod responses;
mod timelines;
mod tokens;
mod turns;
mod whole;

use std::path::PathBuf;

use tooltime_agents::{History, ReadOptions, read_files};
use tooltime_core::Key;

const HOSTS: [&str; 6] = [
    "pi",
    "claude-code",
    "codex",
    "copilot",
    "opencode",
    "gemini",
];
/// Those that add a line at a time. The others' fixtures are one document each.
const LINE_HOSTS: [&str; 5] = ["pi", "claude-code", "codex", "copilot", "gemini"];

fn options() -> ReadOptions {
    let mut options = ReadOptions::new(Key::new([7; 32]));
    options.keep_commands = true;
    options
}

fn transcript(name: &str) -> PathBuf {
    let lines = testkit::fixture(&format!("transcripts/{name}.jsonl"));
    Some(lines.with_extension("json"))
        .filter(|document| document.exists())
        .unwrap_or(lines)
}

/// The transcripts that lie directly in a host's folder.
fn transcripts_of(host: &str) -> Vec<PathBuf> {
    let entries = testkit::fixture("transcripts")
        .join(host)
        .read_dir()
        .unwrap();
    let mut paths: Vec<_> = entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file())
        .collect();
    paths.sort();
    paths
}

fn read_named(names: &[&str]) -> History {
    read_files(
        &names
            .iter()
            .map(|name| transcript(name))
            .collect::<Vec<_>>(),
        &options(),
    )
}

/// Reads files with these contents.
fn read_contents(contents: &[impl AsRef<[u8]>]) -> History {
    let folder = tempfile::tempdir().unwrap();
    let write = |(index, content)| {
        let path = folder.path().join(format!("{index}.jsonl"));
        std::fs::write(&path, content).unwrap();
        path
    };
    read_files(
        &contents.iter().enumerate().map(write).collect::<Vec<_>>(),
        &options(),
    )
}

fn text_of(name: &str) -> String {
    std::fs::read_to_string(transcript(name)).unwrap()
}

fn call_count(history: &History) -> u64 {
    history
        .tasks
        .iter()
        .map(|task| task.trace.call_count())
        .sum()
}
