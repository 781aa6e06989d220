//! What a host's reader writes into: the tasks of one transcript, one after another.

use std::io::{self, Read};
use std::path::Path;

use compact_str::ToCompactString;
use tooltime_core::{Agent, Event, Id, Millis, Mode, Outcome, Place, Recorder, Task, Timestamp};

use crate::dedupe::Overlaps;
use crate::draft::{CallRef, CallResult, Draft, Finished, NewCall, Timing, mark};
use crate::error::Cause;
use crate::json::Json;
use crate::records::Records;
use crate::{Options, ReadError};

const MAX_STORED_CALLS: usize = 10_000;

/// All that one file gave, its subagents included.
#[derive(Default)]
pub(crate) struct Transcript {
    pub tasks: Vec<Finished>,
    pub skipped_lines: u64,
    pub problems: Vec<ReadError>,
}

/// While no task is open, whatever would go into one is ignored.
pub(crate) struct Session<'a> {
    pub path: &'a Path,
    pub host: Agent,
    options: &'a Options,
    overlaps: &'a Overlaps,
    id: Id,
    project: Option<String>,
    place: Place,
    current: Option<Draft>,
    /// Kept a while longer, since a result can be written after its task has ended.
    previous: Option<Draft>,
    opened: usize,
    has_timestamps: bool,
    untimed_messages: u64,
    transcript: Transcript,
}

impl<'a> Session<'a> {
    pub(crate) fn new(path: &'a Path, options: &'a Options, overlaps: &'a Overlaps) -> Self {
        Self {
            path,
            host: Agent::Other,
            options,
            overlaps,
            // For a file that has lost its header.
            id: Id::hash(&path.file_stem().unwrap_or_default().to_string_lossy()),
            project: None,
            place: Place::new(UNKNOWN_PROJECT),
            current: None,
            previous: None,
            opened: 0,
            has_timestamps: false,
            untimed_messages: 0,
            transcript: Transcript::default(),
        }
    }

    /// Names the session of the tasks that open from now on.
    pub(crate) fn set_id(&mut self, id: &str) {
        if !id.is_empty() && id != self.id.as_str() {
            self.id = Id::or_hash(id);
        }
    }

    pub(crate) fn project(&self) -> Option<&str> {
        self.project.as_deref()
    }

    /// Names the project of the tasks that open from now on.
    pub(crate) fn set_project(&mut self, directory: Json<'_>) {
        let Some(directory) = directory.text().filter(|text| !text.is_empty()) else { return };
        self.place = place_at(&directory);
        self.project = Some(directory.into_owned());
    }

