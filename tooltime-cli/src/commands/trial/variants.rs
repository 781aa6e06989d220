//! The variants that the flags ask for.

use anyhow::{Context as _, bail, ensure};
use tooltime_agents::Hooked;
use tooltime_agents::headless::CommandLine;
use tooltime_analysis::Coaching;
use tooltime_analysis::advice::{Action, Change};
use tooltime_core::format::count;
use tooltime_core::{Agent, Lever, Mode};
use tooltime_library::config::{Config, Sources};
use tooltime_trial::{Checkout, Commit, SetUp};

use super::Args;
use super::secrets::line_without_secrets;
use super::task::{TaskSource, project_request};
use crate::collect::environment;
use crate::commands::findings::report_for_coaching;
use crate::commands::{Context, apply};

/// Each has a column in the answer, and makes the others' verdicts harder to reach.
const MOST_VARIANTS: usize = 6;

/// The baseline comes first.
pub(super) fn set_ups(
    args: &Args,
    task: &TaskSource,
    checkout: &Checkout,
    context: &Context,
) -> anyhow::Result<Vec<SetUp>> {
    let varied = [
        !args.ids.is_empty(),
        args.agent.len() > 1,
        args.from.len() > 1,
        args.coach,
    ];
    ensure!(
        varied.iter().filter(|&&is_varied| is_varied).count() <= 1,
        "a trial varies one thing: give changes' ids, or several --agent, or several --from, or --coach"
    );
    let lines = command_lines(args)?;
    let changes = apply::advised(&args.ids, context)?;
    changes.iter().try_for_each(check_can_be_tried)?;
    let commits = commits(args, task, checkout)?;
    let line = match lines.first() {
        Some(line) => line.clone(),
        None => usual_line(&changes, task, context)?,
    };
    check_hosts(&changes, &line)?;

    let variant = |name: &str| SetUp {
        name: name.into(),
        line: line.clone(),
        commit: commits[0].clone(),
        change: None,
        rules: None,
    };
    if args.coach {
        let rules = guidance_rules(context)?
            .context("Coach Mode has no rule for this project, so there is nothing to try")?;
        let rules = Some(rules);
        return Ok(vec![
            variant("no guidance"),
            SetUp {
                rules,
                ..variant("Coach Mode")
            },
        ]);
    }

    let mut set_ups = Vec::new();
    if commits.len() > 1 {
        let of_commit = |(name, commit): (&String, &Commit)| SetUp {
            commit: commit.clone(),
            ..variant(name)
        };
        set_ups.extend(args.from.iter().zip(&commits).map(of_commit));
    } else if changes.is_empty() && !lines.is_empty() {
        let of_line = |(text, line): (&String, CommandLine)| SetUp {
            line,
            ..variant(&line_without_secrets(text))
        };
        set_ups.extend(args.agent.iter().zip(lines).map(of_line));
    } else {
        let of_change = |change: &Change| SetUp {
            change: Some(change.clone()),
            ..variant(&change.id)
        };
        set_ups.push(variant("today"));
        set_ups.extend(changes.iter().map(of_change));
    }
    ensure!(
        set_ups.len() <= MOST_VARIANTS,
        "a trial has at most {MOST_VARIANTS} variants"
    );
    tell_twins_apart(&mut set_ups);
    keep_coaching(&mut set_ups, context)?;
    Ok(set_ups)
}

fn command_lines(args: &Args) -> anyhow::Result<Vec<CommandLine>> {
    let parse = |text: &String| {
        text.parse()
            .with_context(|| format!("--agent '{}'", line_without_secrets(text)))
    };
    args.agent.iter().map(parse).collect()
}

fn check_can_be_tried(change: &Change) -> anyhow::Result<()> {
    let id = &change.id;
    match &change.action {
        None => bail!(
            "only you can make the change {id}. Try it with two --agent, or commit it and give two --from"
        ),
        Some(Action::Allow { .. }) => {
            bail!(
                "{id} spares you approvals. Nobody is asked in a trial, and a trial never widens permissions"
            )
        }
        Some(Action::Set {
            lever: Lever::Notify | Lever::LongCache,
            ..
        }) => {
            bail!("{id} matters only while the agent waits for you, which it never does in a trial")
        }
        Some(_) => Ok(()),
    }
}

