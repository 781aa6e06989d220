//! Showing what a trial will do, and asking. It all goes to standard error, so that the answer can be piped.

use std::io::{self, IsTerminal, Write};

use anyhow::{Context as _, ensure};
use terminal_size::terminal_size_of;
use tooltime_analysis::trial::Trial;
use tooltime_core::Millis;
use tooltime_core::format::{count, printable, rough};
use tooltime_report::trial_text;
use tooltime_trial::{Plan, Runner, SetUp};

use super::task::Task;
use super::variants::without_secrets;
use super::{Args, watch};
use crate::commands::apply::ask;
use crate::output::{screen, wrapped};

/// A longer argument is text for the model, or settings.
const LONGEST_ARGUMENT: usize = 100;

/// Fails unless every variant can be set up, and the user agrees.
pub(super) fn obtain(
    args: &Args,
    plan: &Plan,
    task: &Task,
    runner: &Runner<'_>,
) -> anyhow::Result<()> {
    let mut commands = Vec::new();
    for set_up in &plan.set_ups {
        commands.push(
            runner
                .rehearse(set_up)
                .with_context(|| set_up.name.clone())?,
        );
    }

    tell("The prompt:");
    if task.past().is_none() || io::stderr().is_terminal() {
        plan.prompt
            .lines()
            .for_each(|line| tell(&format!("  | {line}")));
    } else {
        tell("  That of the past task. It is shown only on a terminal.");
    }
    tell("The variants:");
    for ((letter, set_up), command) in ('A'..).zip(&plan.set_ups).zip(commands) {
        show_variant(letter, set_up, &command);
    }
    for (when, command) in [
        ("Before each run", &plan.prepare),
        ("The check", &plan.check),
    ] {
        command
            .iter()
            .for_each(|command| tell(&format!("{when}: {command}")));
    }
    tell("");
    for paragraph in notes(args, plan, task) {
        let _ = writeln!(
            io::stderr(),
            "{}\n",
            wrapped(&paragraph, terminal_size_of(io::stderr()))
        );
    }

    if args.yes {
        return Ok(());
    }
    ensure!(
        io::stdin().is_terminal() && io::stderr().is_terminal(),
        "nothing was run, since there is no terminal to ask in. To run this, add --yes"
    );
    ensure!(ask("Start the trial?", io::stderr())?, "nothing was run");
    Ok(())
}

fn show_variant(letter: char, set_up: &SetUp, command: &[String]) {
    let mut about = vec![format!(
        "{}, on commit {}",
        set_up.name,
        set_up.commit.short()
    )];
    about.extend(set_up.change.as_ref().map(|change| change.title.clone()));
    about.extend(
        set_up
            .rules
            .as_ref()
            .map(|_| "With Coach Mode's rules".into()),
    );
    tell(&format!("  {letter}: {}", about.join(". ")));

    let shown = |word: &String| match shlex::try_quote(word) {
        _ if word.len() > LONGEST_ARGUMENT || word.contains('\n') => "…".into(),
        Ok(quoted) if word.contains([' ', '"', '\'', '{']) => quoted.into_owned(),
        _ => word.clone(),
    };
    let words = Vec::from_iter(command.iter().map(shown));
    tell(&format!("     {}", without_secrets(&words.join(" "))));
}

fn notes(args: &Args, plan: &Plan, task: &Task) -> Vec<String> {
    let mut notes = Vec::new();
    match task.past().filter(|_| args.from.is_empty()) {
        Some(past) if past.commit.is_none() => notes.push(
            "The commit that the task began on is not known, so the runs start from HEAD. If its work is done there, \
             give --from."
                .into(),
        ),
        Some(past) => notes.push(format!(
            "The runs start from the commit that the task began on{}. What was uncommitted then is not in it.",
            if past.is_commit_inferred { ", as inferred from the reflog" } else { "" }
        )),
        None => {}
    }
    if plan.names_checkout() {
        notes.push(
            "The prompt names your checkout's path. Each run gets its clone's in its place.".into(),
        );
    }
    if plan.checkout.has_submodules(&plan.set_ups[0].commit) {
        notes.push("The clones' submodules are empty, unless --prepare fetches them.".into());
    }
    if plan.check.is_none() {
        notes.push("There is no --check, so quality will not be measured.".into());
    }

    let runs = |each: u32| count(u64::from(each) * plan.set_ups.len() as u64, "run");
    let most = args.max_runs.filter(|&most| most > args.runs);
    let more = most.map(|most| format!(", or {} if the answer stays inconclusive", runs(most)));
    notes.push(format!(
        "This makes {}{}, of up to {} each, and spends your tokens. Each run has a throwaway clone, but a clone is no \
         sandbox: the agent can do all that your settings allow, on this machine and on the network.",
        runs(args.runs),
        more.unwrap_or_default(),
        rough(Millis::new(plan.timeout.as_millis() as u64)),
    ));
    notes
}

/// Shows the answer so far, and asks for so many more runs of each variant.
pub(super) fn agrees_to_more(trial: &Trial, more: u32) -> io::Result<bool> {
    writeln!(anstream::stderr(), "\n{}\n", trial_text(trial, screen()))?;
    let question = format!("Add {} of each?", count(more.into(), "run"));
    watch::unless_interrupted(move || ask(&question, io::stderr())).unwrap_or(Ok(false))
}

/// Prints one line, which may hold anybody's text.
pub(super) fn tell(line: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(line));
}
