//! Every figure, table, change and comparison that Tooltime shows. The crate reads and writes nothing.
//!
//! A report and advice come from an [`Accumulator`], which takes tasks one at a time and in any order, and keeps
//! none of them. A [`Comparison`] and a [`TaskList`] look at a list of tasks.
//!
//! ```
//! use tooltime_analysis::{Accumulator, Figures, Gaps, Options};
//! use tooltime_core::*;
//!
//! # let at = Timestamp::from_unix_millis;
//! # let task = Task::new(Id::new("task")?, Id::new("session")?, Mode::Analytics);
//! # let recorder = Recorder::start(at(0), task, Place::new("/"), Key::new([7; 32]));
//! # let (trace, _) = recorder.finish(at(4_200), Outcome::Completed);
//! let mut figures = Figures::new(&Options::default());
//! figures.add(&TaskRecord::new(trace, Provenance::Live));
//! let report = figures.finish(&Gaps::default());
//!
//! assert_eq!(report.totals.task_wall_ms, Millis::new(4_200));
//! # Ok::<(), Invalid>(())
//! ```

mod accumulate;
mod activity;
pub mod advice;
pub mod book;
mod choice;
mod coaching;
mod compare;
mod distribution;
pub mod figures;
pub mod glance;
mod options;
mod pace;
mod project_names;
mod search;
mod session_list;
mod task_list;
pub mod trial;

pub use self::accumulate::{Accumulator, Merge};
pub use self::choice::{TaskChoice, TaskChoiceError};
pub use self::coaching::{Candidate, Coaching};
pub use self::compare::{BeforeAfter, Comparison, Contrast, Factor, LikeForLike, Verdict};
pub use self::figures::{Breakdown, Figures, Gaps, Report};
pub use self::options::Options;
pub use self::project_names::ProjectNames;
pub use self::search::Search;
pub use self::session_list::{SessionList, SessionOrder, SessionRow, Sessions};
pub use self::task_list::{ListedTask, TaskList, TaskQuery};
