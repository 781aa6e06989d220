//! Runs a command, and writes its output.

use std::io::{self, BufWriter, IsTerminal, Write};

use anyhow::{bail, ensure};
use clap::CommandFactory;
use serde::Serialize;
use terminal_size::terminal_size_of;
use tooltime_remote::otlp_request;
use tooltime_report::{Coaching, Options, Report, Screen, TaskChoice, Timeline, write_csv, write_perfetto};

use crate::args::{Cli, Command, ExportFormat, Filters, Paths, ReportArgs, ReportFormat, TextOrJson};
use crate::collect::{Collection, Depth};
use crate::diagnostics::Diagnostics;
use crate::status;

pub(crate) fn run(command: Command, filters: &Filters, diagnostics: &Diagnostics) -> anyhow::Result<()> {
    let collect = |paths: &Paths, depth| Collection::read(&paths.paths, filters, depth, diagnostics);
    match command {
        Command::Report(args) => {
            let to_terminal = args.format == ReportFormat::Html && io::stdout().is_terminal();
            ensure!(!to_terminal, "the page goes to standard output: add `> report.html`");
            report(collect(&args.paths, Depth::showing(args.show_commands))?, &args)?;
        }
        Command::Findings { paths, format, show_commands } => {
            let Collection { entries, options, config, .. } = collect(&paths, Depth::showing(show_commands))?;
            let report = Report::new(&entries, options);
            let coaching = Coaching::new(&report, &config.limits());
            if format == TextOrJson::Json { json(&coaching) } else { text(&coaching.text(screen())) }?;
        }
        Command::Timeline { paths, task, show_commands } => {
            let Collection { entries, options, .. } = collect(&paths, Depth::showing(show_commands))?;
            match TaskChoice(&task).find(&entries) {
                Ok(entry) => text(&Timeline::new(entry, &options).text(screen()))?,
                Err(_) if entries.is_empty() => text(&Report::new(&entries, options).text(screen()))?,
                Err(error) => bail!("--task {task}: {error}"),
            }
        }
        Command::Compare { paths, format } => {
            let Collection { entries, comparison, options, .. } = collect(&paths, Depth::StoredOnly)?;
            if entries.is_empty() {
                diagnostics.note(
                    "no stored Task Trace matches, and transcripts do not say whether a task was guided",
                );
            }
            if format == TextOrJson::Json {
                json(&comparison)
            } else {
                text(&comparison.text(&options, screen()))
            }?;
        }
        Command::Prompt(paths) => prompt(collect(&paths, Depth::Traces)?, diagnostics)?,
        Command::Export { paths, format, mut show_commands } => {
            if show_commands && matches!(format, ExportFormat::Jsonl | ExportFormat::Otlp) {
                diagnostics
                    .note("--show-commands has no effect: only csv and perfetto have room for commands");
                show_commands = false;
            }
            let mut collection = collect(&paths, Depth::showing(show_commands))?;
            if show_commands {
                collection.name_projects();
            }
            export(&collection, format, diagnostics)?;
        }
        Command::Status(paths) => text(&status::text(&collect(&paths, Depth::Traces)?))?,
        Command::Completions { shell } => {
            // The generator panics on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "tooltime", &mut script);
            io::stdout().write_all(&script)?;
        }
    }
    Ok(())
}

fn report(mut collection: Collection, args: &ReportArgs) -> io::Result<()> {
    // JSON and pages get shared, so they name projects by key unless content was asked for.
    if args.format == ReportFormat::Text || args.show_commands {
        collection.name_projects();
    }
    let report =
        Report::new(&collection.entries, args.by.iter().copied().fold(collection.options, Options::by));
    match args.format {
        ReportFormat::Text => text(&report.text(screen())),
        ReportFormat::Json => json(&report),
        ReportFormat::Html => writeln!(io::stdout(), "{}", report.html(&collection.comparison)),
    }
}

/// Standard output gets only the text to paste.
fn prompt(
    Collection { entries, options, config, .. }: Collection,
    diagnostics: &Diagnostics,
) -> io::Result<()> {
    // Baseline Guidance must not reach AGENTS.md because of a mistyped path.
    if entries.is_empty() {
        diagnostics.note("there is no task to draw rules from; `tooltime status` says where it looked");
        return Ok(());
    }
    let report = Report::new(&entries, options);
    let coaching = Coaching::new(&report, &config.limits());
    let Some(policy) = coaching.policy() else {
        diagnostics.note("no rule is promoted; `tooltime findings` shows how far each is");
        return Ok(());
    };
    let (promoted, baseline) = (policy.observed.len(), policy.rules.len() - policy.observed.len());
    diagnostics
        .note(format_args!("rules promoted by this history: {promoted}; Baseline Guidance: {baseline}"));
    text(&policy.text)
}

fn export(collection: &Collection, format: ExportFormat, diagnostics: &Diagnostics) -> io::Result<()> {
    if collection.entries.is_empty() {
        diagnostics.note("there is no task to export; `tooltime status` says where it looked");
    }
    if collection.skipped_lines > 0 {
        diagnostics.note(format_args!("lines that could not be read: {}", collection.skipped_lines));
    }
    let mut out = BufWriter::new(io::stdout().lock());
    let mut traces = collection.entries.iter().map(|entry| &entry.trace);
    match format {
        ExportFormat::Jsonl => traces.try_for_each(|trace| json_line(trace, &mut out))?,
        ExportFormat::Otlp => traces.try_for_each(|trace| json_line(&otlp_request(trace), &mut out))?,
        ExportFormat::Csv => write_csv(&collection.entries, &mut out)?,
        ExportFormat::Perfetto => write_perfetto(&collection.entries, &mut out)?,
    }
    out.flush()
}

fn screen() -> Screen {
    let asked = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let measured = terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
    Screen::coloured(asked.or(measured).unwrap_or(80))
}

/// The stream drops the colours unless it is a terminal that wants them.
fn text(text: &str) -> io::Result<()> {
    writeln!(anstream::stdout(), "{text}")
}

fn json(value: &impl Serialize) -> io::Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string_pretty(value)?)
}

fn json_line(value: &impl Serialize, mut out: impl Write) -> io::Result<()> {
    serde_json::to_writer(&mut out, value)?;
    out.write_all(b"\n")
}
