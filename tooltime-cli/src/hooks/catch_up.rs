//! The half that the host does not wait for: it stores and exports the tasks that are over.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tooltime_core::{Id, Millis, Mode, Origin, TaskTrace, Timestamp};
use tooltime_history::{HistoryTask, Options};

use crate::hooks::context::{Context, now};
use crate::hooks::event::Name;
use crate::hooks::hosts::Host;
use crate::hooks::journal::{Journal, Setting};
use crate::hooks::progress::{Progress, digest};
use crate::hooks::status::{self, Step};
use crate::hooks::{files, summary};

/// A host writes a task's last records only after its Stop hooks, and not at once.
const QUIET: Duration = Duration::from_millis(300);
const MAX_WAITS_FOR_QUIET: u32 = 10;
/// A journal lasts as long as its tasks. Without it, a resumed conversation would get its rules again.
const MIN_JOURNAL_DAYS: u32 = 365;

/// What a hook hands over. It has no `Debug`, since it holds paths.
#[derive(Serialize, Deserialize)]
pub(crate) struct Job {
    pub event: Name,
    pub at: Timestamp,
    pub session: Id,
    pub transcript: Option<PathBuf>,
    pub directory: PathBuf,
}

/// A task that is over, with its mode, arm and rules.
struct Finished {
    trace: TaskTrace,
    /// False for a task that ran before the hooks were there, when nobody had agreed to send it.
    may_be_exported: bool,
}

pub(crate) fn run(host: &Host, job: &Job) {
    let Some(context) = Context::in_directory(&job.directory) else { return };
    // Reading anything but a regular file might never end.
    if let Some(transcript) = job.transcript.as_deref().filter(|path| path.is_file()) {
        if !matches!(job.event, Name::SessionStart | Name::UserPromptSubmit) {
            wait_until_quiet(transcript);
        }
        if let Err(error) = take_in(host, job, transcript, &context) {
            status::note(&context, host, Step::Store, Err(error.kind().to_string()));
        }
    }
    if job.event == Name::SessionStart {
        tidy(&context);
    }
    if context.config.mode() == Mode::Coach {
        let _ = summary::refresh(&context);
    }
}

fn wait_until_quiet(transcript: &Path) {
    let length = || transcript.metadata().map(|file| file.len()).ok();
    for _ in 0..MAX_WAITS_FOR_QUIET {
        let before = length();
        std::thread::sleep(QUIET);
        if length() == before {
            return;
        }
    }
}

fn take_in(host: &Host, job: &Job, transcript: &Path, here: &Context) -> io::Result<()> {
    let lock = files::lock(&here.files.of_session(&job.session, "lock"))?;
    let progress_file = here.files.of_session(&job.session, "progress");
    let mut progress: Progress = files::read(&progress_file).unwrap_or_default();

    let options = Options::new(tooltime_host::process_key())
        .thresholds(here.config.thresholds())
        .max_calls(here.config.max_calls_per_task());
    let (history, bookmark) = tooltime_history::read_from(transcript, progress.bookmark, &options);

    // The agent may have changed directory, and a task belongs where its session began.
    let began_in = history.tasks.iter().find_map(|task| task.project.as_deref()).map(Path::new);
    let began_in = began_in.filter(|directory| directory.is_absolute()).and_then(Context::in_directory);
    let context = began_in.as_ref().unwrap_or(here);

    let journal = Journal::read(&context.files.of_session(&job.session, "journal"));
    let tasks = finished(history.tasks, job, &journal);
    let changed = store(host, &tasks, &mut progress, context);
    if changed.is_some() {
        progress.bookmark = bookmark;
    }
    let mut unsent = Vec::new();
    for task in &tasks {
        if progress.offered.insert(task.trace.task_id.clone()) && task.may_be_exported {
            unsent.push(&task.trace);
        }
    }
    // Saved before anything is sent, so that a crash can lose an envelope and never repeat one.
    files::replace(&progress_file, &progress)?;
    drop(lock);

    let summarised = summary::add(context, &changed.unwrap_or_default());
    if !unsent.is_empty() && context.may_export(&[&job.directory, context.environment.directory()]) {
        for trace in unsent {
            status::note(context, host, Step::Export, context.config.export(trace, now()).map(drop));
        }
    }
    summarised
}

fn finished(tasks: Vec<HistoryTask>, job: &Job, journal: &Journal) -> Vec<Finished> {
    let has_just_stopped = matches!(job.event, Name::Stop | Name::StopFailure | Name::Interrupt);
    let count = tasks.len();
    let running =
        tasks.iter().rfind(|task| task.trace.origin != Origin::Background).filter(|task| !task.is_over);
    let running_since = running.map(|task| task.trace.started_at);
    let mut finished = Vec::new();
    for (number, task) in (1..).zip(tasks) {
        // A session that ends cuts off whatever was under way.
        let is_cut_off = job.event == Name::SessionEnd && task.trace.started_at < job.at;
        // A subagent looks like a task of its own until its caller has the result.
        let may_be_inner = running_since.is_some_and(|since| since <= task.trace.started_at);
        if (!task.is_over || may_be_inner) && !is_cut_off {
            continue;
        }
        let mut trace = task.trace;
        let known = journal.setting_of(&trace);
        // What a fork holds from before its start are copies of another session's tasks.
        if known.is_none() && journal.is_fork() {
            continue;
        }
        let may_be_exported = known.is_some() || (has_just_stopped && number == count);
        known.unwrap_or(&Setting::UNCOACHED).mark(&mut trace);
        if trace.mode != Mode::Off {
            finished.push(Finished { trace, may_be_exported });
        }
    }
    finished
}

/// Stores the tasks that are new or have grown, and returns them. `None` means that they must be read again.
fn store<'a>(
    host: &Host,
    tasks: &'a [Finished],
    progress: &mut Progress,
    context: &Context,
) -> Option<Vec<&'a TaskTrace>> {
    let mut writer = context.home.store().project(context.project().key().clone()).shared_writer();
    let (mut digests, mut changed) = (BTreeMap::new(), Vec::new());
    for Finished { trace, .. } in tasks {
        let digest = digest(trace);
        if progress.stored.get(&trace.task_id) != Some(&digest) {
            if let Err(error) = writer.append(trace) {
                status::note(context, host, Step::Store, Err(error.kind().to_string()));
                progress.stored.append(&mut digests);
                return None;
            }
            changed.push(trace);
        }
        digests.insert(trace.task_id.clone(), digest);
    }
    if !changed.is_empty() {
        status::note(context, host, Step::Store, Ok(()));
    }
    progress.stored = digests;
    Some(changed)
}

fn tidy(context: &Context) {
    let project = context.home.store().project(context.project().key().clone());
    context.config.apply_retention(&project, now());
    let days = context.config.retention_days().max(MIN_JOURNAL_DAYS);
    context.files.delete_before(now() - Millis::from_days(days));
}
