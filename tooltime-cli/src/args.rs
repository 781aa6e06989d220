//! The command line.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use tooltime_core::{Agent, TaskTrace};
use tooltime_report::Breakdown;

use crate::moment::Moment;

const EXAMPLES: &str = "Examples:
  tooltime                                 This project's report
  tooltime --all --since 7d --by host      Every project, for the last week
  tooltime --show-commands                 The slowest real commands too
  tooltime timeline --task slowest         A waterfall of one task
  tooltime --format html > report.html     A page to open or share";

/// Shows where a coding agent's time went, from the history of Pi, Claude Code and Codex.
///
/// With no command it prints the report. It changes no file and uses no network.
#[derive(Parser)]
#[command(name = "tooltime", version, after_help = EXAMPLES, max_term_width = 100)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    filters: Filters,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Show where the time went
    Report(ReportArgs),
    /// List Efficiency Findings, and how far each is from promoting its rule
    Findings {
        #[command(flatten)]
        paths: Paths,
        #[arg(long, value_enum, default_value_t, help = FORMAT)]
        format: TextOrJson,
        #[arg(long, help = SHOW_COMMANDS)]
        show_commands: bool,
    },
    /// Draw one task as a waterfall
    Timeline {
        #[command(flatten)]
        paths: Paths,
        /// Which task: last, slowest, or the start of an id from the report
        #[arg(long, value_name = "ID|last|slowest", default_value = "last")]
        task: String,
        #[arg(long, help = SHOW_COMMANDS)]
        show_commands: bool,
    },
    /// Say whether guidance made stored tasks faster
    Compare {
        #[command(flatten)]
        paths: Paths,
        #[arg(long, value_enum, default_value_t, help = FORMAT)]
        format: TextOrJson,
    },
    /// Print the rules that this history supports, for AGENTS.md or CLAUDE.md
    Prompt(Paths),
    /// Write Task Traces for other programs
    Export {
        #[command(flatten)]
        paths: Paths,
        #[arg(long, value_enum, default_value_t, help = FORMAT)]
        format: ExportFormat,
        #[arg(long, help = SHOW_COMMANDS)]
        show_commands: bool,
    },
    /// Say what was found where
    Status(Paths),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

const FORMAT: &str = "The form of the output";
const SHOW_COMMANDS: &str = "Include real commands from the transcripts. They may hold secrets";

#[derive(Args, Default, PartialEq)]
pub(crate) struct Paths {
    /// Transcripts, stored traces, envelopes, or folders of them [default: this project's]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

#[derive(Args, Default, PartialEq)]
pub(crate) struct ReportArgs {
    #[command(flatten)]
    pub paths: Paths,
    #[arg(long, value_enum, default_value_t, help = FORMAT)]
    pub format: ReportFormat,
    /// Break the time down
    #[arg(long, value_delimiter = ',', value_parser = breakdown())]
    pub by: Vec<Breakdown>,
    #[arg(long, help = SHOW_COMMANDS)]
    pub show_commands: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Which tasks")]
pub(crate) struct Filters {
    /// Every project, and not only the current directory's
    #[arg(long, global = true)]
    pub all: bool,
    /// Only these hosts
    #[arg(long, global = true, value_delimiter = ',', value_parser = host())]
    pub host: Vec<Agent>,
    /// Only the session whose id starts with this
    #[arg(long, global = true, value_name = "ID")]
    pub session: Option<String>,
    /// Only tasks that started from then on: 12h, 7d, 2w, or a date or time in local time
    #[arg(long, global = true, value_name = "WHEN", value_parser = Moment::start)]
    pub since: Option<Moment>,
    /// Only tasks that started up to then. A date includes its whole day
    #[arg(long, global = true, value_name = "WHEN", value_parser = Moment::end)]
    pub until: Option<Moment>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(crate) enum TextOrJson {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(crate) enum ReportFormat {
    #[default]
    Text,
    Json,
    Html,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(crate) enum ExportFormat {
    /// A Task Trace a line, as in the store
    #[default]
    #[value(alias = "json")]
    Jsonl,
    /// A row a call
    Csv,
    /// Trace Event JSON
    Perfetto,
    /// OTLP JSON, a request a line
    Otlp,
}

fn host() -> impl TypedValueParser<Value = Agent> {
    use clap::builder::PossibleValue;
    let value = |&host: &Agent| {
        PossibleValue::new(host.as_str()).aliases((host == Agent::ClaudeCode).then_some("claude"))
    };
    PossibleValuesParser::new(Agent::ALL.iter().map(value))
        .map(|name| name.parse().unwrap_or(Agent::ClaudeCode))
}

fn breakdown() -> impl TypedValueParser<Value = Breakdown> {
    PossibleValuesParser::new(["host", "day", "project"]).map(|name| match name.as_str() {
        "host" => Breakdown::Host,
        "day" => Breakdown::Day,
        _ => Breakdown::Project,
    })
}

impl Cli {
    /// Exits with a usage error if the arguments contradict each other.
    pub(crate) fn into_parts(self) -> (Filters, Command) {
        let refuse = |message| Self::command().error(ErrorKind::ArgumentConflict, message).exit();
        if self.command.is_some() && self.report != ReportArgs::default() {
            refuse("put paths, --format, --by and --show-commands after the command");
        }
        if self
            .filters
            .since
            .as_ref()
            .zip(self.filters.until.as_ref())
            .is_some_and(|(from, to)| from.at >= to.at)
        {
            refuse("--since must be earlier than --until");
        }
        (self.filters, self.command.unwrap_or(Command::Report(self.report)))
    }
}

impl Filters {
    pub(crate) fn allow_host(&self, host: Agent) -> bool {
        self.host.is_empty() || self.host.contains(&host)
    }

    pub(crate) fn allow(&self, trace: &TaskTrace) -> bool {
        self.allow_host(trace.host)
            && self.session.as_ref().is_none_or(|id| trace.session_id.as_str().starts_with(id))
            && self.since.as_ref().is_none_or(|since| trace.started_at >= since.at)
            && self.until.as_ref().is_none_or(|until| trace.started_at < until.at)
    }

    /// The filters in force, in words.
    pub(crate) fn describe(&self) -> Vec<String> {
        let hosts: Vec<&str> = self.host.iter().map(|host| host.as_str()).collect();
        let parts = [
            (!hosts.is_empty()).then(|| format!("host {}", hosts.join(" or "))),
            self.session.as_ref().map(|id| format!("session {id}")),
            self.since.as_ref().map(|since| format!("since {}", since.words)),
            self.until.as_ref().map(|until| format!("until {}", until.words)),
        ];
        parts.into_iter().flatten().collect()
    }
}
