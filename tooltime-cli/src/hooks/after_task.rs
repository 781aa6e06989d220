//! The line that tells the user where a long task's time went.

use std::path::PathBuf;

use tooltime_agents::{ReadOptions, read_from};
use tooltime_analysis::glance;
use tooltime_core::{Id, Millis, Origin, TaskTrace, Timestamp};
use tooltime_library::notes::{self, Journal, Moment, Note};

use crate::hooks::context::{HookContext, now};
use crate::hooks::progress::Progress;

/// The host waits for this reading, so it is left out where the last tasks alone are larger.
const MAX_BYTES: u64 = 32 << 20;
/// More than one task has, with its prompts and subagents. Earlier notes are not parsed.
const NOTES_OF_A_TASK: usize = 200;
/// A longer silence before a Stop was no answer being written.
const LONGEST_ANSWER: Millis = Millis::new(600_000);

/// What a Stop hook has yet to read. It has no `Debug`, since it holds a path.
pub(crate) struct Ending {
    transcript: PathBuf,
    progress: PathBuf,
    options: ReadOptions,
    last_stop: Option<Timestamp>,
    last_off: Option<Timestamp>,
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
        let last_stop = journal.notes().rfind(|note| note.moment == Moment::Stop);
        let last_off = journal
            .notes()
            .rev()
            .take(NOTES_OF_A_TASK)
            .find(Note::is_off);
        let mut options = ReadOptions::new(tooltime_library::process_key());
        options.thresholds = context.config.thresholds();
        Some(Self {
            transcript,
            progress: context.notes.of_session(session, "progress"),
            options,
            last_stop: last_stop.map(|note| note.at),
            last_off: last_off.map(|note| note.at),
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
        let trace = &task.trace;
        let last_turn = trace.own_turns().last().map(|turn| turn.span.start());
        // A second installation sees the same Stop, and a quick task may not be in the transcript yet.
        let has_had_its_stop =
            self.last_stop >= Some(trace.started_at + last_turn.unwrap_or_default());
        if has_had_its_stop || self.last_off >= Some(trace.started_at) {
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
