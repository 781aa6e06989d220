//! The list of changes.

use textwrap::core::display_width;
use tooltime_analysis::advice::{Action, Advice, Change};
use tooltime_core::Millis;
use tooltime_core::format::{count, duration, percent, printable};

use super::{BOLD, DIM, Page, Screen};
use crate::View;

const INDENT: usize = 3;

/// Every change in full, for a terminal. `period` says which of the tasks it rests on.
pub fn advice_text(advice: &Advice, period: &str, view: &View, screen: Screen) -> String {
    let mut page = Page::new(screen, &format!("Tooltime advice: {}", view.scope));
    if advice.task_count == 0 {
        page.paragraph(0, format!("No tasks. {}", view.why_empty).trim_end());
    } else {
        let (tasks, active) = (count(advice.task_count, "task"), duration(advice.active_ms));
        page.paragraph(
            0,
            &format!("From {period}: {tasks} and {active} of active time."),
        );
        if advice.changes.is_empty() {
            page.heading("Nothing worth changing.");
        }
    }
    for (rank, change) in (1..).zip(&advice.changes) {
        page.gap();
        headline(&mut page, rank, change, advice.active_ms);
        details(&mut page, change);
    }
    page.notes(&advice.notes);
    page.finish()
}

/// The saving stands at the right edge where there is room, and else on a line of its own.
fn headline(page: &mut Page, rank: u32, change: &Change, active: Millis) {
    let title = printable(&format!("{rank}. {}", change.headline()));
    let Some(saves) = change.saves_ms else {
        return page.styled(BOLD, 0, &title);
    };
    let saving = format!(
        "would have saved {} ({})",
        duration(saves),
        percent(saves, active)
    );
    match page
        .screen
        .width
        .min(100)
        .checked_sub(display_width(&title) + display_width(&saving))
    {
        Some(room @ 2..) => page.line(
            page.screen
                .paint(BOLD, &format!("{title}{}{saving}", " ".repeat(room))),
        ),
        _ => {
            page.styled(BOLD, 0, &title);
            page.styled(BOLD, INDENT, &saving);
        }
    }
}

fn details(page: &mut Page, change: &Change) {
    page.paragraph(INDENT, &change.evidence);
    match &change.action {
        Some(Action::Allow { rules, .. }) => {
            page.paragraph(INDENT, &format!("Allows: {}", rules.join(", ")))
        }
        Some(Action::Guide { lines, .. }) => {
            page.paragraph(INDENT, &format!("Adds: {}", lines.join(" ")))
        }
        _ => {}
    }
    page.styled(DIM, INDENT, &format!("The price: {}", change.gives_up));
    if let Some(next_step) = change.command().or(change.how.clone()) {
        page.paragraph(INDENT, &next_step);
    }
}
