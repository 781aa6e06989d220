//! The half that the host does not wait for: it stores and exports the tasks that are over.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tooltime_agents::{Hooked, ReadOptions};
use tooltime_core::{Id, Millis, Mode, Origin, TaskRecord, TaskTrace, Timestamp};
use tooltime_library::notes::{self, Journal, Note};

use crate::hooks::context::{HookContext, now};
use crate::hooks::event::Name;
use crate::hooks::progress::{Progress, digest};
use crate::hooks::status::{self, Duty};
use crate::hooks::summary;
use crate::hooks::witness::Witness;

/// A host writes a task's last records only after its Stop hooks, and not at once.
const QUIET: Duration = Duration::from_millis(300);
const MAX_WAITS_FOR_QUIET: u32 = 10;

/// What a hook hands over. It has no `Debug`, since it holds paths.
#[derive(Serialize, Deserialize)]
pub(crate) struct Job {
    pub event: Name,
    pub at: Timestamp,
    pub session: Id,
    pub transcript: Option<PathBuf>,
    /// Where the session began, and where it is now.
    pub directories: Vec<PathBuf>,
}

/// A task that is over, with its mode, arm and rules.
struct Finished {
    trace: TaskTrace,
    /// Whether the user's consent to Remote Export has held since it began.
    has_consent: bool,
}

pub(crate) fn run(host: Hooked, job: &Job) {
    let Some(context) = HookContext::in_directories(&job.directories) else {
        return;
    };
    // Reading anything but a regular file might never end.
    if let Some(transcript) = job.transcript.as_deref().filter(|path| path.is_file()) {
        if !matches!(job.event, Name::SessionStart | Name::UserPromptSubmit) {
            wait_until_quiet(transcript);
        }
        if let Err(error) = take_in(host, job, transcript, &context) {
            status::note(&context, host, Duty::Store, Err(error.kind().to_string()));
        }
    }
    if job.event == Name::SessionStart {
        apply_retention(&context);
    }
    if context.mode() == Mode::Coach {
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

fn take_in(host: Hooked, job: &Job, transcript: &Path, here: &HookContext) -> io::Result<()> {
    let lock = notes::lock(&here.notes.of_session(&job.session, "lock"))?;
    let progress_file = here.notes.of_session(&job.session, "progress");
    let mut progress: Progress = notes::read(&progress_file).unwrap_or_default();

    let mut options = ReadOptions::new(tooltime_library::process_key());
    options.thresholds = here.config.thresholds();
    let (history, mut bookmark) =
        tooltime_agents::read_from(transcript, &progress.bookmark, &options);

    // A task belongs where its session began. The config is read again too, since the waiting took time.
    let began_in = history
        .tasks
        .iter()
        .find_map(|task| task.directory.as_deref())
        .map(PathBuf::from);
    let began_in = began_in.filter(|directory| directory.is_absolute());
    let directories: Vec<_> = began_in
        .into_iter()
        .chain(job.directories.clone())
        .collect();
    let Some(context) =
        &HookContext::in_directories(&directories).filter(|it| it.mode() != Mode::Off)
    else {
        return Ok(());
    };

    let first_start = history
        .tasks
        .first()
        .map_or(job.at, |task| task.trace.started_at);
    let journal = Journal::read(&context.notes.journal(&job.session)).notes_from(first_start);
    // Nothing is kept of a task that was off, not even how long its calls took.
    if journal.iter().any(Note::is_off) {
        bookmark.forget_times();
    }
    let over = tasks_over(&history.tasks, job);
    let tasks = witnessed(&over, &history.tasks, &journal, context);
    let changed = store(host, &tasks, &mut progress, context);

    let is_due =
        |task: &&Finished| task.has_consent && !progress.offered.contains(&task.trace.task_id);
    let unsent: Vec<&TaskTrace> = tasks
        .iter()
        .filter(is_due)
        .map(|task| &task.trace)
        .collect();
    // None is ever taken out, so that a transcript that is read again from its start sends nothing twice.
    progress
        .offered
        .extend(over.iter().map(|task| task.task_id.clone()));
    if changed.is_some() {
        progress.bookmark = bookmark;
    }
    // Saved before anything is sent, so that a crash can lose an envelope and never repeat one.
    notes::replace(&progress_file, &progress)?;
    drop(lock);

    let summarised = summary::add(context, &changed.unwrap_or_default());
    export(host, &unsent, context);
    summarised
}

fn tasks_over<'a>(tasks: &'a [TaskRecord], job: &Job) -> Vec<&'a TaskTrace> {
    let running = tasks
        .iter()
        .rfind(|task| task.trace.origin != Origin::Background)
        .filter(|task| !task.is_over);
    let is_over = |task: &&TaskRecord| {
        // A session that ends cuts off whatever was under way.
        let is_cut_off = job.event == Name::SessionEnd && task.trace.started_at < job.at;
        // A subagent looks like a task of its own until its caller has the result.
        let may_be_inner =
            running.is_some_and(|running| running.trace.started_at <= task.trace.started_at);
        (task.is_over && !may_be_inner) || is_cut_off
    };
    tasks
        .iter()
        .filter(is_over)
        .map(|task| &task.trace)
        .collect()
}

