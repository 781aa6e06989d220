//! The command line. Each command's own flags are in its file under `commands`.

use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, ValueEnum};
use tooltime_core::format::list;

use crate::commands::{Command, report};
use crate::filters::Filters;

const EXAMPLES: &str = "Examples:
  tooltime                                 This project's report
  tooltime --all --since 7d --by host      Every project, for the last week
  tooltime advise                          What to change, the most at stake first
  tooltime try ID --task last              Whether that change helps, by repeating a task
  tooltime compare                         What applied changes won back
  tooltime sessions --search flaky         Find a session by what was asked
  tooltime timeline --task slowest         A waterfall of one task
  tooltime --format html > report.html     A page to open or share";

#[derive(Parser)]
#[command(name = "tooltime", version, about = about(), long_about = long_about(), after_help = EXAMPLES, max_term_width = 100)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    report: report::Args,
    #[command(flatten)]
    filters: Filters,
}

fn about() -> String {
    format!(
        "Shows where a coding agent's time went, from the history of {}",
        list(tooltime_agents::names())
    )
}

fn long_about() -> String {
    format!(
        "{}.\n\nWith no command it prints the report. Only apply, undo, setup and mode change a file, and only try runs an agent.",
        about()
    )
}

pub(crate) const FORMAT: &str = "The form of the output";
pub(crate) const SHOW_COMMANDS: &str =
    "Include real commands from the transcripts. They may hold secrets";

pub(crate) const SHOW_PROMPTS: &str =
    "Include titles, branches and the start of each prompt. They may hold secrets";

#[derive(Args, Default, PartialEq)]
pub(crate) struct Paths {
    /// Transcripts, stored traces, envelopes, or folders of them [default: this project's]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(crate) enum TextOrJson {
    #[default]
    Text,
    Json,
}

impl Cli {
    /// Exits with a usage error if the arguments contradict each other.
    pub(crate) fn into_parts(self) -> (Filters, Command) {
        let refuse = |message| {
            Self::command()
                .error(ErrorKind::ArgumentConflict, message)
                .exit()
        };
        if self.command.is_some() && self.report != report::Args::default() {
            refuse("put paths, and flags such as --format, after the command");
        }
        if let Some(message) = self.filters.contradiction() {
            refuse(message);
        }
        (
            self.filters,
            self.command.unwrap_or(Command::Report(self.report)),
        )
    }
}
