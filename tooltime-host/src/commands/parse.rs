//! The words after `/tooltime`.

use tooltime_core::Mode;

#[derive(Debug, PartialEq)]
pub(crate) enum Command {
    SetMode(Mode),
    Query(Query),
}

/// A command that needs the disk.
#[derive(Debug, PartialEq)]
pub(crate) enum Query {
    Status,
    Report(Range),
    Html(Range),
    Analyze(Range),
    Compare(Range),
    Timeline(String),
    Findings,
    Prompt,
    Reload,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Range {
    Session,
    Project,
    Days(u32),
}

struct Syntax {
    name: &'static str,
    form: &'static str,
    examples: &'static [&'static str],
    parse: fn(Option<&str>) -> Option<Command>,
}

const RANGE_FORM: &str = " [session|project|Nd], with N from 1 to 3650";
const RANGES: &[&str] = &["project", "7d", "30d", "session"];

const SYNTAX: &[Syntax] = &[
    Syntax { name: "status", form: "", examples: &[], parse: |word| bare(word, Query::Status) },
    Syntax {
        name: "mode",
        form: " off|analytics|coach",
        examples: &["off", "analytics", "coach"],
        parse: |word| word?.to_ascii_lowercase().parse().ok().map(Command::SetMode),
    },
    Syntax { name: "report", form: RANGE_FORM, examples: RANGES, parse: |word| ranged(word, Query::Report) },
    Syntax {
        name: "timeline",
        form: " [last|slowest|ID]",
        examples: &["last", "slowest"],
        parse: |word| Some(Command::Query(Query::Timeline(word.unwrap_or("last").into()))),
    },
    Syntax { name: "html", form: RANGE_FORM, examples: RANGES, parse: |word| ranged(word, Query::Html) },
    Syntax { name: "findings", form: "", examples: &[], parse: |word| bare(word, Query::Findings) },
    Syntax { name: "prompt", form: "", examples: &[], parse: |word| bare(word, Query::Prompt) },
    Syntax {
        name: "analyze",
        form: RANGE_FORM,
        examples: RANGES,
        parse: |word| ranged(word, Query::Analyze),
    },
    Syntax {
        name: "compare",
        form: " [project|Nd], with N from 1 to 3650",
        examples: &["project", "7d", "30d"],
        parse: |word| ranged(word, Query::Compare).filter(|_| word != Some("session")),
    },
    Syntax { name: "reload", form: "", examples: &[], parse: |word| bare(word, Query::Reload) },
];

fn bare(word: Option<&str>, query: Query) -> Option<Command> {
    word.is_none().then_some(Command::Query(query))
}

fn ranged(word: Option<&str>, query: fn(Range) -> Query) -> Option<Command> {
    let range = match word {
        None | Some("project") => Range::Project,
        Some("session") => Range::Session,
        Some(days) => {
            Range::Days(days.strip_suffix('d')?.parse().ok().filter(|days| (1..=3_650).contains(days))?)
        }
    };
    Some(Command::Query(query(range)))
}

impl Command {
    /// The command, or a line on its usage.
    pub(crate) fn parse(arguments: &str) -> Result<Self, String> {
        let mut words = arguments.split_whitespace();
        let name = words.next().unwrap_or("status");
        let Some(syntax) = SYNTAX.iter().find(|syntax| syntax.name.eq_ignore_ascii_case(name)) else {
            let names: Vec<&str> = SYNTAX.iter().map(|syntax| syntax.name).collect();
            return Err(format!("Usage: /tooltime {}", names.join("|")));
        };
        let command = (syntax.parse)(words.next()).filter(|_| words.next().is_none());
        command.ok_or_else(|| format!("Usage: /tooltime {}{}", syntax.name, syntax.form))
    }
}

/// The arguments that start with what the user has typed, each as a whole line.
///
/// ```
/// assert_eq!(tooltime_host::completions("re"), ["report", "reload"]);
/// assert_eq!(tooltime_host::completions("mode c"), ["mode coach"]);
/// ```
pub fn completions(typed: &str) -> Vec<String> {
    let typed = typed.trim_start();
    let lines = SYNTAX.iter().flat_map(|syntax| match typed.contains(' ') {
        true => syntax.examples.iter().map(|example| format!("{} {example}", syntax.name)).collect(),
        false => vec![syntax.name.to_owned()],
    });
    // An open menu would take the Enter that is meant to run a finished command.
    lines.filter(|line| line.starts_with(typed) && line != typed).collect()
}

/// Whether the host should let the running task finish before it runs this command.
pub fn waits_for_idle(arguments: &str) -> bool {
    matches!(Command::parse(arguments), Ok(Command::Query(Query::Reload | Query::Analyze(_))))
}
