//! What the program, its hooks and a live session all stand on.
//!
//! - [`Home`] has Tooltime's own folders, and [`Project`] says what a directory belongs to.
//! - [`config`] is the one config, and [`notes`] say what was in force when.
//! - [`collect`] finds a user's tasks, counts each once, and leaves out those done in Off Mode.
//! - [`policy`] says which of those choose the Guidance Rules.
//! - [`settings`] reads other programs' settings, and edits them reversibly.
//! - [`trials`] keeps what a trial found.
//!
//! It serves Tooltime's own crates, and its items may change in any release.

mod backlog;
pub mod collect;
pub mod config;
mod file;
mod home;
mod key;
pub mod notes;
mod off;
pub mod policy;
mod project;
pub mod settings;
pub mod trials;

pub use tooltime_agents::Environment;

pub use self::backlog::Backlog;
pub use self::home::Home;
pub use self::key::process_key;
pub use self::off::{OffTimes, note_own_mode};
pub use self::project::Project;

/// The options of an analysis that knows every agent, and tells days in this zone.
pub fn options(time_zone: jiff::tz::TimeZone) -> tooltime_analysis::Options {
    tooltime_analysis::Options {
        time_zone,
        agents: tooltime_agents::profiles(),
        ..Default::default()
    }
}
