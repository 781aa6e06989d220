//! `tooltime report`.

use std::io::{self, IsTerminal, Write};

use anyhow::ensure;
use clap::ValueEnum;
use tooltime_report::{Breakdown, Report};

use super::Context;
use super::advise::ranking;
use crate::args::{FORMAT, Paths, SHOW_COMMANDS};
use crate::collect::{Collection, Depth};
use crate::output::{PROJECT_NAMES, json, screen, text};

const HINT: &str = "More: --details, --by model, `tooltime advise`, `tooltime tasks`.";

#[derive(clap::Args, Default, PartialEq)]
pub(crate) struct Args {
    #[command(flatten)]
    paths: Paths,
    #[arg(long, value_enum, default_value_t, help = FORMAT)]
    format: Format,
    /// Show every table, and not only the first rows of the main ones
    #[arg(long)]
    details: bool,
    /// Break the time down
    #[arg(long, value_enum, value_delimiter = ',')]
    by: Vec<By>,
    #[arg(long, help = PROJECT_NAMES)]
    project_names: bool,
    #[arg(long, help = SHOW_COMMANDS)]
    show_commands: bool,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Html,
    #[value(alias = "md")]
    Markdown,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum By {
    Host,
    Day,
    Week,
    Project,
    Model,
    Tag,
    Mode,
}

impl From<By> for Breakdown {
    fn from(by: By) -> Self {
        match by {
            By::Host => Self::Host,
            By::Day => Self::Day,
            By::Week => Self::Week,
            By::Project => Self::Project,
            By::Model => Self::Model,
            By::Tag => Self::Tag,
            By::Mode => Self::Mode,
        }
    }
}

pub(super) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let to_terminal = args.format == Format::Html && io::stdout().is_terminal();
    ensure!(
        !to_terminal,
        "the page goes to standard output: add `> report.html`"
    );
    let collection = Collection::read(&args.paths, context, Depth::showing(args.show_commands))?;

    // Every format but text gets shared, so it names projects by key unless asked.
    let project_names = args.format == Format::Text || args.project_names || args.show_commands;
    let mut options = collection
        .options
        .clone()
        .project_names(project_names)
        .details(args.details);
    for &by in &args.by {
        options = options.by(by.into());
    }
    // `advise` has the changes as JSON.
    if args.format != Format::Json {
        options = options.advice(ranking(&collection, context, project_names));
    }
    if args.format == Format::Text && !args.details {
        options = options.hint(HINT);
    }

    let report = Report::new(&collection.entries, options);
    match args.format {
        Format::Text => text(&report.text(screen()))?,
        Format::Json => json(&report)?,
        Format::Html => writeln!(io::stdout(), "{}", report.html(&collection.comparison))?,
        Format::Markdown => writeln!(io::stdout(), "{}", report.markdown())?,
    }
    Ok(())
}
