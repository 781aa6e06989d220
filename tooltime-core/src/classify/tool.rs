//! Classifies every tool but the shells: Pi's own by name, and the rest by the words of their names.

use super::place::Place;
use super::{Classification, sql};
use crate::fingerprint::Digester;
use crate::words::{listed, mentions};
use crate::{Family, Input, Operation};

/// The first row that a name mentions gives its family.
const FAMILIES: &[(Family, &str)] = &[
    (
        Family::Database,
        "db database sql postgres postgresql psql pg mysql mariadb sqlite supabase mongo mongodb redis bigquery \
         snowflake clickhouse duckdb neon dynamodb",
    ),
    (Family::Issues, "issue issues jira linear github gitlab gh pr pull ticket tickets sentry asana trello"),
    (
        Family::Web,
        "web websearch webfetch fetch http url browser browse playwright puppeteer chrome crawl firecrawl scrape exa \
         tavily brave perplexity context7",
    ),
    (Family::Test, "test tests lint typecheck diagnostics"),
    (Family::Process, "process processes proc tmux terminal job kill stdin wait sleep poll output monitor"),
    (Family::Shell, "shell bash exec command"),
    (
        Family::Repository,
        "repo repository git file files filesystem directory code lsp symbol symbols grep glob patch",
    ),
];

/// The first row that a name or action mentions gives its operation, so any word of change wins.
const OPERATIONS: &[(Operation, &str)] = &[
    (
        Operation::Mutate,
        "create update delete remove write edit set add insert drop put post patch apply merge close reopen move rename \
         replace save upload download send push commit publish deploy install kill stop start restart cancel reset \
         clear assign submit archive migrate upsert append fix format sync import mark approve reply revert restore \
         checkout transition spawn rerun dismiss toggle enable disable purge truncate modify change",
    ),
    (Operation::Interact, "click type press navigate fill select hover drag scroll evaluate stdin"),
    (Operation::Command, "run exec execute eval"),
    (Operation::Search, "search websearch find grep glob lookup locate"),
    (Operation::Query, "query"),
    (Operation::Request, "fetch webfetch request scrape crawl"),
    (Operation::Analyze, "analyze analyse diagnostics lint typecheck explain"),
    (
        Operation::Read,
        "get list read view show describe status info inspect ls logs log diff output snapshot screenshot references \
         definition symbols count tree wait sleep poll",
    ),
];

const WAITS: &str = "wait sleep poll output";
/// Tools that keep the agent's own notes, and change nothing that other calls see.
const NOTES: &[&str] = &[
    "todo",
    "todos",
    "todo_write",
    "todo_read",
    "update_plan",
    "task_create",
    "task_update",
    "task_list",
    "task_get",
];

pub(super) fn classify(
    tool: &str,
    input: &Input<'_>,
    place: &Place,
    mut digester: Digester,
) -> Classification {
    let mut class = match tool {
        "read" | "ls" => on_path(Operation::Read, tool, input, place, digester),
        "grep" | "find" => on_path(Operation::Search, tool, input, place, digester),
        "write" | "edit" => on_path(Operation::Mutate, tool, input, place, digester),
        // Its inner calls are recorded, and they decide.
        "codemode" => Classification::new(Family::Other, Operation::Command, false),
        _ if NOTES.contains(&tool) => Classification::new(Family::Other, Operation::Report, false),
        _ if asks_user(tool) => Classification {
            asks_user: true,
            ..Classification::new(Family::Other, Operation::Interact, false)
        },
        _ => by_words(tool, input),
    };
    digester.add(tool);
    class.evidence.identity = input.digest(digester);
    if class.family == Family::Process && !class.mutates && mentions(tool, WAITS) {
        class.evidence.wait = class.evidence.identity;
    }
    class
}

fn on_path(
    operation: Operation,
    tool: &str,
    input: &Input<'_>,
    place: &Place,
    digester: Digester,
) -> Classification {
    let mut class = Classification::new(Family::Repository, operation, operation == Operation::Mutate);
    let (directory, path) = (place.start(input.directory()), input.text("path"));
    // Pi's tools take `@path` as `path`.
    let path = path.as_deref().map(|path| path.strip_prefix('@').unwrap_or(path));
    class.scope = match path {
        None if matches!(tool, "read" | "write" | "edit") => None,
        path => Some(place.scope(&directory, path.unwrap_or_default())),
    };
    if tool == "read" {
        class.evidence.file =
            path.and_then(|path| place.resolve(&directory, path)).map(|path| digester.of(path));
    }
    class
}

fn asks_user(tool: &str) -> bool {
    listed("ask question questions questionnaire interview exit_plan_mode", tool)
        || mentions(tool, "ask request prompt") && mentions(tool, "user human followup")
        || tool.starts_with("ask_question")
}

fn by_words(tool: &str, input: &Input<'_>) -> Classification {
    let family = FAMILIES.iter().find(|(_, words)| mentions(tool, words)).map_or(Family::Other, |row| row.0);
    let operation_of =
        |name: &str| OPERATIONS.iter().find(|(_, words)| mentions(name, words)).map(|row| row.0);
    // In `mcp__server__tool`, the server's name says nothing of what this call does.
    let named = operation_of(tool.rsplit("__").next().unwrap_or(tool));
    let mut operation = match (named, input.text("action")) {
        (Some(Operation::Mutate), _) => Operation::Mutate,
        (_, Some(action)) => operation_of(&action).unwrap_or(Operation::Unknown),
        (named, None) => named.unwrap_or(Operation::Unknown),
    };
    let runs_statement = matches!(operation, Operation::Query | Operation::Command | Operation::Unknown);
    if runs_statement && (family == Family::Database || input.raw("sql").is_some()) {
        operation = match ["sql", "query", "statement"].iter().find_map(|key| input.text(key)) {
            Some(statement) if sql::only_reads(&statement) => Operation::Query,
            Some(_) => Operation::Mutate,
            None => operation,
        };
    }
    let mutates = match operation {
        Operation::Mutate | Operation::Interact | Operation::Command | Operation::Unknown => true,
        Operation::Query
            if input.text("query").is_some_and(|query| query.trim_start().starts_with("mutation")) =>
        {
            true
        }
        Operation::Query if family == Family::Database => {
            ["sql", "query", "statement"].iter().all(|key| input.raw(key).is_none())
        }
        _ => input.text("method").is_some_and(|method| listed("post put patch delete", &method)),
    };
    Classification::new(family, operation, mutates)
}
