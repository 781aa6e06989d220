//! What to change, ranked as `tooltime advise` ranks it. Nothing here applies a change.

use jiff::tz::TimeZone;
use tooltime_advice::{Advice, Facts, Options, Task, advise};
use tooltime_library::settings::Settings;
use tooltime_report::Entry;

use crate::worker::Worker;

pub(super) fn ranking(entries: &[Entry], facts: &Facts, worker: &Worker) -> Advice {
    let elsewhere = worker.library.elsewhere();
    // A change's id follows from its project's key, which must be the one that `tooltime apply` knows.
    let project = elsewhere.map_or(worker.shared.project.key(), |elsewhere| {
        elsewhere.project.key()
    });
    let tasks: Vec<Task<'_>> = entries
        .iter()
        .map(
            |Entry {
                 trace, directory, ..
             }| {
                let asked = elsewhere.and_then(|elsewhere| elsewhere.asked.of(trace));
                Task::new(trace)
                    .project(Some(project.as_str()))
                    .directory(directory.as_deref())
                    .commands(asked)
            },
        )
        .collect();
    let mut options = Options::default();
    options.time_zone = TimeZone::system();
    advise(&tasks, |_| facts.clone(), &options)
}

/// What the user's settings already say. The program names any file that cannot be read.
pub(super) fn facts(worker: &Worker) -> Facts {
    let (Some(environment), Some(elsewhere)) =
        (&worker.shared.setup.transcripts, worker.library.elsewhere())
    else {
        return Facts::default();
    };
    Settings::new(environment).facts(elsewhere.project.root(), worker.library.entries(), drop)
}
