//! Finds a user's tasks in transcripts, stores and exports, says which project each belongs to, and counts
//! each once.
//!
//! The program, the hooks and a live session all call it. The caller gives the environment. Nothing is printed or
//! written, what went wrong comes back as values, and no thread outlives a call.
//!
//! ```
//! use tooltime_analysis::{Figures, Options};
//! use tooltime_library::Environment;
//! use tooltime_library::collect::{Projects, Query, collect};
//!
//! # let sandbox = testkit::sandbox::Sandbox::default();
//! # sandbox.plant("stored.jsonl", &testkit::sample::fixed_history(2));
//! # let (directory, home) = (sandbox.project.clone(), sandbox.home.clone());
//! let environment = Environment::new(directory, move |name| (name == "HOME").then(|| home.clone().into()));
//! let query = Query { projects: Projects::All, ..Query::default() };
//!
//! let new_figures = || Figures::new(&Options::default());
//! let (figures, collection) = collect(&environment, &query, new_figures, |_, _| {});
//!
//! assert_eq!(figures.finish(&collection.gaps()).totals.task_count, 2);
//! assert!(collection.problems.is_empty());
//! ```

mod choice;
mod collection;
mod discover;
mod family;
mod input;
mod labels;
mod merge;
mod place;
mod problem;
mod query;
mod read;
mod records;
mod schedule;
mod sets;
mod sift;
mod sweep;

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::ThreadPoolBuilder;
pub use tooltime_agents::Drift;
use tooltime_analysis::Accumulator;
use tooltime_core::TaskRecord;

pub use self::collection::{Collection, LeftOut, OffTask};
pub use self::discover::Location;
pub use self::merge::{merge, sort_by_start};
pub use self::problem::Problem;
pub use self::query::{Depth, LiveSession, Places, Projects, Query};
pub use self::read::clones_called;
use crate::Environment;

/// Adds up the tasks that the query asks for, and keeps none longer than it takes to tell it from its copies.
///
/// Each thread fills a `new` accumulator. `progress` hears how many transcripts are done, and of how many.
pub fn collect<A: Accumulator>(
    environment: &Environment,
    query: &Query,
    new: impl Fn() -> A + Sync,
    progress: impl Fn(usize, usize) + Sync,
) -> (A, Collection) {
    let read = || {
        let sums = PerThread {
            all: (0..rayon::current_num_threads())
                .map(|_| Mutex::new(new()))
                .collect(),
            new: &new,
        };
        let collection = read::read(environment, query, &sums, &progress);
        (sums.merged(), collection)
    };
    // Rayon's global pool would stay in the host's process for good.
    let pool = ThreadPoolBuilder::new().num_threads(query.threads);
    pool.build_scoped(|thread| thread.run(), |pool| pool.install(read))
        .unwrap_or_else(|error| {
            let problem =
                Problem::error(format_args!("cannot start a thread to read with: {error}"));
            (
                new(),
                Collection {
                    problems: vec![problem],
                    ..Collection::default()
                },
            )
        })
}

/// The tasks themselves, in order of start.
pub fn list(
    environment: &Environment,
    query: &Query,
    progress: impl Fn(usize, usize) + Sync,
) -> (Vec<TaskRecord>, Collection) {
    let (mut records, collection) = collect(environment, query, Vec::new, progress);
    sort_by_start(&mut records);
    (records, collection)
}

/// Where the tasks go.
trait Sums: Sync {
    fn take(&self, records: Vec<TaskRecord>);

    /// Forgets all that it has taken.
    fn start_again(&self);
}

struct PerThread<'a, A> {
    all: Vec<Mutex<A>>,
    new: &'a (dyn Fn() -> A + Sync),
}

impl<A: Accumulator> Sums for PerThread<'_, A> {
    fn take(&self, records: Vec<TaskRecord>) {
        let mut sum = lock(&self.all[rayon::current_thread_index().unwrap_or(0)]);
        records.into_iter().for_each(|record| sum.take(record));
    }

    fn start_again(&self) {
        self.all.iter().for_each(|sum| *lock(sum) = (self.new)());
    }
}

impl<A: Accumulator> PerThread<'_, A> {
    fn merged(self) -> A {
        let mut sums = self
            .all
            .into_iter()
            .map(|sum| sum.into_inner().unwrap_or_else(PoisonError::into_inner));
        let mut all = sums.next().unwrap_or_else(self.new);
        sums.for_each(|sum| all.merge(sum));
        all
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
