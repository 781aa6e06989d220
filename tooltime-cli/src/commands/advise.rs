//! `tooltime advise`.

use std::collections::BTreeSet;

use jiff::tz::TimeZone;
use tooltime_advice::{Advice, Facts, Options, Task, advise, replay};
use tooltime_report::advice_text;

use super::Context;
use crate::args::{FORMAT, Paths, TextOrJson};
use crate::collect::{Collection, Depth};
use crate::output::{json, screen, text};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    paths: Paths,
    #[arg(long, value_enum, default_value_t, help = FORMAT)]
    format: TextOrJson,
    /// Choose changes from the first half of each project's time, and print what they save in the second
    #[arg(long, hide = true)]
    replay: bool,
}

pub(super) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let collection = Collection::read(&args.paths, context, Depth::Traces)?;
    if args.replay {
        return Ok(json(&replay(&tasks(&collection, false)))?);
    }
    // JSON gets shared, so it names projects by key.
    let advice = ranking(&collection, context, args.format == TextOrJson::Text);
    let period = match (&context.filters.since, context.filters.all) {
        (Some(_), _) => "that period",
        (None, true) => "each project's last 30 days of work",
        (None, false) => "the last 30 days of work",
    };
    match args.format {
        TextOrJson::Json => json(&advice)?,
        TextOrJson::Text => text(&advice_text(&advice, period, &collection.options, screen()))?,
    }
    Ok(())
}

/// The one ranking that the report, `advise` and `apply` share.
pub(super) fn ranking(collection: &Collection, context: &Context, name_projects: bool) -> Advice {
    let mut options = Options::default();
    options.time_zone = TimeZone::system();
    options.also_project.clone_from(&collection.here);
    if context.filters.since.is_some() {
        options.window = None;
    }
    let settings = super::apply::settings().inspect_err(|error| context.diagnostics.note(error));
    // The user's own settings are read for every project, and a fault in them is told once.
    let mut problems = BTreeSet::new();
    let facts = |key: &str| match (&settings, collection.projects.get(key)) {
        (Ok(settings), Some(project)) => {
            let tasks = collection
                .entries
                .iter()
                .filter(|entry| entry.project.as_deref() == Some(key));
            settings.facts(project.root(), tasks, |error| {
                problems.extend([error.to_string()])
            })
        }
        _ => Facts::default(),
    };
    let advice = advise(&tasks(collection, name_projects), facts, &options);
    for problem in problems {
        context.diagnostics.note(problem);
    }
    advice
}

fn tasks(collection: &Collection, name_projects: bool) -> Vec<Task<'_>> {
    let mut tasks = Vec::with_capacity(collection.entries.len());
    for entry in &collection.entries {
        let task = Task::new(&entry.trace)
            .project(entry.project.as_deref())
            .name(entry.project_name.as_deref().filter(|_| name_projects))
            .directory(entry.directory.as_deref())
            .commands(collection.asked.of(&entry.trace));
        tasks.push(task);
    }
    tasks
}
