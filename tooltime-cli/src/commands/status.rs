//! `tooltime status`.

use serde::Serialize;
use tooltime_core::format::printable;
use tooltime_core::{Agent, Mode};
use tooltime_library::collect::Location;
use tooltime_library::settings::Host;

use super::Context;
use crate::args::{FORMAT, Paths, TextOrJson};
use crate::collect::{Collection, environment};
use crate::hooks::{self, HostStatus};
use crate::output;

/// Enough of each host's transcripts to show whether its present version is understood.
const NEWEST_BYTES: u64 = 32 << 20;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    paths: Paths,
    #[arg(long, value_enum, default_value_t, help = FORMAT)]
    format: TextOrJson,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    locations: Vec<Place>,
    task_count: usize,
    /// Transcripts whose tasks are not in that count.
    older_transcript_count: usize,
    skipped_lines: u64,
    warnings: Vec<String>,
    /// The hooks' mode in this directory, and what sets it.
    mode: Mode,
    mode_source: String,
    hooks: Vec<HostStatus>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Place {
    kind: String,
    path: String,
    transcript_count: usize,
    is_unreadable: bool,
}

pub(super) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let collection = Collection::read_newest(&args.paths, context, NEWEST_BYTES)?;
    let environment = environment()?;
    let chosen = hooks::config(&environment).mode(None);
    let hosts = [Host::ClaudeCode, Host::Codex]
        .map(|host| (host, hooks::status(host.agent(), &environment)));

    if args.format == TextOrJson::Json {
        return Ok(output::json(&Status {
            locations: collection.locations.iter().map(Place::from).collect(),
            task_count: collection.entries.len(),
            older_transcript_count: collection.older_transcripts,
            skipped_lines: collection.skipped_lines,
            warnings: collection.drift.iter().map(ToString::to_string).collect(),
            mode: chosen.mode,
            mode_source: chosen.source,
            hooks: hosts.into_iter().filter_map(|(_, status)| status).collect(),
        })?);
    }
    let mut lines = vec![text(&collection)];
    if args.paths.paths.is_empty() {
        lines.push(format!(
            "\nHooks\n{:12} {}, from {}",
            "Mode",
            chosen.mode,
            printable(&chosen.source)
        ));
        for (host, status) in hosts {
            for (index, line) in status.iter().flat_map(HostStatus::lines).enumerate() {
                lines.push(format!(
                    "{:12} {}",
                    if index == 0 { host.name() } else { "" },
                    printable(&line)
                ));
            }
        }
    }
    Ok(output::text(&lines.join("\n"))?)
}

impl From<&Location> for Place {
    fn from(location: &Location) -> Self {
        Self {
            kind: location.kind.to_string(),
            path: location.path.to_string_lossy().into(),
            transcript_count: location.transcripts.len(),
            is_unreadable: location.is_unreadable,
        }
    }
}

fn text(collection: &Collection) -> String {
    let mut lines = Vec::new();
    for location in &collection.locations {
        lines.push(format!(
            "{:12} {}",
            location.kind,
            printable(&location.path.to_string_lossy())
        ));
        lines.push(format!("{:12} {}", "", contents(location)));
    }
    let tasks = by_host(
        collection.entries.iter().map(|entry| entry.trace.host),
        "task",
    );
    let tasks = if tasks.is_empty() {
        "none".into()
    } else {
        tasks.join(", ")
    };
    lines.push(format!("\n{:12} {tasks}", "Tasks"));
    if collection.older_transcripts > 0 {
        let older = plural(collection.older_transcripts, "older transcript");
        lines.push(format!(
            "{:12} and those of {older}, which only a report reads",
            ""
        ));
    }
    lines.push(format!(
        "{:12} {}",
        "Skipped",
        plural(collection.skipped_lines as usize, "line")
    ));
    lines.extend(
        collection
            .drift
            .iter()
            .map(|drift| format!("{:12} {drift}", "Warning")),
    );
    lines.join("\n")
}

fn contents(location: &Location) -> String {
    let mut found = by_host(
        location
            .transcripts
            .iter()
            .map(|transcript| transcript.host),
        "transcript",
    );
    found.extend(
        (!location.records.is_empty())
            .then(|| plural(location.records.len(), "file") + " of traces or envelopes"),
    );
    found.extend((!location.store.is_empty()).then(|| plural(location.store.len(), "project")));
    if location.is_unreadable {
        found.push(
            if found.is_empty() {
                "cannot be read"
            } else {
                "and some that cannot be read"
            }
            .into(),
        );
    } else if found.is_empty() {
        found.push(
            if location.path.exists() {
                "nothing"
            } else {
                "not found"
            }
            .into(),
        );
    }
    found.extend(
        (location.elsewhere > 0).then(|| format!("and {} more with --all", location.elsewhere)),
    );
    found.join(", ")
}

fn by_host(hosts: impl Iterator<Item = Agent> + Clone, noun: &str) -> Vec<String> {
    let counts = Agent::ALL
        .iter()
        .map(|&host| (host, hosts.clone().filter(|&other| other == host).count()));
    counts
        .filter(|&(_, count)| count > 0)
        .map(|(host, count)| format!("{} of {host}", plural(count, noun)))
        .collect()
}

fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
