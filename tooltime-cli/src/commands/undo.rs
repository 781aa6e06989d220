//! `tooltime undo`.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, bail};
use jiff::tz::TimeZone;
use tooltime_analysis::advice::Applied;
use tooltime_core::Id;
use tooltime_core::format::local;
use tooltime_library::settings::Settings;
use tooltime_library::{Environment, Project};

use super::Context;
use super::apply::{Consent, all_projects, parse_id, say};
use crate::args::Paths;
use crate::collect::{Depth, Request, environment, settings};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Ids of applied changes. With none, they are listed
    #[arg(value_name = "ID", value_parser = parse_id)]
    ids: Vec<String>,
    #[command(flatten)]
    consent: Consent,
}

pub(super) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let settings = settings()?;
    let applied = settings.applied()?;
    if args.ids.is_empty() {
        return list(&applied);
    }
    if let Some(id) = args
        .ids
        .iter()
        .find(|&id| applied.iter().all(|change| change.id != *id))
    {
        bail!("no applied change has the id {id}. `tooltime undo` lists those that can be undone");
    }
    let newest_first = applied
        .iter()
        .rev()
        .filter(|change| args.ids.contains(&change.id));
    for (index, change) in newest_first.enumerate() {
        if index > 0 {
            say("")?;
        }
        if let Err(error) = undo(change, &settings, &args.consent, context) {
            context
                .diagnostics
                .error(format_args!("{} was not undone: {error:#}", change.id));
        }
    }
    Ok(())
}

fn list(applied: &[Applied]) -> anyhow::Result<()> {
    if applied.is_empty() {
        return Ok(say("No change is applied.")?);
    }
    let here = Project::here(&environment()?);
    for change in applied {
        let date = local(change.applied_at, &TimeZone::system()).date();
        let place = if change.reaches(Some(here.key())) {
            ""
        } else {
            " (in another project)"
        };
        say(&format!("{}  {date}  {}{place}", change.id, change.title))?;
    }
    Ok(say("`tooltime undo ID` takes one out.")?)
}

fn undo(
    change: &Applied,
    settings: &Settings,
    consent: &Consent,
    context: &Context,
) -> anyhow::Result<()> {
    let id = &change.id;
    let root = root_of(
        change.project.as_ref().context("it has no project")?,
        context,
    )?;
    let plan = consent.take_turn(settings).plan_undo(&root, id)?;
    say(&format!("Undoing: {}.", change.title))?;
    if plan.is_empty() {
        // The lines may only be on another branch, and without the record they could never be undone.
        let note = "No file would change. Once the change is forgotten, `undo` and `compare` no longer know it.";
        if consent.write(plan, &[note], &format!("Forget {id}?"))? {
            say(&format!(
                "No file was changed, and {id} no longer counts as applied."
            ))?;
        }
        return Ok(());
    }
    say("")?;
    if consent.write(plan, &[], &format!("Undo {id}?"))? {
        say("Undone.")?;
    }
    Ok(())
}

/// The record has only the project's key, so its folder is the current one or comes from the history.
pub(super) fn root_of(key: &Id, context: &Context) -> anyhow::Result<PathBuf> {
    let here = Project::here(&environment()?);
    if here.key() == key {
        return Ok(here.root().into());
    }
    // A project that has moved has another key, so only the user can tell where it is.
    if let Some(folder) = context
        .filters
        .project
        .as_ref()
        .map(Path::new)
        .filter(|folder| folder.is_dir())
    {
        return Ok(
            Project::here(&Environment::of_process(std::path::absolute(folder)?))
                .root()
                .into(),
        );
    }
    let everywhere = all_projects(context);
    let ((), found) = Request::new(&Paths::default(), &everywhere, Depth::Traces)?.add_up(|| ());
    let root = found
        .projects
        .get(key)
        .map(Project::root)
        .filter(|root| root.is_dir());
    root.map(PathBuf::from).context(
        "its project was not found. Give the folder where that is now, as in --project ~/shop",
    )
}
