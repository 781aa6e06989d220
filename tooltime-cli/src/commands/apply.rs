//! `tooltime apply`.

mod consent;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context as _, bail, ensure};
use tooltime_agents::checkout_of;
use tooltime_analysis::BeforeAfter;
use tooltime_analysis::advice::{Applied, Change, Kind};
use tooltime_core::{Mode, TaskRecord};

use tooltime_library::collect::{Query, list};
use tooltime_library::settings::Settings;
use tooltime_library::{Environment, Project};

pub(super) use self::consent::{Consent, say};
use super::Context;
use crate::args::Paths;
use crate::collect::{Depth, Request, environment, settings};
use crate::diagnostics::Diagnostics;
use crate::hooks;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Ids from `tooltime advise`
    #[arg(value_name = "ID", required = true, value_parser = parse_id)]
    ids: Vec<String>,
    #[command(flatten)]
    consent: Consent,
}

/// A change that `advise` lists, and the root of its project.
struct Offer {
    change: Change,
    root: Option<PathBuf>,
}

pub(super) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let settings = settings()?;
    let applied = settings.applied()?;
    let is_offered =
        |offers: &[Offer], id: &String| offers.iter().any(|offer| offer.change.id == *id);
    let mut offers = list_offers(context)?;
    if !context.filters.all && !args.ids.iter().all(|id| is_offered(&offers, id)) {
        offers.extend(list_offers(&all_projects(context))?);
    }

    // A slip in the last id should not leave the first ones applied.
    for id in &args.ids {
        ensure!(
            is_offered(&offers, id) || applied.iter().any(|change| change.id == *id),
            "no change has the id {id}. `tooltime advise` lists them; if you gave it --since, --until or \
             --host, give `apply` the same"
        );
    }
    for (index, id) in args.ids.iter().enumerate() {
        if index > 0 {
            say("")?;
        }
        let outcome = match offers.iter().find(|offer| offer.change.id == *id) {
            Some(offer) => apply(offer, &settings, &args.consent, context),
            None => complete(id, &applied, &settings, context),
        };
        if let Err(error) = outcome {
            context
                .diagnostics
                .error(format_args!("{id} was not applied: {error:#}"));
        }
    }
    Ok(())
}

fn list_offers(context: &Context) -> anyhow::Result<Vec<Offer>> {
    let mut request = Request::new(&Paths::default(), context, Depth::Traces)?;
    request.view.options.project_names = true;
    let (adviser, found) = request.add_up(request.advisers());
    let offer = |change: Change| {
        let project = change
            .project
            .as_ref()
            .and_then(|key| found.projects.get(key));
        Offer {
            root: project.map(|project| project.root().into()),
            change,
        }
    };
    let changes = request.advice(adviser, &found).changes.into_iter();
    Ok(changes
        .filter(|change| change.kind != Kind::Undo)
        .map(offer)
        .collect())
}

fn apply(
    Offer { change, root }: &Offer,
    settings: &Settings,
    consent: &Consent,
    context: &Context,
) -> anyhow::Result<()> {
    let id = &change.id;
    let Some(action) = &change.action else {
        bail!(
            "only you can make this change. {}",
            change.how.as_deref().unwrap_or(&change.title)
        );
    };
    let root = root.as_ref().filter(|root| root.is_dir());
    let (root, record) = root
        .zip(change.applied(SystemTime::now().into()).pop())
        .context("its project's folder is not on this machine, or has moved")?;
    let plan = consent
        .take_turn(settings)
        .plan_apply(root, action, record.clone())?;
    if plan.is_empty() {
        return Ok(say(&format!(
            "Your settings already have {id}, so nothing was changed."
        ))?);
    }

    say(&format!("{}. {}", change.headline(), change.evidence))?;
    say("")?;
    let mut notes = vec![change.gives_up.as_str()];
    if change.kind == Kind::Guidance && is_in_other_checkout(root)? {
        notes.push("This is the main checkout. Your worktree gets the lines once you commit and merge them.");
    }
    if consent.write(plan, &notes, &format!("Apply {id}?"))? {
        keep_baseline(root, &record, settings, context);
        say("Applied. `tooltime compare` will say what it won back.")?;
        say(&format!("To take it out: tooltime undo {id}"))?;
    }
    Ok(())
}

/// A change of release 1.1, or of a command that was killed, has no baseline yet.
fn complete(
    id: &str,
    applied: &[Applied],
    settings: &Settings,
    context: &Context,
) -> anyhow::Result<()> {
    say(&format!(
        "{id} is already applied, so nothing was changed in your settings."
    ))?;
    if let Some(change) = applied.iter().find(|change| change.id == id)
        && !settings.baseline(id).exists()
        && let Some(project) = &change.project
        && let Ok(root) = super::undo::root_of(project, context)
    {
        keep_baseline(&root, change, settings, context);
    }
    Ok(())
}

/// Keeps the tasks that the change will be judged against, whatever filters chose it. Off Mode stores none.
fn keep_baseline(root: &Path, change: &Applied, settings: &Settings, context: &Context) {
    let environment = Environment::of_process(root);
    let config = hooks::config(&environment);
    if config.mode(None).mode == Mode::Off {
        return;
    }
    let query = Query {
        thresholds: config.thresholds(),
        ..Query::default()
    };
    let (records, _) = list(&environment, &query, |_, _| {});
    let tasks: Vec<TaskRecord> = BeforeAfter::baseline(&records, change)
        .into_iter()
        .cloned()
        .collect();
    if !tasks.is_empty()
        && let Err(error) = settings.keep_baseline(&change.id, &tasks)
    {
        context.diagnostics.note(format_args!(
            "the tasks to compare it with were not kept: {error}"
        ));
    }
}

/// Whether the user is in a linked worktree of the project whose root this is.
fn is_in_other_checkout(root: &Path) -> anyhow::Result<bool> {
    let environment = environment()?;
    let checkout = checkout_of(environment.directory());
    Ok(Project::here(&environment).root() == root
        && checkout.is_some_and(|checkout| checkout != root))
}

/// The same choice of tasks in every project, since an id may come from `advise --all`.
pub(super) fn all_projects(Context { filters, .. }: &Context) -> Context {
    Context {
        filters: filters.in_all_projects(),
        diagnostics: Diagnostics::default(),
    }
}

pub(super) fn parse_id(text: &str) -> Result<String, &'static str> {
    let id = text.trim().to_ascii_lowercase();
    let is_hex = !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_hex {
        Ok(id)
    } else {
        Err("an id is hex digits from `tooltime advise`, such as 3fa2c1")
    }
}
