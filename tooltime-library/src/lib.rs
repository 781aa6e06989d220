//! What the program, its hooks and a live session all stand on.
//!
//! - [`Home`] has Tooltime's own folders, and [`Project`] says what a directory belongs to.
//! - [`config`] is the one config, and [`notes`] say what was in force when.
//! - [`collect`] finds a user's tasks, counts each once, and leaves out those done in Off Mode.
//! - [`settings`] reads other programs' settings, and edits them reversibly.
//!
//! It serves Tooltime's own crates, and its items may change in any release.

mod backlog;
pub mod collect;
pub mod config;
mod file;
mod home;
pub mod notes;
mod off;
mod project;
pub mod settings;

pub use tooltime_history::Environment;

pub use self::backlog::Backlog;
pub use self::home::Home;
pub use self::off::note_own_mode;
pub use self::project::{Project, checkout_of};
