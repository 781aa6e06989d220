//! The line that tells the user where a long task's time went.

use std::path::PathBuf;

use tooltime_agents::{ReadOptions, read_from};
use tooltime_analysis::glance;
use tooltime_core::{Id, Millis, Origin, TaskTrace, Timestamp};
use tooltime_library::notes::{self, Journal, Moment};

use crate::hooks::context::{HookContext, now};
use crate::hooks::progress::Progress;

/// The host waits for this reading, so it is left out where the last tasks alone are larger.
const MAX_BYTES: u64 = 32 << 20;
/// A longer silence before a Stop was no answer being written.
const LONGEST_ANSWER: Millis = Millis::new(600_000);

/// What a Stop hook has yet to read. It has no `Debug`, since it holds a path.
pub(crate) struct Ending {
    transcript: PathBuf,
    progress: PathBuf,
    options: ReadOptions,
    /// A task that began by then has had its Stop, or was off.
    told_until: Option<Timestamp>,
}

impl Ending {
    /// `journal` must not have this Stop's own note yet.
    pub(crate) fn new(
        transcript: PathBuf,
        session: &Id,
        journal: &Journal,
        context: &HookContext,
    ) -> Option<Self> {
        if !context.config.shows_task_summary() || journal.ends_off() {
            return None;
        }
        let told = journal
            .notes()
            .rfind(|note| note.moment == Moment::Stop || note.is_off());
        let mut options = ReadOptions::new(tooltime_library::process_key());
        options.thresholds = context.config.thresholds();
        Some(Self {
            transcript,
            progress: context.notes.of_session(session, "progress"),
            options,
            told_until: told.map(|note| note.at),
        })
    }

    pub(crate) fn line(&self) -> Option<String> {
        let Progress { bookmark, .. } = notes::read(&self.progress).unwrap_or_default();
        let file = self.transcript.metadata().ok().filter(|it| it.is_file())?;
        if bookmark.bytes_left(file.len()) > MAX_BYTES {
            return None;
        }
        let (history, _) = read_from(&self.transcript, &bookmark, &self.options);
        let mut task = history
            .tasks
            .into_iter()
            .rfind(|it| it.trace.origin != Origin::Background)?;
        if self.told_until >= Some(task.trace.started_at) {
            return None;
        }
        if !task.is_over {
            add_unwritten_answer(&mut task.trace)?;
        }
        glance::after_task(&task.trace)
    }
}

/// A host may run its Stop hooks before it has written the answer. That took the time since the last record.
fn add_unwritten_answer(trace: &mut TaskTrace) -> Option<()> {
    let answer = Some(now().since(trace.completed_at)).filter(|&time| time <= LONGEST_ANSWER)?;
    trace.causes.as_mut()?.model_ms += answer;
    trace.task_wall_ms += answer;
    Some(())
}
