//! Lays out what `tooltime-analysis` has worked out: for a terminal, as Markdown, as a page, and for other programs.
//!
//! ```
//! use tooltime_analysis::{Gaps, Report};
//! use tooltime_core::*;
//! use tooltime_report::{Screen, View, report_text};
//!
//! # let at = Timestamp::from_unix_millis;
//! # let task = Task::new(Id::new("task")?, Id::new("session")?, Mode::Analytics);
//! # let recorder = Recorder::start(at(0), task, Place::new("/"), Key::new([7; 32]));
//! # let (trace, _) = recorder.finish(at(4_200), Outcome::Completed);
//! let view = View::new("this project");
//! let records = [TaskRecord::new(trace, Provenance::Live)];
//! let report = Report::of(&records, &view.options, &Gaps::default());
//!
//! assert!(report_text(&report, &view, Screen::plain(80)).contains("4.2s"));
//! # Ok::<(), Invalid>(())
//! ```

mod export;
mod format;
mod markdown;
mod outline;
mod page;
mod resume;
mod text;
mod timeline;
mod view;

pub use self::export::{write_calls_csv, write_folded, write_perfetto, write_tasks_csv};
pub use self::markdown::{digest_markdown, report_markdown, trial_markdown};
pub use self::outline::Earlier;
pub use self::page::report_page;
#[cfg(feature = "typescript")]
pub use self::page::script_types;
pub use self::text::{
    Screen, advice_text, before_after_text, coaching_text, comparison_text, like_for_like_text,
    model_safe_text, replay_text, report_text, session_list_text, task_list_text, trial_text,
};
pub use self::timeline::Timeline;
pub use self::view::{Choice, View};
