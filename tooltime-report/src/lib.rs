//! Where the time went: one analysis of Task Traces, and the ways to show it.
//!
//! A [`Report`] holds every figure, and its text, Markdown, JSON and HTML only lay them out. A [`Comparison`] says
//! whether guidance helped, a [`TaskList`] finds tasks, and a [`Timeline`] draws one.
//!
//! ```
//! use tooltime_core::*;
//! use tooltime_report::{Entry, Options, Report, Screen};
//!
//! # let at = Timestamp::from_unix_millis;
//! # let task = Task::new(Id::new("task")?, Id::new("session")?, Mode::Analytics);
//! # let recorder = Recorder::start(at(0), task, Place::new("/"), Key::new([7; 32]));
//! # let (trace, _) = recorder.finish(at(4_200), Outcome::Completed);
//! let entries = [Entry::from(trace)];
//! let report = Report::new(&entries, Options::new("this project"));
//!
//! assert!(report.text(Screen::plain(80)).contains("4.2s"));
//! assert_eq!(serde_json::to_value(&report)?["taskWallMs"], 4_200);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analysis;
mod coaching;
mod compare;
mod entry;
mod explorer;
mod export;
mod format;
mod html;
mod markdown;
mod options;
mod outline;
mod resume;
mod task_list;
mod text;
mod timeline;

pub use analysis::{Breakdown, Report};
pub use coaching::Coaching;
pub use compare::{BeforeAfter, Comparison, Verdict};
pub use entry::{Entry, TaskChoice, TaskChoiceError, is_tag};
pub use export::{write_calls_csv, write_csv, write_jsonl, write_perfetto, write_tasks_csv};

pub use options::Options;
pub use task_list::{TaskList, TaskQuery};
pub use text::{Screen, advice_text};
pub use timeline::Timeline;