/// Those of the tasks that the journal shows not to have been off.
fn witnessed(
    over: &[&TaskTrace],
    all: &[TaskRecord],
    journal: &[Note],
    context: &HookContext,
) -> Vec<Finished> {
    let mut all: Vec<&TaskTrace> = all.iter().map(|task| &task.trace).collect();
    all.sort_by_key(|task| task.started_at);
    let mut finished = Vec::new();
    for &task in over {
        let Some(witness) = Witness::of(task, &all, journal) else {
            continue;
        };
        let mut trace = task.clone();
        witness.setting().mark(&mut trace);
        trace.keep_first_calls(context.config.max_calls_per_task());
        let has_consent = context
            .consent()
            .is_some_and(|revision| witness.had_consent(revision));
        finished.push(Finished { trace, has_consent });
    }
    finished
}

fn export(host: Hooked, tasks: &[&TaskTrace], context: &HookContext) {
    for task in tasks {
        // `status` says why an exporter cannot start.
        let Some(Ok(exporter)) = context.config.exporter() else {
            return;
        };
        status::note(
            context,
            host,
            Duty::Export,
            exporter.sender.send_and_wait(task, now()),
        );
    }
}

/// Stores the tasks that are new or have grown, and returns them. `None` means that they must be read again.
fn store<'a>(
    host: Hooked,
    tasks: &'a [Finished],
    progress: &mut Progress,
    context: &HookContext,
) -> Option<Vec<&'a TaskTrace>> {
    let project = context.project();
    let folder = context.home.store().project(project.checkout_key().clone());
    let mut writer = folder.shared_writer();
    let (mut digests, mut changed) = (BTreeMap::new(), Vec::new());
    for Finished { trace, .. } in tasks {
        let digest = digest(trace);
        if progress.stored.get(&trace.task_id) != Some(&digest) {
            if let Err(error) = writer.append(trace) {
                status::note(context, host, Duty::Store, Err(error.kind().to_string()));
                progress.stored.append(&mut digests);
                return None;
            }
            changed.push(trace);
        }
        digests.insert(trace.task_id.clone(), digest);
    }
    if !changed.is_empty() {
        let noted = context
            .notes
            .set_project_of(project.checkout_key(), project.key());
        status::note(
            context,
            host,
            Duty::Store,
            noted.map_err(|error| error.kind().to_string()),
        );
    }
    progress.stored = digests;
    Some(changed)
}

fn apply_retention(context: &HookContext) {
    if let Some(days) = context
        .config
        .deletes_after_days()
        .filter(|_| context.mode() != Mode::Off)
    {
        let project = context
            .home
            .store()
            .project(context.project().checkout_key().clone());
        project.expire(Millis::from_days(days), now());
    }
}
