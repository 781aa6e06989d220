//! `tooltime status`.

use tooltime_core::Agent;
use tooltime_library::Environment;
use tooltime_library::collect::Location;
use tooltime_report::printable;

use crate::args::Paths;
use crate::collect::{Collection, environment};
use crate::output;

use super::Context;

/// Enough of each host's transcripts to show whether its present version is understood.
const NEWEST_BYTES: u64 = 32 << 20;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    paths: Paths,
}

pub(super) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let mut status = text(&Collection::read_newest(&args.paths, context, NEWEST_BYTES)?);
    if args.paths.paths.is_empty() {
        status = format!("{status}\n\n{}", hooks(&environment()?));
    }
    Ok(output::text(&status)?)
}

fn hooks(environment: &Environment) -> String {
    let mut lines = vec!["Hooks".to_owned()];
    for (host, name) in [(Agent::ClaudeCode, "Claude Code"), (Agent::Codex, "Codex")] {
        for (index, line) in crate::hooks::status(host, environment).iter().enumerate() {
            lines.push(format!("{:12} {}", if index == 0 { name } else { "" }, printable(line)));
        }
    }
    lines.join("\n")
}

fn text(collection: &Collection) -> String {
    let mut lines = Vec::new();
    for location in &collection.locations {
        lines.push(format!("{:12} {}", location.kind, printable(&location.path.to_string_lossy())));
        lines.push(format!("{:12} {}", "", contents(location)));
    }
    let tasks = by_host(collection.entries.iter().map(|entry| entry.trace.host), "task");
    let tasks = if tasks.is_empty() { "none".into() } else { tasks.join(", ") };
    lines.push(format!("\n{:12} {tasks}", "Tasks"));
    if collection.older_transcripts > 0 {
        let older = plural(collection.older_transcripts, "older transcript");
        lines.push(format!("{:12} and those of {older}, which only a report reads", ""));
    }
    lines.push(format!("{:12} {}", "Skipped", plural(collection.skipped_lines as usize, "line")));
    lines.extend(collection.drift.iter().map(|drift| format!("{:12} {drift}", "Warning")));
    lines.join("\n")
}

fn contents(location: &Location) -> String {
    let mut found = by_host(location.transcripts.iter().map(|transcript| transcript.host), "transcript");
    found.extend(
        (!location.records.is_empty())
            .then(|| plural(location.records.len(), "file") + " of traces or envelopes"),
    );
    found.extend((!location.store.is_empty()).then(|| plural(location.store.len(), "project")));
    if location.is_unreadable {
        found.push(if found.is_empty() { "cannot be read" } else { "and some that cannot be read" }.into());
    } else if found.is_empty() {
        found.push(if location.path.exists() { "nothing" } else { "not found" }.into());
    }
    found.extend((location.elsewhere > 0).then(|| format!("and {} more with --all", location.elsewhere)));
    found.join(", ")
}

fn by_host(hosts: impl Iterator<Item = Agent> + Clone, noun: &str) -> Vec<String> {
    let counts = Agent::ALL.iter().map(|&host| (host, hosts.clone().filter(|&other| other == host).count()));
    counts
        .filter(|&(_, count)| count > 0)
        .map(|(host, count)| format!("{} of {host}", plural(count, noun)))
        .collect()
}

fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
