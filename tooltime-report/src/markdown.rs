//! The report as GitHub Flavored Markdown. Names stand in code spans, so that none becomes a link or a mention.

use tooltime_analysis::Report;
use tooltime_analysis::figures::RealCommand;
use tooltime_analysis::trial::Trial;
use tooltime_core::format::{duration, percent, printable};

use crate::View;
use crate::format::shown_command;
use crate::outline::{ACTIVITIES_IN_BRIEF, Block, Earlier, Item, Outline, Table};

const MAX_COMMAND_WIDTH: usize = 120;

/// What [`report_text`](crate::report_text) says, for a pull request or a chat.
pub fn report_markdown(report: &Report, view: &View) -> String {
    lay_out(&Outline::of(report, view, ACTIVITIES_IN_BRIEF))
}

/// A short answer for a chat: where the time of a period went, what moved since the one before, and what to change.
pub fn digest_markdown(report: &Report, earlier: &Earlier, view: &View) -> String {
    lay_out(&Outline::digest(report, earlier, view))
}

/// What [`trial_text`](crate::trial_text) says, for the same places.
pub fn trial_markdown(trial: &Trial) -> String {
    lay_out(&Outline::of_trial(trial))
}

fn lay_out(outline: &Outline<'_>) -> String {
    let mut parts = vec![format!("## {}", prose(&outline.title))];
    parts.extend(
        outline
            .blocks
            .iter()
            .map(block)
            .filter(|part| !part.is_empty()),
    );
    parts.join("\n\n")
}

fn block(block: &Block<'_>) -> String {
    match block {
        Block::Lead(text) => format!("**{}**", prose(text)),
        Block::Heading(text) => format!("### {}", prose(text)),
        Block::Paragraph(text) | Block::Remark(text) => prose(text),
        Block::Causes(report) => {
            let (causes, whole) = (report.totals.ranked_causes(), report.totals.explained_ms());
            let rows = causes.into_iter().map(|(cause, time)| {
                format!(
                    "| {} | {} | {} | {} |",
                    cause.name(),
                    duration(time),
                    prose(&percent(time, whole)),
                    report.meaning_of(cause)
                )
            });
            format!(
                "| Cause | Time | Share | Meaning |\n|---|--:|--:|---|\n{}",
                lines(rows)
            )
        }
        Block::Changes(items) => lines((1..).zip(items).map(|(rank, item)| change(rank, item))),
        Block::Table(it) => table(it),
        Block::Finding(row, commands) => {
            let words = prose(&format!(
                "{} {} Instead: {}",
                row.cost(),
                row.happened,
                row.instead
            ));
            let head = format!(
                "- `{}` ({} confidence). {words}",
                row.total.code, row.total.confidence
            );
            lines(
                [head]
                    .into_iter()
                    .chain(commands.iter().map(|it| format!("  {}", command(it)))),
            )
        }
        Block::Commands(commands) => lines(commands.iter().map(command)),
        Block::Notes(notes) => lines(notes.iter().map(|note| format!("- {}", prose(note)))),
    }
}

fn change(rank: usize, item: &Item) -> String {
    let project = item
        .project
        .as_deref()
        .map(|name| format!(" in {}", code(name)))
        .unwrap_or_default();
    let command = item
        .command
        .as_deref()
        .map(|command| format!(" {}", code(command)))
        .unwrap_or_default();
    format!(
        "{rank}. **{}**{project}: {}. {}{command}",
        prose(&item.title),
        item.figure,
        prose(&item.remark)
    )
}

fn command(RealCommand { command, usage }: &RealCommand) -> String {
    format!(
        "- {}, {}× {}",
        usage.total(),
        usage.call_count,
        code(&shown_command(command, MAX_COMMAND_WIDTH))
    )
}

fn table(Table { header, rows }: &Table) -> String {
    let row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let head = row(header.iter().map(|cell| prose(cell)).collect());
    let body = rows.iter().map(|cells| {
        // Parsers disagree on how a bar is escaped inside a code span, and all end the cell at a bare one.
        let name = code(&cells[0].replace('|', "¦"));
        row([name]
            .into_iter()
            .chain(cells[1..].iter().map(|cell| prose(cell)))
            .collect())
    });
    format!(
        "{head}\n|---|{}\n{}",
        "--:|".repeat(header.len() - 1),
        lines(body)
    )
}

fn lines(lines: impl Iterator<Item = String>) -> String {
    lines.collect::<Vec<_>>().join("\n")
}

/// A code span, whose fence is longer than any run of backticks inside it.
fn code(text: &str) -> String {
    let text = printable(text);
    match text.split(|c| c != '`').map(str::len).max().unwrap_or(0) {
        0 if text.trim().is_empty() => String::new(),
        0 => format!("`{text}`"),
        longest => format!("{fence} {text} {fence}", fence = "`".repeat(longest + 1)),
    }
}

/// A sentence in which only a pair of backticks keeps its meaning.
fn prose(text: &str) -> String {
    let text = printable(text);
    let (mut written, mut rest) = (String::new(), text.as_str());
    while let Some((before, inside, after)) = next_code_span(rest) {
        written += &escaped(before);
        written += &code(inside);
        rest = after;
    }
    written + &escaped(rest)
}

/// What comes before, inside and after the first pair of single backticks.
fn next_code_span(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once('`')?;
    let (inside, after) = rest.split_once('`')?;
    (!inside.is_empty() && !after.starts_with('`')).then_some((before, inside, after))
}

fn escaped(text: &str) -> String {
    let mut written = String::with_capacity(text.len());
    for c in text.chars() {
        if r"\`*_[]<>|#~&$".contains(c) {
            written.push('\\');
        }
        written.push(c);
    }
    written
}
