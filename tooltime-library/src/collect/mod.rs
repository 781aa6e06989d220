//! Finds a user's tasks in transcripts, stores and exports, says which project each belongs to, and counts
//! each once.
//!
//! The program, the hooks and Pi's background thread all call it. The caller gives the environment. Nothing
//! is printed or written, what went wrong comes back as values, and no thread outlives a call.
//!
//! ```
//! use tooltime_library::Environment;
//! use tooltime_library::collect::{Projects, Query, collect};
//! use tooltime_core::Key;
//!
//! # let sandbox = testkit::sandbox::Sandbox::default();
//! # sandbox.plant("stored.jsonl", &testkit::sample::fixed_history(2));
//! # let (directory, home) = (sandbox.project.clone(), sandbox.home.clone());
//! let environment = Environment::new(directory, move |name| (name == "HOME").then(|| home.clone().into()));
//! let mut query = Query::new(Key::new([7; 32]));
//! query.projects = Projects::All;
//!
//! let collection = collect(&environment, &query, |_, _| {});
//!
//! assert_eq!(collection.entries.len(), 2);
//! assert!(collection.problems.is_empty());
//! ```

mod collection;
mod discover;
mod merge;
mod problem;
mod query;
mod read;
mod records;
mod sift;

use rayon::ThreadPoolBuilder;
pub use tooltime_history::Drift;

pub use self::collection::{AskedCommands, Collection, LeftOut};
pub use self::discover::{Location, Transcript};
pub use self::merge::not_among;
pub use self::problem::Problem;
pub use self::query::{Depth, Projects, Query};
use crate::Environment;

/// Reads what the query asks for. `progress` hears how many transcripts are done, and of how many.
pub fn collect(
    environment: &Environment,
    query: &Query,
    progress: impl Fn(usize, usize) + Sync,
) -> Collection {
    // Rayon's global pool would stay in the host's process for good.
    let pool = ThreadPoolBuilder::new().num_threads(query.threads);
    let read = || read::read(environment, query, &progress);
    pool.build_scoped(|thread| thread.run(), |pool| pool.install(read))
        .unwrap_or_else(|error| Collection {
            problems: vec![Problem::error(format_args!(
                "cannot start a thread to read with: {error}"
            ))],
            ..Collection::default()
        })
}