    /// Names the directory in which the next tasks begin. A session can be resumed in another checkout or
    /// move to a worktree, and a search there is no search outside the project.
    pub(crate) fn work_in(&mut self, directory: &str) {
        let holds_it = |project: &&str| {
            directory
                .strip_prefix(project)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '\\']))
        };
        self.place = place_at(self.project().filter(holds_it).unwrap_or(directory));
    }

    /// When a message was written. One that does not say is counted as lost.
    pub(crate) fn time_of(&mut self, message: Json<'_>) -> Option<Timestamp> {
        let at = message.get("timestamp").instant();
        self.has_timestamps |= at.is_some();
        self.untimed_messages += u64::from(at.is_none());
        at
    }

    /// Ends the open task and begins another. `opener` is the host's id for what began it, if it has one.
    pub(crate) fn open(&mut self, at: Timestamp, opener: &str, prompt: &str) {
        self.close();
        self.opened += 1;
        let id = Id::hash(&[self.id.as_str(), &at.unix_millis().to_compact_string(), opener].join(" "));
        let task = Task::new(id, self.id.clone(), Mode::Analytics);
        let task = task.host(self.host).prompt(prompt).max_calls(MAX_STORED_CALLS);
        let start = self.overlaps.get(&self.opened).map_or(at, |overlap| overlap.until.max(at));
        let recorder = Recorder::start(start, task, self.place.clone(), self.options.key.clone());
        let mut draft = Draft::new(recorder, self.opened, start);
        draft.openers.push(mark((at, opener)));
        draft.project.clone_from(&self.project);
        self.current = Some(draft);
    }

    /// Ends the open task at its last sign of work. A prompt that led to nothing was no task.
    pub(crate) fn close(&mut self) {
        if let Some(draft) = self.current.take().filter(|draft| !draft.is_empty()) {
            let older = self.previous.replace(draft);
            self.transcript.tasks.extend(older.map(|draft| draft.finish(self.options)));
        }
    }

    pub(crate) fn task(&mut self) -> Option<&mut Draft> {
        self.current.as_mut()
    }

    /// The open task's last sign of work.
    pub(crate) fn last_work(&self) -> Option<Timestamp> {
        self.current.as_ref().map(|draft| draft.end)
    }

    /// Whether a task is open, and anything has followed what opened it.
    pub(crate) fn has_work(&self) -> bool {
        self.current.as_ref().is_some_and(|draft| !draft.is_empty())
    }

    /// Whether a task is open, and was at work no longer than `gap` before this instant.
    pub(crate) fn worked_within(&self, gap: Millis, at: Timestamp) -> bool {
        self.last_work().is_some_and(|end| at.since(end) <= gap)
    }

    /// Whether the open task is the one that made this call.
    pub(crate) fn is_current(&self, call: CallRef) -> bool {
        self.current.as_ref().is_some_and(|draft| draft.serial == call.task)
    }

    /// Says that the task was still going at this instant.
    pub(crate) fn extend(&mut self, to: Timestamp) {
        if let Some(draft) = &mut self.current {
            draft.extend(to);
        }
    }

    /// Says how the task ends, unless more follows.
    pub(crate) fn set_outcome(&mut self, outcome: Outcome) {
        if let Some(draft) = &mut self.current {
            draft.outcome = outcome;
        }
    }

    /// Notes an event of the agent, or of the subagent that runs inside `parent`.
    pub(crate) fn record(&mut self, parent: Option<CallRef>, at: Timestamp, event: Event<'_>) {
        if let Some(draft) = &mut self.current {
            draft.record(parent, at, event);
            draft.extend(at);
        }
    }

    /// Notes that a call was waiting for the user's approval.
    pub(crate) fn user_wait(&mut self, call: CallRef, from: Timestamp, to: Timestamp) {
        if from < to && self.is_current(call) {
            self.record(None, from, Event::WaitStart);
            self.record(None, to, Event::WaitEnd);
        }
    }

    /// Gives `None` for a call that is counted already.
    pub(crate) fn start_call(&mut self, at: Timestamp, call: &NewCall<'_>) -> Option<CallRef> {
        let draft = self.current.as_mut()?;
        let elsewhere =
            self.overlaps.get(&draft.serial).is_some_and(|overlap| overlap.calls.contains(&call.mark));
        if elsewhere { None } else { draft.start_call(at, call, self.options) }
    }

    pub(crate) fn end_call(&mut self, call: CallRef, result: CallResult<'_>) {
        match (&mut self.current, &mut self.previous) {
            (Some(draft), _) if draft.serial == call.task => {
                draft.end_call(call, &result);
                draft.extend(result.at);
            }
            // The time since its task ended may be idle, so the call counts and that time does not.
            (_, Some(draft)) if draft.serial == call.task => {
                draft.end_call(call, &CallResult { timing: Timing::UpperBound, ..result });
            }
            _ => {}
        }
    }

    pub(crate) fn report(&mut self, path: &Path, cause: impl Into<Cause>) {
        self.transcript.problems.push(ReadError::new(path, cause));
    }

    /// Accounts for what the reading of a file lost.
    pub(crate) fn report_losses(
        &mut self,
        path: &Path,
        records: &Records<impl Read>,
        error: Option<io::Error>,
    ) {
        self.transcript.skipped_lines += records.skipped_lines;
        for &line in &records.long_lines {
            self.report(path, Cause::LongLine(line));
        }
        if let Some(error) = error {
            self.report(path, error);
        }
    }

    pub(crate) fn finish(mut self) -> Transcript {
        self.close();
        self.transcript.tasks.extend(self.previous.take().map(|draft| draft.finish(self.options)));
        if self.has_timestamps {
            self.transcript.skipped_lines += self.untimed_messages;
        } else if self.untimed_messages > 0 {
            self.report(self.path, Cause::NoTimestamps);
        }
        self.transcript
    }
}

/// Stands for a project that the transcript does not name, so that relative paths still lie inside it.
const UNKNOWN_PROJECT: &str = "/project";

fn place_at(project: &str) -> Place {
    home_of(project).into_iter().fold(Place::new(project), Place::home)
}

/// A transcript may come from another machine, so the home directory is taken from the project's path.
fn home_of(project: &str) -> Option<&str> {
    let mut names = project.split(['/', '\\']);
    let depth = match [names.next()?, names.next()?, names.next().unwrap_or_default()] {
        ["", "root", _] => 2,
        [_, "home" | "Users", user] if !user.is_empty() => 3,
        _ => return None,
    };
    Some(project.match_indices(['/', '\\']).nth(depth - 1).map_or(project, |(end, _)| &project[..end]))
}

#[cfg(test)]
mod tests {
    use super::home_of;

    #[test]
    fn the_home_directory_follows_from_the_project() {
        for (project, home) in [
            ("/home/dev/shop", Some("/home/dev")),
            ("/Users/dev", Some("/Users/dev")),
            ("/root/shop/api", Some("/root")),
            (r"C:\Users\dev\shop", Some(r"C:\Users\dev")),
            ("/srv/home/shop", None),
            ("/home", None),
        ] {
            assert_eq!(home_of(project), home, "{project}");
        }
    }
}
