//! Runs Tooltime inside Claude Code and Codex, through their hooks.
//!
//! Their transcripts say more than their hooks do, so a hook mostly says when to read. The work has two halves:
//!
//! - `answer` runs while the host waits. It gives the Guidance Rules, notes in the session's journal what was
//!   in force, and reads only a few small files. At a Stop, `after_task` also reads the end of the transcript.
//! - `catch_up` runs in a process of its own, which the host does not wait for. It reads what the transcript
//!   has gained, stores and exports the tasks that are over, and keeps the project's summary fresh.
//!
//! `status_line` has the same two halves.
//!
//! Neither fails, and neither prints an error. `status` tells the user what went wrong.

mod after_task;
mod answer;
mod catch_up;
mod context;
mod event;
mod process;
mod progress;
mod setting;
mod status;
pub(crate) mod status_line;
mod summary;
mod tally;
mod witness;

pub(crate) use self::context::{HookContext, config};
pub(crate) use self::process::{CATCH_UP, answer, catch_up};
pub(crate) use self::status::{HostStatus, status};
pub(crate) use self::summary::refresh_here;
