//! Tooltime for any agent host: config, modes, the task lifecycle, commands and background writes.
//!
//! A host starts one [`Session`] for each conversation and tells it what happens. The session never fails and
//! never panics, and it does all its file and network work on other threads.
//!
//! ```
//! use tooltime_host::{CallEnd, Ending, Event, Input, Outcome, Session, Setup};
//!
//! # let agent_dir = tempfile::tempdir()?;
//! let setup = Setup::new(agent_dir.path(), "/home/dev/shop", "conversation-1");
//! # let setup = setup.environment(|_| None);
//! let mut session = Session::start(setup);
//!
//! let guidance = session.begin_task("Fix the failing test");
//! assert_eq!(guidance, None, "only Coach Mode adds to the system prompt");
//! session.record(Event::CallStart { id: "a", tool: "bash" });
//! session.record(Event::CallInput { id: "a", input: &Input::command("cargo test") });
//! session.record(CallEnd::new("a", Ending::Succeeded).output("ok").into());
//! session.end_task(Outcome::Completed);
//!
//! assert!(session.command("report").wait().text.contains("cargo test"));
//! session.shutdown().wait();
//! # Ok::<(), std::io::Error>(())
//! ```

mod clock;
mod commands;
mod configure;
mod jobs;
mod reply;
mod saving;
mod session;
mod setup;
mod shelf;
mod state;
mod task;
mod watcher;
mod worker;

pub use clock::Clock;
pub use commands::{Completion, completions, waits_for_idle};
pub use reply::{Pending, Reply};
pub use session::Session;
pub use setup::Setup;

pub use tooltime_core::{
    Agent, CallEnd, Ending, Event, HookEvent, Input, Millis, Mode, Outcome, PermissionMode,
    Timestamp, Tokens, TurnDetails,
};
