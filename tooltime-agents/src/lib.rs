//! All that Tooltime knows of each coding agent, in one folder for each: its name and places, the reader of its
//! transcripts, its settings and its hooks. [`ADAPTERS`] is the one list of them.
//!
//! The other modules are what those folders share. A `source` owns its I/O and pushes events into a sink, from which
//! `tasks` makes Task Traces with the recorder and detectors that live events pass through. `lines` is the source for
//! JSON Lines. A damaged line or file costs nothing but itself. The crate writes and prints nothing.
//!
//! ```
//! use tooltime_core::{Key, Millis};
//! use tooltime_agents::{ReadOptions, read_files};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("session.jsonl");
//! std::fs::write(&path, r#"
//! {"type":"session","id":"s1","timestamp":"2026-03-02T09:00:00Z","cwd":"/home/dev/shop"}
//! {"type":"message","timestamp":"2026-03-02T09:00:01Z","message":{"role":"user","content":"Test it"}}
//! {"type":"message","timestamp":"2026-03-02T09:00:03Z","message":{"role":"assistant","content":[{"type":"toolCall","id":"a","name":"bash","arguments":{"command":"cargo test"}}]}}
//! {"type":"message","timestamp":"2026-03-02T09:00:09Z","message":{"role":"toolResult","toolCallId":"a","content":"ok"}}
//! "#)?;
//!
//! let history = read_files(&[path], &ReadOptions::new(Key::new([7; 32])));
//!
//! let task = &history.tasks[0];
//! assert_eq!(task.trace.tool_wall_ms, Millis::new(6_000));
//! # Ok::<(), std::io::Error>(())
//! ```

mod adapter;
mod environment;
pub mod headless;
mod lines;
pub mod settings;
mod source;
mod tasks;

mod claude_code;
mod codex;
mod copilot;
mod gemini;
mod opencode;
mod pi;

pub use self::adapter::{
    Adapter, Hooked, Worktrees, adapter, extension_folders, names, profiles, runs_as_extension,
};
pub use self::environment::{Environment, checkout_of};
pub use self::lines::text::{head_of, open_text};
pub use self::source::{
    Extent, Folder, Head, Overlooked, Period, Skim, Transcript, folders, folders_for,
    overlooked_folders, recognise, without_brought_in,
};
pub use self::tasks::{
    Bookmark, Drift, History, Losses, ReadError, ReadOptions, ReadTask, Reading, Settled, Tie,
    Version, read_files, read_from, settle,
};

/// Every agent, in the order in which they are named. To add one, give it a folder and a place here.
pub static ADAPTERS: &[&Adapter] = &[
    &pi::ADAPTER,
    &claude_code::ADAPTER,
    &codex::ADAPTER,
    &copilot::ADAPTER,
    &opencode::ADAPTER,
    &gemini::ADAPTER,
];
