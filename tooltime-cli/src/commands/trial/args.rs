//! The flags of `tooltime try`.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use clap::{ArgGroup, ValueEnum, value_parser};
use jiff::SignedDuration;
use tooltime_analysis::trial::MOST_RUNS;

use crate::args::FORMAT;
use crate::commands::apply::parse_id;

const EXAMPLES: &str = "Examples:
  tooltime try 9e0a2d --task 7d01e4b3 --check 'cargo test'
  tooltime try --agent 'AGENT --effort high' --agent 'AGENT --effort low' --prompt-file task.md
  tooltime try --from main --from HEAD --prompt-file task.md --fail-if slower --yes";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group(ArgGroup::new("job").required(true)))]
pub(crate) struct Args {
    /// Changes from `tooltime advise`, each to be set against today's set-up
    #[arg(value_name = "ID", value_parser = parse_id)]
    pub(super) ids: Vec<String>,
    /// A command line that starts an agent. Several are variants, and the first is the baseline
    #[arg(long, value_name = "COMMAND")]
    pub(super) agent: Vec<String>,
    /// Set Coach Mode's Guidance Rules against none
    #[arg(long)]
    pub(super) coach: bool,
    /// The commit to start from. Several are variants, each with its own settings and instructions
    /// [default: a past task's own, or else HEAD]
    #[arg(long, value_name = "REV")]
    pub(super) from: Vec<String>,

    /// The task
    #[arg(long, group = "job", value_name = "TEXT", allow_hyphen_values = true)]
    pub(super) prompt: Option<String>,
    /// A file with the task
    #[arg(long, group = "job", value_name = "FILE")]
    pub(super) prompt_file: Option<PathBuf>,
    /// A past task of this project that began its session
    #[arg(long, group = "job", value_name = "ID|last|slowest")]
    pub(super) task: Option<String>,

    /// A shell command that exits with 0 if a run did the job
    #[arg(long, value_name = "COMMAND", value_parser = NonEmptyStringValueParser::new())]
    pub(super) check: Option<String>,
    /// A shell command that installs and warms up before each run. It is not timed
    #[arg(long, value_name = "COMMAND", value_parser = NonEmptyStringValueParser::new())]
    pub(super) prepare: Option<String>,
    /// How many runs each variant gets
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u32).range(1..=i64::from(MOST_RUNS)))]
    pub(super) runs: u32,
    /// While the answer is inconclusive, add runs without asking, up to so many of each
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MOST_RUNS)))]
    pub(super) max_runs: Option<u32>,
    /// When to end a run's agent or its check, such as 90s, 20m or 1h
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = parse_time)]
    pub(super) timeout: Duration,
    /// Repeats an earlier trial's order of runs
    #[arg(long, value_name = "N")]
    pub(super) seed: Option<u32>,

    #[arg(long, value_enum, default_value_t, help = FORMAT)]
    pub(super) format: Format,
    /// Exit with 1 if a variant is slower, fails, or cannot be judged
    #[arg(long, value_enum, value_name = "VERDICT")]
    pub(super) fail_if: Option<FailIf>,
    /// Run without asking. With no terminal, nothing runs without it
    #[arg(long, short)]
    pub(super) yes: bool,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(super) enum Format {
    #[default]
    Text,
    #[value(alias = "md")]
    Markdown,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum FailIf {
    Slower,
}

/// A bare number is seconds, as it is for timeout(1).
fn parse_time(text: &str) -> Result<Duration, &'static str> {
    let time: Option<SignedDuration> = text.parse().or_else(|_| format!("{text}s").parse()).ok();
    let time = time.filter(SignedDuration::is_positive);
    time.map(|it| it.unsigned_abs())
        .ok_or("expected a time such as 90s, 20m or 1h")
}
