//! `tooltime undo`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use jiff::tz::TimeZone;
use tooltime_analysis::advice::{Applied, Kind};
use tooltime_core::Id;
use tooltime_core::format::{count, local};
use tooltime_library::collect::clones_called;
use tooltime_library::settings::Settings;
use tooltime_library::{Environment, Project};

use super::Context;
use super::apply::{Consent, all_projects, parse_id, say, with_roots};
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
    let changes = by_change(&applied);
    if args.ids.is_empty() {
        return list(&changes);
    }
    if let Some(id) = args
        .ids
        .iter()
        .find(|&id| applied.iter().all(|change| change.id != *id))
    {
        bail!("no applied change has the id {id}. `tooltime undo` lists those that can be undone");
    }
    let newest_first = changes
        .iter()
        .rev()
        .filter(|records| args.ids.contains(&records[0].id));
    for (index, records) in newest_first.enumerate() {
        if index > 0 {
            say("")?;
        }
        if let Err(error) = undo(records, &settings, &args.consent, context) {
            context
                .diagnostics
                .error(format_args!("{} was not undone: {error:#}", records[0].id));
        }
    }
    Ok(())
}

/// The records of each change, of which there is one for each of its projects. The oldest change comes first.
fn by_change(applied: &[Applied]) -> Vec<Vec<Applied>> {
    let mut changes: Vec<Vec<Applied>> = Vec::new();
    for record in applied {
        match changes
            .iter_mut()
            .find(|records| records[0].id == record.id)
        {
            Some(records) => records.push(record.clone()),
            None => changes.push(vec![record.clone()]),
        }
    }
    changes
}

fn list(changes: &[Vec<Applied>]) -> anyhow::Result<()> {
    if changes.is_empty() {
        return Ok(say("No change is applied.")?);
    }
    let here = Project::here(&environment()?);
    for records in changes {
        let change = &records[0];
        let date = local(change.applied_at, &TimeZone::system()).date();
        let is_here = records
            .iter()
            .any(|it| it.reaches(Some(here.checkout_key())));
        let place = match (records.len(), is_here) {
            _ if change.project.is_none() => " (in all projects)".into(),
            (1, true) => String::new(),
            (1, false) => " (in another project or clone)".into(),
            (all, true) => format!(" (here and in {})", count(all as u64 - 1, "other project")),
            (all, false) => format!(" (in {all} other projects)"),
        };
        say(&format!("{}  {date}  {}{place}", change.id, change.title))?;
    }
    Ok(say("`tooltime undo ID` takes one out.")?)
}

fn undo(
    records: &[Applied],
    settings: &Settings,
    consent: &Consent,
    context: &Context,
) -> anyhow::Result<()> {
    const WHERE: &str = "Give the folder where that is now, as in --project ~/shop";
    let change = &records[0];
    let id = &change.id;
    let mut notes = Vec::new();
    let plan = if change.project.is_none() {
        consent.take_turn(settings).plan_unset(id)?
    } else {
        let roots = roots_of(records, settings, context)?;
        let mut projects = with_roots(records, &roots);
        ensure!(!projects.is_empty(), "its project was not found. {WHERE}");
        let absent = records.len() - projects.len();
        if let Some(word) = &context.filters.project {
            keep_to_named(&mut projects, word, context)?;
        }
        let has_moved = |(root, record): &(&Path, Applied)| {
            !record.reaches(Some(project_at(root).checkout_key()))
        };
        if projects.iter().any(has_moved) {
            notes.push(
                "It was applied at another path, so the project is taken to have moved here."
                    .into(),
            );
        }
        if absent > 0 {
            let projects = count(absent as u64, "project");
            notes.push(format!(
                "It stays applied in {projects} whose folder was not found. {WHERE}."
            ));
        }
        consent.take_turn(settings).plan_undo(&projects)?
    };
    let mut notes = Vec::from_iter(notes.iter().map(String::as_str));

    say(&format!("Undoing: {}.", change.title))?;
    if plan.is_empty() {
        // The lines may only be on another branch, and without the record they could never be undone.
        notes.push("No file would change. Once the change is forgotten, `undo` and `compare` no longer know it.");
        if consent.write(plan, &notes, &format!("Forget {id}?"))? {
            let is_gone = settings.applied()?.iter().all(|record| record.id != *id);
            let place = if is_gone { "" } else { " there" };
            say(&format!(
                "No file was changed, and {id} no longer counts as applied{place}."
            ))?;
        }
        return Ok(());
    }
    say("")?;
    if consent.write(plan, &notes, &format!("Undo {id}?"))? {
        say("Undone.")?;
    }
    Ok(())
}

