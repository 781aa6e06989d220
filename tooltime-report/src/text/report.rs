//! The report.

use anstyle::Style;
use tooltime_analysis::Report;
use tooltime_analysis::figures::{Cause, FindingRow, RealCommand};
use tooltime_analysis::trial::Trial;
use tooltime_core::Millis;
use tooltime_core::format::{duration, fraction, percent};

use super::{ALERT, BOLD, DIM, Page, Screen};
use crate::View;
use crate::format::shown_command;
use crate::outline::{ACTIVITIES_IN_BRIEF, Block, Item, Outline};

/// The lines of the short report. The smaller activities give way to keep to that.
const FIRST_SCREEN: usize = 40;
const FEWEST_ACTIVITIES: usize = 2;
const MAX_BAR_WIDTH: usize = 78;
/// Causes with a smaller share of active time go on one line.
const SMALLEST_SHARE: f64 = 0.02;

/// The report for a terminal. It is about 40 lines long, unless [details](View::details) are asked for.
pub fn report_text(report: &Report, view: &View, screen: Screen) -> String {
    let is_only_the_first_screen =
        !view.details && view.options.by.is_empty() && report.slowest_commands.is_empty();
    let mut activity_rows = ACTIVITIES_IN_BRIEF;
    loop {
        let text = lay_out(&Outline::of(report, view, activity_rows), screen);
        let is_too_long = is_only_the_first_screen && text.lines().count() > FIRST_SCREEN;
        if !is_too_long || activity_rows == FEWEST_ACTIVITIES {
            return text;
        }
        activity_rows -= 1;
    }
}

/// The report for a model: figures and fixed words only.
///
/// A tool that is not built in appears as its Tool Family, and a model as a number. Ids, labels, commands,
/// changes and the scope are left out.
pub fn model_safe_text(report: &Report) -> String {
    lay_out(&Outline::model_safe(report), Screen::plain(100))
}

/// The answer of a trial, for a terminal.
pub fn trial_text(trial: &Trial, screen: Screen) -> String {
    lay_out(&Outline::of_trial(trial), screen)
}

fn lay_out(outline: &Outline<'_>, screen: Screen) -> String {
    let mut page = Page::new(screen, &outline.title);
    for block in &outline.blocks {
        match block {
            Block::Lead(text) | Block::Heading(text) => page.heading(text),
            Block::Paragraph(text) => page.paragraph(0, text),
            Block::Remark(text) => page.paragraph(2, text),
            Block::Causes(report) => show_causes(&mut page, report),
            Block::Changes(items) => (1..)
                .zip(items)
                .for_each(|(rank, item)| change(&mut page, rank, item)),
            Block::Table(table) => page.grid(table),
            Block::Finding(row, commands) => finding(&mut page, row, commands),
            Block::Commands(commands) => real_commands(&mut page, 2, commands),
            Block::Notes(notes) => page.notes(notes),
        }
    }
    page.finish()
}

fn show_causes(page: &mut Page, report: &Report) {
    let (causes, whole) = (report.totals.ranked_causes(), report.totals.explained_ms());
    let screen = page.screen;
    // Rounding each boundary, and not each part, keeps the bar at its full width.
    let column =
        |time| (fraction(time, whole) * screen.width.min(MAX_BAR_WIDTH) as f64).round() as usize;
    let (mut bar, mut reached) = (String::new(), Millis::ZERO);
    for &(cause, time) in &causes {
        bar += &screen.blocks(cause, column(reached + time) - column(reached));
        reached += time;
    }
    page.line(bar);

    // Unclear time is a limit of every other figure, so it always has its line.
    let has_line = |&&(cause, time): &&(Cause, Millis)| {
        cause == Cause::Unclear || fraction(time, whole) >= SMALLEST_SHARE
    };
    let (mut large, mut small): (Vec<_>, Vec<_>) = causes.iter().partition(has_line);
    if small.len() == 1 {
        large.append(&mut small);
    }
    for &(cause, time) in large {
        let meaning = if screen.width >= 74 {
            report.meaning_of(cause)
        } else {
            String::new()
        };
        let figures = format!(
            "{:10} {:>9} {:>4}",
            cause.name(),
            duration(time),
            percent(time, whole)
        );
        page.line(format!(
            "{} {figures}  {}",
            screen.blocks(cause, 1),
            screen.paint(DIM, &meaning)
        ));
    }
    if !small.is_empty() {
        let parts: Vec<String> = small
            .iter()
            .map(|(cause, time)| format!("{} {}", cause.name(), duration(*time)))
            .collect();
        page.paragraph(2, &parts.join(", "));
    }
}

fn change(page: &mut Page, rank: usize, item: &Item) {
    const INDENT: usize = 5;
    let title = match &item.project {
        Some(project) => format!("{} in {project}", item.title),
        None => item.title.clone(),
    };
    let first_line = page.lines.len();
    page.paragraph(INDENT, &title.replace('\n', " "));
    if let Some(line) = page.lines.get_mut(first_line) {
        line.replace_range(..INDENT, &format!("{rank:>3}. "));
    }
    page.flush_right(BOLD, &item.figure);
    page.styled(DIM, INDENT, &item.remark);
    if let Some(command) = &item.command {
        page.flush_right(Style::new(), command);
    }
}

pub(super) fn finding(page: &mut Page, row: &FindingRow, commands: &[RealCommand]) {
    page.styled(
        ALERT,
        2,
        &format!("{} ({} confidence)", row.total.code, row.total.confidence),
    );
    page.paragraph(
        4,
        &format!("{}\n{}\nInstead: {}", row.cost(), row.happened, row.instead),
    );
    real_commands(page, 4, commands);
}

fn real_commands(page: &mut Page, indent: usize, commands: &[RealCommand]) {
    for RealCommand { command, usage } in commands {
        let figures = format!(
            "{:indent$}{:>9} {:>4}×  ",
            "",
            usage.total(),
            usage.call_count
        );
        let command = shown_command(
            command,
            page.screen.width.saturating_sub(figures.chars().count()),
        );
        page.line(page.screen.paint(DIM, &figures) + &command);
    }
}
