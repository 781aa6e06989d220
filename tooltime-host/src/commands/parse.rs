//! The words after `/tooltime`.

use tooltime_analysis::{Breakdown, TaskChoice};
use tooltime_core::Mode;
use tooltime_library::config::Config;

pub(crate) enum Command {
    SetMode(Mode),
    Query(Query),
}

/// A command that needs the disk.
pub(crate) enum Query {
    Status,
    Report(Range, Layout),
    Html(Range),
    Analyze(Range),
    Compare(Range),
    Timeline(TaskChoice),
    Findings,
    Prompt,
    Reload,
}

/// What a report shows beyond its first screen.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Layout {
    pub by: Option<Breakdown>,
    pub details: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Range {
    Session,
    Project,
    Days(u32),
}

/// The longest range that can be asked for.
pub(super) const MAX_DAYS: u32 = 3_650;

impl Range {
    /// How many days back it reaches.
    pub(crate) fn days(self, config: &Config) -> u32 {
        match self {
            Self::Days(days) => days.min(config.values.retention_days.unwrap_or(MAX_DAYS)),
            Self::Session | Self::Project => config.window_days(),
        }
    }
}

/// A command's arguments, each with what it means.
type Arguments = &'static [(&'static str, &'static str)];

pub(super) struct Syntax {
    pub name: &'static str,
    pub description: &'static str,
    /// What is offered for completion.
    pub arguments: &'static [Arguments],
    form: &'static str,
    parse: fn(&[&str]) -> Option<Command>,
}

const MODES: Arguments = &[
    ("off", "Record nothing, and add nothing to the prompt"),
    ("analytics", "Record tasks, and leave the prompt alone"),
    (
        "coach",
        "Record tasks, and add Guidance Rules to the prompt",
    ),
];
const PERIODS: Arguments = &[
    ("project", "The project's recent tasks"),
    ("7d", "The last 7 days"),
    ("30d", "The last 30 days"),
];
const SESSION: Arguments = &[("session", "Only this session")];
const LAYOUTS: Arguments = &[
    ("details", "With every table"),
    ("by mode", "Split by Tooltime's mode"),
    ("by model", "Split by model"),
    ("by host", "Split by agent"),
    ("by week", "Split by week"),
];
const RANGE_FORM: &str = " [session|project|Nd], with N from 1 to 3650";

pub(super) const SYNTAX: &[Syntax] = &[
    Syntax {
        name: "status",
        description: "The mode, the config, the store and any errors",
        arguments: &[],
        form: "",
        parse: |words| bare(words, Query::Status),
    },
    Syntax {
        name: "mode",
        description: "Set this session's mode",
        arguments: &[MODES],
        form: " off|analytics|coach",
        parse: |words| match words {
            [mode] => mode.to_ascii_lowercase().parse().ok().map(Command::SetMode),
            _ => None,
        },
    },
    Syntax {
        name: "report",
        description: "Where the time went, and what to change",
        arguments: &[PERIODS, SESSION, LAYOUTS],
        form: " [session|project|Nd] [by mode|model|host|week] [details], with N from 1 to 3650",
        parse: report,
    },
    Syntax {
        name: "timeline",
        description: "One task's turns and calls",
        arguments: &[&[("last", "The latest task"), ("slowest", "The longest task")]],
        form: " [last|slowest|ID]",
        parse: timeline,
    },
    Syntax {
        name: "html",
        description: "Write the report as a page",
        arguments: &[PERIODS, SESSION],
        form: RANGE_FORM,
        parse: |words| Some(Command::Query(Query::Html(range(words)?))),
    },
    Syntax {
        name: "findings",
        description: "Efficiency Findings, and the rules that they promote",
        arguments: &[],
        form: "",
        parse: |words| bare(words, Query::Findings),
    },
    Syntax {
        name: "prompt",
        description: "What Coach Mode would add to the system prompt",
        arguments: &[],
        form: "",
        parse: |words| bare(words, Query::Prompt),
    },
    Syntax {
        name: "analyze",
        description: "Send the figures to the model for its view",
        arguments: &[PERIODS, SESSION],
        form: RANGE_FORM,
        parse: |words| Some(Command::Query(Query::Analyze(range(words)?))),
    },
    Syntax {
        name: "compare",
        description: "Whether Coach Mode has helped",
        arguments: &[PERIODS],
        form: " [project|Nd], with N from 1 to 3650",
        parse: |words| {
            Some(Command::Query(Query::Compare(
                range(words).filter(|&it| it != Range::Session)?,
            )))
        },
    },
    Syntax {
        name: "reload",
        description: "Read the config and the tasks again",
        arguments: &[],
        form: "",
        parse: |words| bare(words, Query::Reload),
    },
];

fn bare(words: &[&str], query: Query) -> Option<Command> {
    words.is_empty().then_some(Command::Query(query))
}

fn range(words: &[&str]) -> Option<Range> {
    let [word] = words else {
        return words.is_empty().then_some(Range::Project);
    };
    match word.to_ascii_lowercase().as_str() {
        "project" => Some(Range::Project),
        "session" => Some(Range::Session),
        days => days
            .strip_suffix('d')?
            .parse()
            .ok()
            .filter(|days| (1..=MAX_DAYS).contains(days))
            .map(Range::Days),
    }
}

fn report(words: &[&str]) -> Option<Command> {
    let (mut layout, mut rest) = (Layout::default(), Vec::new());
    let mut words = words.iter();
    while let Some(&word) = words.next() {
        // The program has these as flags.
        match word.trim_start_matches("--").to_ascii_lowercase().as_str() {
            "by" => layout.by = Some(breakdown(words.next()?)?),
            "mode" => layout.by = Some(Breakdown::Mode),
            "details" => layout.details = true,
            _ => rest.push(word),
        }
    }
    Some(Command::Query(Query::Report(range(&rest)?, layout)))
}

fn breakdown(name: &str) -> Option<Breakdown> {
    match name.to_ascii_lowercase().as_str() {
        "mode" => Some(Breakdown::Mode),
        "model" => Some(Breakdown::Model),
        "host" => Some(Breakdown::Host),
        "week" => Some(Breakdown::Week),
        _ => None,
    }
}

fn timeline(words: &[&str]) -> Option<Command> {
    let choice = match words {
        [] => TaskChoice::Last,
        &[word] => word.into(),
        _ => return None,
    };
    Some(Command::Query(Query::Timeline(choice)))
}

impl Command {
    /// The command, or a line on its usage.
    pub(crate) fn parse(arguments: &str) -> Result<Self, String> {
        let words: Vec<&str> = arguments.split_whitespace().collect();
        let (name, rest) = words.split_first().unwrap_or((&"status", &[]));
        let Some(syntax) = SYNTAX
            .iter()
            .find(|syntax| syntax.name.eq_ignore_ascii_case(name))
        else {
            let names: Vec<&str> = SYNTAX.iter().map(|syntax| syntax.name).collect();
            return Err(format!("Usage: /tooltime {}", names.join("|")));
        };
        (syntax.parse)(rest)
            .ok_or_else(|| format!("Usage: /tooltime {}{}", syntax.name, syntax.form))
    }
}

/// Whether the host should let the running task finish before it runs this command.
pub fn waits_for_idle(arguments: &str) -> bool {
    matches!(
        Command::parse(arguments),
        Ok(Command::Query(Query::Reload | Query::Analyze(_)))
    )
}