/// Drops the clones that `--project` does not mean, and refuses a word that means none of the change's projects.
fn keep_to_named(
    projects: &mut Vec<(&Path, Applied)>,
    word: &str,
    context: &Context,
) -> anyhow::Result<()> {
    let given = given_project(context)?;
    let is_by_path = given.is_some();
    let named = match given {
        Some(by_path) => vec![by_path],
        None => clones_called(&environment()?, word),
    };
    let is_other = |root: &Path| {
        !named.contains(&project_at(root)) && named.iter().any(|it| is_other_clone(root, it))
    };
    let is_meant = |root: &Path| project_at(root).answers_to(word) || is_other(root);
    ensure!(
        is_by_path || projects.iter().any(|(root, _)| is_meant(root)),
        "it is not applied in a project or folder of that name"
    );
    projects.retain(|(root, _)| !is_other(root));
    ensure!(
        !projects.is_empty(),
        "it is applied in another clone of that project, and not in this one"
    );
    Ok(())
}

/// A record has only its checkout's key, so the folder is the current one, the given one, or comes from the history.
pub(super) fn roots_of(
    records: &[Applied],
    settings: &Settings,
    context: &Context,
) -> anyhow::Result<BTreeMap<Id, PathBuf>> {
    let mut missing: Vec<&Applied> = records.iter().filter(|it| it.project.is_some()).collect();
    let mut roots = BTreeMap::new();
    let given = given_project(context)?;
    // A project that has moved has another key, so only the user can tell where it is. That takes a path, never a name.
    let moved = given.as_ref().filter(|it| {
        let is_its = |record: &Applied| record.project.as_ref() == Some(it.checkout_key());
        !records.iter().any(is_its)
    });
    // Something else may be at its old path by now. But guidance gets committed, so a clone there may only be on another branch.
    let has_left = |record: &Applied, root: &Path| {
        moved.is_some_and(|new| {
            settings.is_written_in(record, new.root())
                && !settings.is_written_in(record, root)
                && !(record.kind == Kind::Guidance && is_other_clone(root, new))
        })
    };
    let mut place = |missing: &mut Vec<&Applied>, key: &Id, root: &Path| {
        let index = missing
            .iter()
            .position(|it| it.project.as_ref() == Some(key) && !has_left(it, root));
        if let Some(index) = index {
            missing.remove(index);
            roots.insert(key.clone(), root.to_owned());
        }
    };
    for project in given.iter().chain([&Project::here(&environment()?)]) {
        place(&mut missing, project.checkout_key(), project.root());
    }
    if !missing.is_empty() {
        let everywhere = all_projects(context);
        let ((), found) =
            Request::new(&Paths::default(), &everywhere, Depth::Traces)?.add_up(|| ());
        for project in found.checkouts.values().filter(|it| it.is_on_disk()) {
            place(&mut missing, project.checkout_key(), project.root());
        }
    }
    if let Some(moved) = moved {
        let fits = missing
            .iter()
            .find(|it| settings.is_written_in(it, moved.root()));
        let key = fits.or(missing.first()).and_then(|it| it.project.clone());
        roots.extend(key.map(|key| (key, moved.root().into())));
    }
    Ok(roots)
}

fn project_at(root: &Path) -> Project {
    Project::here(&Environment::of_process(root))
}

fn is_other_clone(root: &Path, of: &Project) -> bool {
    let project = project_at(root);
    project.key() == of.key() && project.checkout_key() != of.checkout_key()
}

/// The project at the path that `--project` gives, unless that is a name.
fn given_project(context: &Context) -> anyhow::Result<Option<Project>> {
    let word = context.filters.project.as_deref();
    let Some(word) = word.filter(|word| Path::new(word).is_dir()) else {
        return Ok(None);
    };
    let project = project_at(&std::path::absolute(word)?);
    // A repository often has a subfolder that is called as some project is, so a bare word must be the root itself.
    let is_path = Project::is_spelled_as_path(word) || project.is_in_folder(word);
    Ok(is_path.then_some(project))
}