fn commits(args: &Args, task: &TaskSource, checkout: &Checkout) -> anyhow::Result<Vec<Commit>> {
    if !args.from.is_empty() {
        let commits = args.from.iter().map(|name| checkout.commit(name));
        return Ok(commits.collect::<Result<_, _>>()?);
    }
    if let Some(commit) = task.past().and_then(|past| past.commit.clone()) {
        return Ok(vec![commit]);
    }
    let head = checkout.commit("HEAD")?;
    let lacking = checkout.uncommitted_count(args.prompt_file.as_deref())?;
    ensure!(
        lacking == 0,
        "the clones would lack the uncommitted work in {}. Commit it, or give --from HEAD to go without it",
        count(lacking as u64, "file")
    );
    Ok(vec![head])
}

/// The agent of the change, or else of the task, or else the one that last worked in this project.
fn usual_line(
    changes: &[Change],
    task: &TaskSource,
    context: &Context,
) -> anyhow::Result<CommandLine> {
    let of_task = task.past().map(|past| past.agent);
    let hosts = changes.first().map(hosts_of).unwrap_or_default();
    let mut agent = of_task
        .filter(|it| hosts.is_empty() || hosts.contains(it))
        .or(hosts.first().copied());
    if agent.is_none() {
        let (records, _) = project_request(context)?.list_quietly();
        agent = records.last().map(|record| record.trace.host);
    }
    agent
        .and_then(CommandLine::of)
        .context("say which agent to run, with --agent")
}

fn hosts_of(change: &Change) -> &[Agent] {
    match &change.action {
        Some(Action::Guide { hosts, .. }) => hosts,
        Some(Action::Set { host, .. } | Action::Allow { host, .. }) => std::slice::from_ref(host),
        None => &[],
    }
}

/// Guidance can be given to any agent, and a setting only to its own.
fn check_hosts(changes: &[Change], line: &CommandLine) -> anyhow::Result<()> {
    for change in changes {
        if let Some(Action::Set { host, .. }) = change.action {
            ensure!(
                host == line.agent(),
                "{} is a setting of {}, and the trial runs {}",
                change.id,
                tooltime_agents::profiles().name(host),
                line.adapter.profile.name
            );
        }
    }
    Ok(())
}

/// The same variant twice shows how much chance alone does.
fn tell_twins_apart(set_ups: &mut [SetUp]) {
    for index in (1..set_ups.len()).rev() {
        let earlier = set_ups[..index]
            .iter()
            .filter(|it| it.name == set_ups[index].name)
            .count();
        if earlier > 0 {
            set_ups[index].name += &format!(" ({})", earlier + 1);
        }
    }
}

/// Tooltime is off inside a trial. An agent that it coaches today must get its rules all the same.
fn keep_coaching(set_ups: &mut [SetUp], context: &Context) -> anyhow::Result<()> {
    let outer = environment()?;
    let is_coached = |set_up: &&mut SetUp| {
        let environment = set_up.line.environment(&outer);
        let sources = match Hooked::of(set_up.line.agent()) {
            None => Sources::of_program(&environment),
            Some(host) if host.is_installed(&environment) => Sources::of_hook(&environment),
            Some(_) => return false,
        };
        Config::load(&sources).mode(None).mode == Mode::Coach
    };
    let coached: Vec<&mut SetUp> = set_ups.iter_mut().filter(is_coached).collect();
    if !coached.is_empty() {
        let rules = guidance_rules(context)?;
        coached
            .into_iter()
            .for_each(|set_up| set_up.rules.clone_from(&rules));
    }
    Ok(())
}

/// What Coach Mode would tell an agent in this project.
fn guidance_rules(context: &Context) -> anyhow::Result<Option<String>> {
    let mut request = project_request(context)?;
    let (report, ()) = report_for_coaching(&mut request, context, || ());
    let policy = Coaching::new(&report, &request.config.limits()).policy;
    Ok(policy.map(|policy| policy.text))
}
