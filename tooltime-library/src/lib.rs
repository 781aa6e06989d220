//! What the program, its hooks and a live session all stand on.
//!
//! - [`Home`] has Tooltime's own folders, and [`Project`] says what a directory belongs to.
//! - [`collect`] finds a user's tasks, and counts each once.
//! - [`settings`] reads other programs' settings, and edits them reversibly.
//!
//! It serves Tooltime's own crates, and its items may change in any release.

pub mod collect;
mod home;
mod project;
pub mod settings;

pub use tooltime_history::Environment;

pub use self::home::Home;
pub use self::project::Project;
